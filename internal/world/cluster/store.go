package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"

	"github.com/etcdsim/etcdsim/internal/etcd/etcddata"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

const (
	usualCommitInterval = 100 * time.Millisecond // etcd's default
	maxCommitInterval   = time.Minute
	storePoll           = 50 * time.Millisecond
)

// A Comparison is what came of comparing the members' databases.
type Comparison struct {
	Differ error // an item on which they never came to agree
	// Proven says that they differ at one applied index, so that no delay explains it.
	Proven bool
	Alarm  error
}

// CompareStores compares the leases, users and roles in the members' files, and their keys
// if etcd is too old to hash those. Under a load no two files are of the same moment. So an
// item that differs is followed until all agree on it, and only one that stays apart counts.
func (c *Cluster) CompareStores(runs []*supervise.Run) (Comparison, error) {
	opts := etcddata.Options{Passwords: !c.ledger.RanBefore(5), Keys: slices.ContainsFunc(runs, lacksHashes)}
	if err := c.awaitCommits(runs); err != nil {
		return Comparison{}, err
	}
	stores, err := readStores(runs, opts)
	if err != nil {
		return Comparison{}, err
	}
	var found Comparison
	var apart []string
	for i, s := range stores {
		apart = slices.AppendSeq(apart, maps.Keys(s.Items))
		if len(s.Alarms) > 0 && found.Alarm == nil {
			found.Alarm = outcome.Cause{Kind: outcome.Alarmed, Subject: s.Alarms[0]}.Failf(
				"want no alarm, but %s holds the alarm %s", runs[i].Host.Name, s.Alarms[0])
		}
	}
	for deadline := time.Now().Add(probe.LocalLimit); ; {
		apart = slices.DeleteFunc(apart, func(item string) bool { return dissenter(stores, item) < 0 })
		if len(apart) == 0 {
			return found, nil
		}
		if time.Now().After(deadline) {
			break
		}
		if err := c.awaitCommits(runs); err != nil {
			return Comparison{}, err
		}
		if stores, err = readStores(runs, opts); err != nil {
			return Comparison{}, err
		}
	}
	item := slices.Min(apart)
	other := dissenter(stores, item)
	found.Proven = stores[0].Index == stores[other].Index
	found.Differ = differenceIn(item, runs, stores, other)
	return found, nil
}

func lacksHashes(r *supervise.Run) bool { return r.Host.Version().Before(3) }

// awaitCommits returns once the files hold all that the members have applied by now.
func (c *Cluster) awaitCommits(runs []*supervise.Run) error {
	wait := usualCommitInterval
	for _, r := range runs {
		interval, _ := time.ParseDuration(r.Config().Get("backend-batch-interval"))
		if interval <= wait || commitNow(r) == nil {
			continue
		}
		if interval > maxCommitInterval {
			return outcome.Badf("%s writes its database only every %v, so it cannot be compared; lower --backend-batch-interval", r.Service, interval)
		}
		wait = interval
	}
	return c.sv.Sleep(wait + storePoll)
}

// commitNow asks for a hash of the whole database, for which etcd commits it. It works on a voter, for root.
func commitNow(r *supervise.Run) error {
	return r.Probe.Call(probe.RequestLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
		_, err := pb.NewMaintenanceClient(conn).Hash(ctx, &pb.HashRequest{})
		return err
	})
}

func readStores(runs []*supervise.Run, opts etcddata.Options) ([]etcddata.Store, error) {
	stores := make([]etcddata.Store, len(runs))
	for i, r := range runs {
		var err error
		if stores[i], err = r.Service.Store(opts); outcome.Fatal(err) {
			return nil, err
		} else if err != nil {
			return nil, outcome.Unseen(outcome.Failf("the database of %s cannot be read: %v", r.Service, err))
		}
	}
	return stores, nil
}

// dissenter returns the first store that differs from the first of all in an item, or -1.
func dissenter(stores []etcddata.Store, item string) int {
	want, wanted := stores[0].Items[item]
	return slices.IndexFunc(stores, func(s etcddata.Store) bool {
		got, held := s.Items[item]
		return got != want || held != wanted
	})
}

func differenceIn(item string, runs []*supervise.Run, stores []etcddata.Store, other int) error {
	describe := func(i int, has string) string {
		if _, held := stores[i].Items[item]; !held {
			has = "lacks it"
		}
		return fmt.Sprintf("%s %s at index %d", runs[i].Host.Name, has, stores[i].Index)
	}
	has := "has it"
	if _, held := stores[0].Items[item]; held {
		has = "has another"
	}
	kind, _, _ := strings.Cut(item, " ")
	return outcome.Cause{Kind: outcome.StoresDiffer, Subject: kind}.Failf(
		"the members disagree on a stored %s\n%s: %s, but %s", kind, item, describe(0, "has it"), describe(other, has))
}
