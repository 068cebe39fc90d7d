package traffic

import (
	"context"
	"slices"
	"time"

	"go.etcd.io/etcd/api/v3/authpb"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
)

// administer is the one actor of the kind auth that changes users and roles, and reads them back.
func (a *actor) administer() {
	// Each change makes etcd refuse the writes that are under way.
	slower := oneOf(a.dice, 1, 3, 10)
	for a.sleep(a.around(time.Duration(slower)*a.pace)) && a.pause() {
		a.etcd = oneOf(a.dice, a.clients...)
		change := a.drawChange()
		a.sendAuth(change)
		switch {
		case a.chance(0.5):
		case change.User != "":
			a.sendAuth(oneOf(a.dice, etcdmodel.AuthRequest{Verb: etcdmodel.UserGet, User: change.User}, etcdmodel.AuthRequest{Verb: etcdmodel.UserList}))
		default:
			a.sendAuth(oneOf(a.dice, etcdmodel.AuthRequest{Verb: etcdmodel.RoleGet, Role: change.Role}, etcdmodel.AuthRequest{Verb: etcdmodel.RoleList}))
		}
		if user := oneOf(a.dice, users()...); a.chance(0.03) {
			a.call(&history.Login{User: user}, func(ctx context.Context) (*pb.ResponseHeader, error) {
				_, err := a.etcd.Authenticate(ctx, user, "not "+password)
				return nil, err
			})
		}
	}
}

// drawChange gives more than it takes, so that users are allowed something most of the time.
func (a *actor) drawChange() etcdmodel.AuthRequest {
	user, role := oneOf(a.dice, users()...), oneOf(a.dice, roles()...)
	// No two of these begin at the same key, or etcd would keep a permission twice.
	span := oneOf(a.dice, [2]string{prefix, clientv3.GetPrefixRangeEnd(prefix)}, [2]string{prefix + "a", ""},
		[2]string{prefix + "b", prefix + "d"}, [2]string{prefix + "d", "\x00"}, [2]string{prefix + "a\x00", prefix + "b"})
	switch verb := oneOf(a.dice, etcdmodel.UserAdd, etcdmodel.UserAdd, etcdmodel.UserAdd, etcdmodel.UserDelete, etcdmodel.UserPasswd,
		etcdmodel.RoleAdd, etcdmodel.RoleAdd, etcdmodel.RoleAdd, etcdmodel.RoleDelete,
		etcdmodel.GrantRole, etcdmodel.GrantRole, etcdmodel.GrantRole, etcdmodel.GrantRole, etcdmodel.RevokeRole,
		etcdmodel.GrantPermission, etcdmodel.GrantPermission, etcdmodel.GrantPermission, etcdmodel.GrantPermission, etcdmodel.RevokePermission); verb {
	case etcdmodel.UserAdd, etcdmodel.UserDelete, etcdmodel.UserPasswd:
		return etcdmodel.AuthRequest{Verb: verb, User: user}
	case etcdmodel.RoleAdd, etcdmodel.RoleDelete:
		return etcdmodel.AuthRequest{Verb: verb, Role: role}
	case etcdmodel.GrantPermission:
		right := oneOf(a.dice, authpb.READ, authpb.WRITE, authpb.READWRITE, authpb.READWRITE)
		return etcdmodel.AuthRequest{Verb: verb, Role: role, Key: span[0], End: span[1], Right: right}
	case etcdmodel.RevokePermission:
		return etcdmodel.AuthRequest{Verb: verb, Role: role, Key: span[0], End: span[1]}
	default:
		return etcdmodel.AuthRequest{Verb: verb, User: user, Role: role}
	}
}

// sendAuth takes as answers the refusals that come from the users and roles themselves.
func (a *actor) sendAuth(request etcdmodel.AuthRequest) {
	op := &history.AuthOp{Request: request}
	a.call(op, func(ctx context.Context) (_ *pb.ResponseHeader, err error) {
		op.Answer, err = sendAuth(ctx, clientv3.RetryAuthClient(a.etcd), request)
		err = rpctypes.Error(err)
		if slices.Contains([]error{
			rpctypes.ErrUserAlreadyExist, rpctypes.ErrUserNotFound, rpctypes.ErrRoleAlreadyExist, rpctypes.ErrRoleNotFound,
			rpctypes.ErrRoleNotGranted, rpctypes.ErrPermissionNotGranted,
		}, err) {
			op.Answer, err = etcdmodel.AuthAnswer{Refusal: err}, nil
		}
		return nil, err
	})
}

// useAsUser is an actor of the kind auth with a client and a token of its own. It logs in
// anew now and then, as a user that was deleted must.
func (a *actor) useAsUser() {
	members := a.reachableFrom(a.host)
	for a.pause() {
		a.user = oneOf(a.dice, users()...)
		a.etcd = a.connect(oneOf(a.dice, members[:1], members), login{user: a.user, password: password})
		if a.etcd == nil {
			return
		}
		d := a.drawer()
		for end := time.Now().Add(a.around(10 * time.Second)); time.Now().Before(end) && a.pause(); {
			if a.chance(0.03) {
				a.watch(d.watchRequest(), a.around(100*time.Millisecond))
			} else {
				d.learn(a.request(d.op(0)).Answer)
			}
		}
		_ = a.etcd.Close() // its error is that of a context that has ended
	}
}
