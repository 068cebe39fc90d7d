package cluster

import (
	"cmp"
	"context"
	"fmt"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"

	"github.com/etcdsim/etcdsim/internal/etcd/etcddata"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// FirstToDowngrade is the first minor version that can lower the cluster's version. It is also
// the first whose storage has a version.
const FirstToDowngrade = 6

// ClusterVersion asserts that each member runs, and that its database gives the cluster and the
// storage the version 3.minor. A downgrade to it must be under way exactly if downgrading is set.
func (c *Cluster) ClusterVersion(minor int, downgrading bool, hosts ...string) error {
	want := etcddata.Versions{Cluster: fmt.Sprintf("3.%d.0", minor)}
	if minor >= FirstToDowngrade {
		want.Storage = want.Cluster
	}
	if downgrading {
		want.Downgrade = want.Cluster
	}
	return c.sv.EachService(hosts, func(s *supervise.Service) error {
		if _, err := s.RunningRun(); err != nil {
			return outcome.Unseen(err)
		}
		store, err := s.Store(etcddata.Options{})
		switch {
		case outcome.Fatal(err):
			return err
		case err != nil:
			return outcome.Unseen(outcome.Failf("the database of %s cannot be read: %v", s, err))
		case store.Versions != want:
			return outcome.Cause{Kind: outcome.WrongVersion, Subject: describeVersions(store.Versions)}.Failf(
				"want %s, but %s has %s", describeVersions(want), s.Host.Name, describeVersions(store.Versions))
		}
		return nil
	})
}

func describeVersions(v etcddata.Versions) string {
	downgrade := "no downgrade"
	if v.Downgrade != "" {
		downgrade = "a downgrade to " + v.Downgrade
	}
	return fmt.Sprintf("cluster version %s, storage version %s and %s", cmp.Or(v.Cluster, "none"), cmp.Or(v.Storage, "none"), downgrade)
}

// EnableDowngrade has the member on a host announce a downgrade to 3.minor. It passes if that is under way already.
func (c *Cluster) EnableDowngrade(host string, minor int) error {
	request := &pb.DowngradeRequest{Action: pb.DowngradeRequest_ENABLE, Version: fmt.Sprintf("3.%d", minor)}
	return c.downgrade(host, "enabling a downgrade", request, func(_ error, held etcddata.Versions) bool {
		return held.Downgrade == request.Version+".0"
	})
}

// CancelDowngrade has the member on a host end a downgrade. It passes if none is under way.
func (c *Cluster) CancelDowngrade(host string) error {
	request := &pb.DowngradeRequest{Action: pb.DowngradeRequest_CANCEL}
	return c.downgrade(host, "cancelling a downgrade", request, func(err error, _ etcddata.Versions) bool {
		return probe.Is(err, rpctypes.ErrGRPCNoInflightDowngrade)
	})
}

// downgrade makes a call. needless says whether one that failed was a repeat.
func (c *Cluster) downgrade(host, doing string, request *pb.DowngradeRequest, needless func(error, etcddata.Versions) bool) error {
	r, err := c.runningRun(host)
	if err != nil {
		return err
	}
	if r.Version.Before(FirstToDowngrade) {
		return outcome.Unsupported(fmt.Errorf("%s takes etcd 3.%d or later, and %s runs %s", doing, FirstToDowngrade, host, r.Version))
	}
	err = r.Probe.Call(probe.RequestLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
		_, err := pb.NewMaintenanceClient(conn).Downgrade(ctx, request)
		return err
	})
	if err == nil {
		return nil
	}
	if store, unread := r.Service.Store(etcddata.Options{}); unread == nil && needless(err, store.Versions) {
		return nil
	}
	why := probe.Explain(err)
	return unseenWithoutLogin(r, err, outcome.Cause{Kind: outcome.Refused, Subject: doing, Quote: why}.Failf("%s through %s: %s", doing, host, why))
}
