package etcdmodel_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"go.etcd.io/etcd/api/v3/authpb"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"pgregory.net/rapid"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
)

func TestMain(m *testing.M) {
	// This is a default: the command line is parsed later.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type (
	entry = pb.InternalRaftRequest
	log   = []*entry
)

func put(key, value string, lease int64) *entry {
	return &entry{Put: &pb.PutRequest{Key: []byte(key), Value: []byte(value), Lease: lease}}
}

func del(key, end string) *entry {
	return &entry{DeleteRange: &pb.DeleteRangeRequest{Key: []byte(key), RangeEnd: []byte(end)}}
}

func replay(entries log) *etcdmodel.Model {
	m := etcdmodel.New()
	for _, e := range entries {
		m.Apply(e, 2)
	}
	return m
}

func everything() etcdmodel.Span { return etcdmodel.Span{End: []byte{0}} }

func TestWhatALogLeaves(t *testing.T) {
	grant, revoke := &entry{LeaseGrant: &pb.LeaseGrantRequest{ID: 7, TTL: 5}}, &entry{LeaseRevoke: &pb.LeaseRevokeRequest{ID: 7}}
	alarm := func(action pb.AlarmRequest_AlarmAction, kind pb.AlarmType) *entry {
		return &entry{Alarm: &pb.AlarmRequest{Action: action, Alarm: kind}}
	}
	full, corrupt := alarm(pb.AlarmRequest_ACTIVATE, pb.AlarmType_NOSPACE), alarm(pb.AlarmRequest_ACTIVATE, pb.AlarmType_CORRUPT)
	keep := &entry{Put: &pb.PutRequest{Key: []byte("a"), IgnoreValue: true}}
	a, b := put("a", "x", 0), put("b", "y", 0)
	nested := &entry{Txn: &pb.TxnRequest{Success: []*pb.RequestOp{etcdmodel.PutOp(a.Put), etcdmodel.TxnOp(&pb.TxnRequest{
		Compare: []*pb.Compare{{Key: []byte("a")}}, Success: []*pb.RequestOp{etcdmodel.PutOp(b.Put)}, // if a is missing
	})}}}
	readOld := &entry{Txn: &pb.TxnRequest{Success: []*pb.RequestOp{
		etcdmodel.DeleteOp(del("a", "").DeleteRange), etcdmodel.RangeOp(&pb.RangeRequest{Key: []byte("a"), Revision: 2}),
	}}}
	for name, c := range map[string]struct {
		log  log
		want string // the revision, and then key=value:created,modified,version
	}{
		"a second put":            {log{a, put("a", "z", 0)}, "3 a=z:2,3,2"},
		"a key is made anew":      {log{a, del("a", ""), a}, "4 a=x:4,4,1"},
		"nothing is deleted":      {log{a, del("b", "")}, "2 a=x:2,2,1"},
		"a range lacks its end":   {log{a, b, del("a", "b")}, "4 b=y:3,3,1"},
		"an open range":           {log{a, b, del("a", "\x00")}, "4"},
		"a value is kept":         {log{keep, a, keep}, "3 a=x:2,3,2"},
		"no such lease":           {log{put("a", "x", 7)}, "1"},
		"a lease takes its keys":  {log{grant, put("a", "x", 7), put("b", "x", 7), b, revoke}, "5 b=y:3,4,2"},
		"an empty lease ends":     {log{grant, revoke, put("a", "x", 7)}, "1"},
		"no space":                {log{a, full, b, del("a", "")}, "3"},
		"space again":             {log{full, alarm(pb.AlarmRequest_DEACTIVATE, pb.AlarmType_NOSPACE), a}, "2 a=x:2,2,1"},
		"corrupt":                 {log{a, corrupt, del("a", "")}, "2 a=x:2,2,1"},
		"comparisons come first":  {log{nested}, "2 a=x:2,2,1 b=y:2,2,1"},
		"a read of the past":      {log{a, b, readOld}, "4 b=y:3,3,1"},
		"a read of the compacted": {log{a, b, {Compaction: &pb.CompactionRequest{Revision: 3}}, readOld}, "3 a=x:2,2,1 b=y:3,3,1"},
	} {
		m := replay(c.log)
		got := []string{fmt.Sprint(m.Revision())}
		for _, kv := range m.Range(everything(), m.Revision()) {
			got = append(got, fmt.Sprintf("%s=%s:%d,%d,%d", kv.Key, kv.Value, kv.CreateRevision, kv.ModRevision, kv.Version))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPermissionsAddUp(t *testing.T) {
	root := &pb.RequestHeader{Username: "root"}
	permit := func(right authpb.Permission_Type, key, end string) *entry {
		p := &authpb.Permission{PermType: right, Key: []byte(key), RangeEnd: []byte(end)}
		return &entry{AuthRoleGrantPermission: &pb.AuthRoleGrantPermissionRequest{Name: "staff", Perm: p}}
	}
	m := replay(log{
		{AuthUserAdd: &pb.AuthUserAddRequest{Name: "root"}}, {AuthUserGrantRole: &pb.AuthUserGrantRoleRequest{User: "root", Role: "root"}},
		{AuthUserAdd: &pb.AuthUserAddRequest{Name: "ann"}}, {AuthRoleAdd: &pb.AuthRoleAddRequest{Name: "staff"}},
		{AuthUserGrantRole: &pb.AuthUserGrantRoleRequest{User: "ann", Role: "staff"}},
		permit(authpb.WRITE, "a", "c"), permit(authpb.READWRITE, "c", "e"), permit(authpb.READ, "e", "\x00"),
		{AuthEnable: &pb.AuthEnableRequest{}},
	})
	for span, want := range map[[2]string]bool{{"a", ""}: true, {"a", "e"}: true, {"a", "f"}: false, {"e", ""}: false, {"c", "\x00"}: false} {
		if got := m.AuthSteps[len(m.AuthSteps)-1].After.Allows("ann", etcdmodel.DeleteOp(del(span[0], span[1]).DeleteRange)); got != want {
			t.Errorf("may ann delete %q? got %v", span, got)
		}
	}
	m.Apply(&entry{Header: root, AuthRoleDelete: &pb.AuthRoleDeleteRequest{Role: "staff"}}, 2)
	for revision, want := range map[uint64]error{2: etcdmodel.ErrOldAuthRevision, 100: rpctypes.ErrPermissionDenied} {
		write := put("a", fmt.Sprint(revision), 0)
		write.Header = &pb.RequestHeader{Username: "ann", AuthRevision: revision}
		m.Apply(write, 2)
		if got := m.Puts[fmt.Sprint(revision)][0].Refusal; !errors.Is(got, want) {
			t.Errorf("with a token of revision %d: got %v, want %v", revision, got, want)
		}
	}
}

func TestEveryRevisionHoldsWhatAPlainMapHeld(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, keys := etcdmodel.New(), rapid.StringMatching("[abc]{1,2}")
		states := []map[string]string{1: {}}
		for i := range rapid.IntRange(1, 30).Draw(t, "writes") {
			last := states[len(states)-1]
			next, key := maps.Clone(last), keys.Draw(t, "key")
			if rapid.Bool().Draw(t, "put") {
				next[key] = fmt.Sprint(i)
				m.Apply(put(key, next[key], 0), 2)
			} else {
				end := keys.Draw(t, "end")
				maps.DeleteFunc(next, func(k, _ string) bool { return key <= k && k < end })
				m.Apply(del(key, end), 2)
			}
			if !maps.Equal(next, last) {
				states = append(states, next)
			}
		}
		if m.Revision() != int64(len(states)-1) {
			t.Fatalf("got revision %d, want %d", m.Revision(), len(states)-1)
		}
		for revision, want := range states {
			got := map[string]string{}
			for _, kv := range m.Range(everything(), int64(revision)) {
				got[string(kv.Key)] = string(kv.Value)
			}
			if !maps.Equal(got, want) {
				t.Fatalf("at revision %d: got %v, want %v", revision, got, want)
			}
		}
	})
}
