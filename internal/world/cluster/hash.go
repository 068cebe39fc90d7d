package cluster

import (
	"cmp"
	"fmt"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// CompareHashes asks voters for their hashes at a revision that all have.
// Learners refuse the call. silent is why the hashes could not be compared.
func (c *Cluster) CompareHashes(voters []*supervise.Run) (differ, silent error) {
	if len(voters) < 2 {
		return nil, nil
	}
	var revision int64
	for _, r := range voters {
		st, err := c.status(r)
		if err != nil {
			return nil, noAnswer(r.Service, "status", err)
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

func compareAt(voters []*supervise.Run, revision int64) (differ, silent error) {
	hashes, list := make([]*pb.HashKVResponse, len(voters)), ""
	for i, r := range voters {
		var err error
		hashes[i], err = r.Probe.HashKV(revision)
		if err != nil {
			return nil, noAnswer(r.Service, "hash", err)
		}
		first, h := hashes[0], hashes[i]
		if h.CompactRevision != first.CompactRevision || revision == 0 && h.Header.GetRevision() != first.Header.GetRevision() {
			return nil, outcome.Failf("the members share no range of revisions to compare\n%s has %d to %d, and %s has %d to %d",
				voters[0].Host.Name, first.CompactRevision, first.Header.GetRevision(), r.Host.Name, h.CompactRevision, h.Header.GetRevision())
		}
		list += fmt.Sprintf("\n%s has %08x", r.Host.Name, h.Hash)
	}
	if slices.ContainsFunc(hashes, func(h *pb.HashKVResponse) bool { return h.Hash != hashes[0].Hash }) {
		return outcome.HashesDiffer.Failf("the members hold different keys or values at revision %d%s", cmp.Or(revision, hashes[0].Header.GetRevision()), list), nil
	}
	return nil, nil
}
