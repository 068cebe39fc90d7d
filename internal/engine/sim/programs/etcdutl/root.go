//go:build etcdsim_world

package etcdutl

// The world's build puts etcdutl's own ctl.go in the place of this file, whose
// import only tells the go command that the module is needed.
import _ "go.etcd.io/etcd/etcdutl/v3/etcdutl"
