package world

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"

	"github.com/etcdsim/etcdsim/reports"
)

// Converged asserts that every member is running and healthy, with one cluster
// ID, one member table, and one key-value hash at a common revision. The members
// are the rows of the table, and every running etcd that was not removed.
func (w *World) Converged() error {
	views, err := w.allViews()
	if err != nil {
		return err
	}
	first := views[0]
	for _, v := range views[1:] {
		if v.clusterID != first.clusterID {
			return failf("the members hold different cluster IDs\n%s is in %s, but %s is in %s", v.host(), v.clusterID, first.host(), first.clusterID)
		}
	}
	hosts, err := w.hostsOf(first.table)
	if err != nil {
		return err
	}
	if err := w.Running(hosts...); err != nil {
		return err
	}
	version := w.judge.model.version()
	if err := w.Healthy(hosts...); err != nil {
		return err
	}
	// Only now are the tables sure to hold all that was committed.
	if views, err = w.allViews(); err != nil {
		return err
	}
	var voters []*run
	for _, v := range views {
		if diff := reports.Expect(first.table).Diff(v.table); diff != "" {
			return failf("the members hold different tables\nwant %s to hold that of %s\n%s", v.host(), first.host(), diff)
		} else if !slices.Contains(hosts, v.host()) {
			return failf("%s runs, but is no member:\n%s", v.run.service, v.table)
		}
		if w.votes(v) {
			voters = append(voters, v.run)
			w.judge.violate("member table", w.judge.model.check(v, version))
		}
	}
	return cmp.Or(w.compareHashes(voters))
}

// allViews returns at least one view.
func (w *World) allViews() ([]view, error) {
	type answer struct {
		view
		err error
	}
	var views []view
	runs := slices.DeleteFunc(w.runningMembers(), func(r *run) bool {
		w.mu.Lock()
		id := r.service.host.memberID
		w.mu.Unlock()
		return w.wasRemoved(id)
	})
	for i, a := range inParallel(runs, func(r *run) answer {
		v, err := r.probe.view()
		return answer{v, err}
	}) {
		if a.err != nil {
			return nil, failf("%s does not tell its members: %s", runs[i].service, explain(a.err))
		}
		views = append(views, a.view)
	}
	if len(views) == 0 {
		return nil, failf("want a cluster, but no member is running")
	}
	return views, nil
}

// hostsOf returns the host of each member.
func (w *World) hostsOf(table reports.Table) ([]string, error) {
	if len(table) == 0 {
		return nil, failf("a running etcd knows of no member")
	}
	hosts := make([]string, len(table))
	for _, name := range w.Hosts() {
		s, err := w.service(name)
		if err != nil {
			return nil, err
		}
		if row, listed := w.rowOf(s, table); listed {
			if at := rowAt(table, row.ID); hosts[at] == "" || w.liveRun(s) != nil {
				hosts[at] = name
			}
		}
	}
	if at := slices.Index(hosts, ""); at >= 0 {
		return nil, failf("a member is on no host: %s\n%s", strings.Join(table[at].PeerURLs, ","), table)
	}
	return slices.DeleteFunc(w.Hosts(), func(name string) bool { return !slices.Contains(hosts, name) }), nil
}

// compareHashes asks voters for their hashes at a revision that all have.
// Learners refuse the call. silent is why the hashes could not be compared.
func (w *World) compareHashes(voters []*run) (differ, silent error) {
	if len(voters) < 2 {
		return nil, nil
	}
	var revision int64
	for _, r := range voters {
		st, err := r.probe.status()
		if err != nil {
			return nil, failf("%s does not tell its status: %s", r.service, explain(err))
		}
		if revision == 0 || st.Header.GetRevision() < revision {
			revision = st.Header.GetRevision()
		}
	}
	differ, silent = compareAt(voters, revision)
	if silent != nil {
		// For the revision of a compaction, a member that has not restarted since
		// answers with the hash from before it. Zero asks for a fresh one.
		return compareAt(voters, 0)
	}
	return differ, nil
}

func compareAt(voters []*run, revision int64) (differ, silent error) {
	hashes, list := make([]*pb.HashKVResponse, len(voters)), ""
	for i, r := range voters {
		err := r.probe.call(requestLimit, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
			hashes[i], err = pb.NewMaintenanceClient(conn).HashKV(ctx, &pb.HashKVRequest{Revision: revision})
			return err
		})
		if err != nil {
			return nil, failf("%s does not tell its hash: %s", r.service, explain(err))
		}
		first, h := hashes[0], hashes[i]
		if h.CompactRevision != first.CompactRevision || revision == 0 && h.Header.GetRevision() != first.Header.GetRevision() {
			return nil, failf("the members share no range of revisions to compare\n%s has %d to %d, and %s has %d to %d",
				voters[0].service.host.name, first.CompactRevision, first.Header.GetRevision(), r.service.host.name, h.CompactRevision, h.Header.GetRevision())
		}
		list += fmt.Sprintf("\n%s has %08x", r.service.host.name, h.Hash)
	}
	if slices.ContainsFunc(hashes, func(h *pb.HashKVResponse) bool { return h.Hash != hashes[0].Hash }) {
		return failf("the members hold different keys or values at revision %d%s", cmp.Or(revision, hashes[0].Header.GetRevision()), list), nil
	}
	return nil, nil
}
