package steady

import (
	"context"
	"maps"
	"regexp"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"

	"github.com/etcdsim/etcdsim/internal/etcd/etcddata"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdwal"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A holding is the writer's keys in one place.
type holding map[string]bool

// countLost counts the keys that some member with a quorum lacks. If there is
// no such member, it counts those that are on no disk.
func countLost(sv *supervise.Supervisor, keys []string) int {
	var holdings []holding
	for _, held := range supervise.InParallel(sv.StayingMembers(), served) {
		if held != nil {
			holdings = append(holdings, held)
		}
	}
	if len(holdings) == 0 {
		holdings = []holding{onDisks(sv)}
	}
	lost := holding{}
	for _, held := range holdings {
		for _, key := range keys {
			if !held[key] {
				lost[key] = true
			}
		}
	}
	return len(lost)
}

// served returns nil for a member that serves no linearizable read.
func served(r *supervise.Run) holding {
	const afterDigits = ":"
	held := holding{}
	if r.Probe.Call(probe.RequestLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
		all := &pb.RangeRequest{Key: []byte(Prefix), RangeEnd: []byte(Prefix + afterDigits), KeysOnly: true}
		resp, err := pb.NewKVClient(conn).Range(ctx, all, grpc.MaxCallRecvMsgSize(1<<30))
		for _, kv := range resp.GetKvs() {
			held[string(kv.Key)] = true
		}
		return err
	}) != nil {
		return nil
	}
	return held
}

// onDisks reads each host's database, and its WAL for what was not applied yet. What cannot be read holds nothing.
func onDisks(sv *supervise.Supervisor) holding {
	held, key := holding{}, regexp.MustCompile(Prefix+`\d{7,}`)
	for _, h := range sv.Hosts() {
		member := h.Member()
		cfg := member.Config()
		store, _ := member.Store(etcddata.Options{Keys: true})
		for item := range maps.Keys(store.Items) {
			held[key.FindString(item)] = true
		}
		log, _ := etcdwal.Read(sv.Files.HostFS(h.Name), strings.TrimPrefix(h.File(cfg.Dir, cfg.WALDir()), h.Name+"/"))
		for _, entry := range log.Entries {
			held[string(key.Find(entry.Request))] = true
		}
	}
	return held
}
