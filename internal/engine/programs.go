package engine

// The programs that every host has, on every engine: etcd's own, and those of package tools.
const (
	Etcd    = "etcd"
	Etcdctl = "etcdctl"
	Etcdutl = "etcdutl"
	Dig     = "dig"
	Curl    = "curl"
	Client  = "client" // behind a scenario's long-lived clients
	Load    = "load"   // the clients of a load with kinds; see Spec.Main
)

// The shells, which only the simulator has. Package shell has their tools.
const (
	Sh   = "sh"
	Bash = "bash"
	Sshd = "sshd"
)

// The services that are commands of etcd's binary.
const (
	Gateway   = "gateway"
	GRPCProxy = "grpc-proxy"
)

// Proxies returns those services.
func Proxies() []string { return []string{Gateway, GRPCProxy} }

// IsProxy reports whether etcd runs as one of them with these arguments.
func IsProxy(args []string) bool {
	return len(args) > 0 && (args[0] == Gateway || args[0] == GRPCProxy)
}

// Commands returns the built-in programs that a scenario may run by name.
func Commands() []string { return []string{Etcdctl, Etcdutl, Etcd, Dig, Curl} }

// OfEtcd reports whether a program comes with a release of etcd.
func OfEtcd(program string) bool { return program == Etcd || program == Etcdctl || program == Etcdutl }
