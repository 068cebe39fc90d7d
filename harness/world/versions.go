package world

import (
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// SetVersion chooses the hosts' next etcd, etcdctl and etcdutl: a release, "default" for the
// run's own, or a checkout or binary that the user has offered. A binary needs the real engine.
func (w *World) SetVersion(version string, hosts ...string) error {
	return w.hosts.SetVersion(version, hosts...)
}

// Version returns the release that the host's next etcd is, such as "v3.6.5".
func (w *World) Version(host string) (string, error) {
	h, err := w.hosts.Host(host)
	if err != nil {
		return "", err
	}
	return string(h.Version()), nil
}

// ClusterVersionOptions say what [World.ClusterVersion] wants.
type ClusterVersionOptions struct {
	Line        string // such as "3.6"
	Downgrading bool   // a downgrade to Line is under way; otherwise none may be
}

// ClusterVersion asserts that each member runs, and that its database file gives the cluster
// and the storage the version of a line.
func (w *World) ClusterVersion(opts ClusterVersionOptions, hosts ...string) error {
	minor, err := minorOf(opts.Line)
	if err != nil {
		return err
	}
	return w.cluster.ClusterVersion(minor, opts.Downgrading, hosts...)
}

// EnableDowngrade has the member on host announce a downgrade to a line such as "3.6". It passes
// if that downgrade is under way already.
func (w *World) EnableDowngrade(host, line string) error {
	minor, err := minorOf(line)
	if err != nil {
		return err
	}
	return w.cluster.EnableDowngrade(host, minor)
}

// CancelDowngrade has the member on host end a downgrade. It passes if none is under way.
func (w *World) CancelDowngrade(host string) error { return w.cluster.CancelDowngrade(host) }

func minorOf(line string) (int, error) {
	minor, ok := etcdconf.Version(line).Minor()
	if !ok {
		return 0, outcome.Badf("%q is no line of etcd; want one such as 3.6", line)
	}
	return minor, nil
}
