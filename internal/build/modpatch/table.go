package modpatch

import (
	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/engine/vargroup"
)

// table returns every change, in the order in which they are made. It must fit
// each release from [etcdmod.Oldest] on.
func table() []entry {
	const (
		etcd = etcdmod.Prefix
		grpc = "google.golang.org/grpc/"
	)
	return []entry{{
		purpose:  "give each process its own shutdown handlers",
		packages: []string{etcd + "pkg/v3/osutil"},
		change:   partition{vargroup.Process},
	}, {
		purpose:  "give each process its own gRPC logger",
		packages: []string{grpc + "grpclog/internal", grpc + "internal/grpclog"}, // from gRPC 1.66 on, and before
		change:   partition{vargroup.Logger},
	}, {
		purpose:  "give each etcdctl its own flags",
		packages: []string{etcd + "etcdctl/v3/ctlv3/command"},
		change:   partition{vargroup.Commands},
	}, {
		purpose:  "give each etcdutl its own flags",
		packages: []string{etcd + "etcdutl/v3/etcdutl"},
		change:   partition{vargroup.Commands},
	}, {
		purpose:  "run etcdctl more than once",
		packages: []string{etcd + "etcdctl/v3/ctlv3"},
		change:   commandRoot{program: "etcdctl", file: "ctl.go"},
	}, {
		purpose:  "run etcdutl more than once",
		packages: []string{etcd + "etcdutl/v3/etcdutl"},
		change:   commandRoot{program: "etcdutl", file: "../ctl.go"}, // of package main, which nothing can import
	}, {
		purpose:  "give each process its host's default route",
		packages: []string{etcd + "server/v3/embed"},
		change:   ownDefaultHost{},
	}, {
		purpose:  "hear when etcd is ready",
		packages: []string{etcd + "server/v3/etcdmain"},
		change:   hearReadiness{},
	}, {
		purpose:      "read the configuration of an embedded etcd",
		packages:     []string{etcd + "server/v3/embed"},
		change:       watchEmbedders{},
		userPrograms: true,
	}}
}
