package modpatch

import (
	"strings"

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
		change:   partition{group: vargroup.Process},
	}, {
		purpose:  "give each process its own gRPC logger",
		packages: []string{grpc + "grpclog/internal", grpc + "internal/grpclog"}, // from gRPC 1.66 on, and before
		change:   partition{group: vargroup.Logger},
	}, {
		purpose:  "give each etcdctl its own flags",
		packages: []string{etcd + "etcdctl/v3/ctlv3/command"},
		change:   partition{group: vargroup.Commands},
	}, {
		purpose:  "give each etcdutl its own flags",
		packages: []string{etcd + "etcdutl/v3/etcdutl"},
		change:   partition{group: vargroup.Commands},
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
		// Otherwise a request for one member's metrics waits for the locks of another, which may be dead.
		purpose: "let each member report its own state",
		packages: []string{
			etcd + "server/v3/storage/mvcc", etcd + "server/v3/mvcc", etcd + "server/v3/auth", etcd + "server/v3/etcdserver",
		},
		change: partition{group: vargroup.Process, only: reportsState},
	}, {
		purpose: "put points into the server",
		trees:   []string{etcd + "server/v3"},
		change:  addPoints{},
	}, {
		purpose: "put points into the server's helpers",
		trees:   []string{etcd + "pkg/v3/wait", etcd + "pkg/v3/notify", etcd + "pkg/v3/schedule", etcd + "client/pkg/v3/fileutil"},
		change:  addPoints{},
	}, {
		purpose: "put points into raft",
		trees:   []string{"go.etcd.io/raft/v3", etcd + "raft/v3"}, // from 3.6 on, and before
		change:  addPoints{},
	}, {
		purpose: "put points into bbolt",
		trees:   []string{"go.etcd.io/bbolt"},
		change:  addPoints{},
	}, {
		purpose: "put points into the client",
		trees:   []string{etcd + "client/v3"},
		change:  addPoints{},
	}, {
		// Added calls come after the points, which are named for etcd's own statements.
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

// reportsState picks the functions through which metrics read a member, and not their locks.
func reportsState(variable string) bool {
	return variable == "raftStatus" || strings.HasPrefix(variable, "report") && !strings.HasSuffix(variable, "Mu")
}
