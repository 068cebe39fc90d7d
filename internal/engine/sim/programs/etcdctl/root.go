//go:build etcdsim_world

package etcdctl

// The world's build puts etcdctl's own ctl.go in the place of this file, whose
// import only tells the go command that the module is needed.
import _ "go.etcd.io/etcd/etcdctl/v3/ctlv3"
