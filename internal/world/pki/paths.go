package pki

// Where a host keeps the certificates that a world makes for it.
const (
	CertFile    = "/etc/etcd/server.crt"
	KeyFile     = "/etc/etcd/server.key"
	CAFile      = "/etc/etcd/ca.crt"
	SystemRoots = "/etc/ssl/certs/ca-certificates.crt"
)
