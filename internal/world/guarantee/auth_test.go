package guarantee_test

import (
	"testing"

	"go.etcd.io/etcd/api/v3/authpb"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// administer records a request of root's about users and roles, with the member's answer.
func (r *run) administer(entry *pb.InternalRaftRequest, logged bool) *history.AuthOp {
	entry.Header = &pb.RequestHeader{Username: "root"}
	r.apply(entry, logged)
	step := r.member.AuthSteps[len(r.member.AuthSteps)-1]
	op := &history.AuthOp{Request: step.Request, Answer: step.Answer}
	r.record(op, 0, nil)
	return op
}

func addUser(name string) *pb.InternalRaftRequest {
	return &pb.InternalRaftRequest{AuthUserAdd: &pb.AuthUserAddRequest{Name: name}}
}

// becomeAnn turns auth on, with a user who may read and write the keys from "a" to "m". It returns the last change.
func (r *run) becomeAnn() (last *history.AuthOp) {
	permission := &authpb.Permission{PermType: authpb.READWRITE, Key: []byte("a"), RangeEnd: []byte("m")}
	for _, entry := range []*pb.InternalRaftRequest{
		addUser("root"),
		{AuthUserGrantRole: &pb.AuthUserGrantRoleRequest{User: "root", Role: "root"}},
		{AuthEnable: &pb.AuthEnableRequest{}},
		addUser("ann"),
		{AuthRoleAdd: &pb.AuthRoleAddRequest{Name: "staff"}},
		{AuthRoleGrantPermission: &pb.AuthRoleGrantPermissionRequest{Name: "staff", Perm: permission}},
		{AuthUserGrantRole: &pb.AuthUserGrantRoleRequest{User: "ann", Role: "staff"}},
	} {
		last = r.administer(entry, true)
	}
	r.user = "ann"
	return last
}

func (r *run) dismissAnn() *history.AuthOp {
	return r.administer(&pb.InternalRaftRequest{AuthUserRevokeRole: &pb.AuthUserRevokeRoleRequest{Name: "ann", Role: "staff"}}, true)
}

func TestPermissionsCanFail(t *testing.T) {
	const p = outcome.Permissions
	prove(t, []story{
		{outcome.Durability, "lost-auth", "not in the cluster's log", func(r *run) proof {
			return proof{&r.administer(addUser("ann"), !r.spoiled).Call}
		}},
		{p, "change", "already exists", func(r *run) proof {
			first, second := r.administer(addUser("ann"), true), r.administer(addUser("ann"), true)
			r.spoil(func() { second.Answer = first.Answer })
			return proof{&first.Call, &second.Call}
		}},
		{p, "listing", "ok [ann]", func(r *run) proof {
			add := r.administer(addUser("ann"), true)
			users := r.administer(&pb.InternalRaftRequest{AuthUserList: &pb.AuthUserListRequest{}}, true)
			r.spoil(func() { users.Answer = etcdmodel.List(nil) })
			return proof{&add.Call, &users.Call}
		}},
		{p, "login", "wrong password", func(r *run) proof {
			login := &history.Login{User: "ann"}
			r.record(login, 0, either(r, rpctypes.ErrAuthFailed, nil))
			return proof{&login.Call}
		}},
		{p, "allowed", "none of its roles", func(r *run) proof {
			return proof{&r.becomeAnn().Call, &r.do(get(either(r, "a", "m"))).Call}
		}},
		{p, "allowed", "none of its roles", func(r *run) proof {
			r.becomeAnn()
			// A member that answers on its own may not have heard yet.
			return proof{&r.dismissAnn().Call, &r.do(etcdmodel.RangeOp(&pb.RangeRequest{Key: []byte("a"), Serializable: !r.spoiled})).Call}
		}},
		{p, "denied", "what its roles permit", func(r *run) proof {
			calls := proof{&r.becomeAnn().Call, &r.refuse(get(either(r, "m", "a")), rpctypes.ErrPermissionDenied).Call}
			r.dismissAnn() // too late to be the reason
			return calls
		}},
		{p, "write-allowed", "permission denied", func(r *run) proof {
			r.becomeAnn()
			return proof{&r.do(put(either(r, "a", "m"), "1")).Call}
		}},
		{p, "write-denied", "as revision 2", func(r *run) proof {
			r.becomeAnn()
			write := put(either(r, "m", "a"), "1")
			r.apply(r.entry(write), true)
			return proof{&r.refuse(write, rpctypes.ErrPermissionDenied).Call}
		}},
		{p, "watch-allowed", "never let it read", func(r *run) proof {
			r.becomeAnn()
			w := r.watch(0)
			w.Request.RangeEnd = []byte(either(r, "m", "n"))
			return proof{&w.Call}
		}},
	})
}
