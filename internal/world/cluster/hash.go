package cluster

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// CompareHashes asks members for their hashes at a revision that all have. silent is why
// the hashes could not be compared. [Cluster.CompareStores] covers releases without the call.
func (c *Cluster) CompareHashes(readings []Reading) (differ, silent error) {
	var runs []*supervise.Run
	revision := int64(math.MaxInt64)
	for _, rd := range readings {
		if !lacksHashes(rd.Run) {
			runs, revision = append(runs, rd.Run), min(revision, rd.Revision)
		}
	}
	if len(runs) < 2 {
		return nil, nil
	}
	differ, silent = compareAt(runs, revision)
	if silent != nil {
		// For the revision of a compaction, a member that has not restarted since
		// answers with the hash from before it. Zero asks for a fresh one.
		return compareAt(runs, 0)
	}
	return differ, nil
}

func compareAt(runs []*supervise.Run, revision int64) (differ, silent error) {
	hashes, list := make([]*pb.HashKVResponse, len(runs)), ""
	for i, r := range runs {
		var err error
		hashes[i], err = r.Probe.HashKV(revision)
		if err != nil {
			return nil, noAnswer(r.Service, "hash", err)
		}
		first, h := hashes[0], hashes[i]
		if h.CompactRevision != first.CompactRevision || revision == 0 && h.Header.GetRevision() != first.Header.GetRevision() {
			return nil, outcome.Unseen(outcome.Failf("the members share no range of revisions to compare\n%s has %d to %d, and %s has %d to %d",
				runs[0].Host.Name, first.CompactRevision, first.Header.GetRevision(), r.Host.Name, h.CompactRevision, h.Header.GetRevision()))
		}
		list += fmt.Sprintf("\n%s has %08x", r.Host.Name, h.Hash)
	}
	if !slices.ContainsFunc(hashes, func(h *pb.HashKVResponse) bool { return h.Hash != hashes[0].Hash }) {
		return nil, nil
	}
	revision = cmp.Or(revision, hashes[0].Header.GetRevision())
	// Where no key exists, etcd also hashes the revisions that a compaction has yet to remove.
	for _, r := range runs {
		keys, err := r.Probe.CountKeys(revision)
		if probe.Is(err, rpctypes.ErrGRPCCompacted) {
			return nil, noAnswer(r.Service, "hash", err)
		}
		if err != nil || keys > 0 {
			return outcome.HashesDiffer.Failf("the members hold different keys or values at revision %d%s", revision, list), nil
		}
	}
	return nil, nil
}
