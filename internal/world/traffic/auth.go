package traffic

import (
	"context"

	"go.etcd.io/etcd/api/v3/authpb"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
)

// A login is a user with its password. The zero value is none.
type login struct {
	user, password string
	turnedOn       bool // the load has turned auth on, and will turn it off
}

// password is that of every user that a load makes.
const password = "load"

func users() []string { return []string{"ann", "bob"} }
func roles() []string { return []string{"readers", "writers"} }

// logIn takes the scenario's login. For the kind auth it makes users and roles, and turns auth on if it is not.
func (l *load) logIn() error {
	l.login.user, l.login.password = l.sv.Keys.Login()
	if !l.mix.has(Auth) {
		return nil
	}
	end := clientv3.GetPrefixRangeEnd(prefix)
	var setup []etcdmodel.AuthRequest
	for i, user := range users() {
		role := roles()[i]
		setup = append(setup, etcdmodel.AuthRequest{Verb: etcdmodel.UserAdd, User: user}, etcdmodel.AuthRequest{Verb: etcdmodel.RoleAdd, Role: role},
			etcdmodel.AuthRequest{Verb: etcdmodel.GrantRole, User: user, Role: role},
			etcdmodel.AuthRequest{Verb: etcdmodel.GrantPermission, Role: role, Key: prefix, End: end, Right: authpb.READWRITE})
	}
	if l.login.user == "" {
		l.login = login{"root", password, true}
		setup = append(setup, etcdmodel.AuthRequest{Verb: etcdmodel.UserAdd, User: "root"},
			etcdmodel.AuthRequest{Verb: etcdmodel.GrantRole, User: "root", Role: "root"}, etcdmodel.AuthRequest{Verb: etcdmodel.AuthEnable})
		l.sv.Keys.SetLogin(l.login.user, l.login.password)
	}
	return l.setUp(setup...)
}

// logOut leaves the cluster open again, if it can be asked. If not, the login stays for the assertions that follow.
func (l *load) logOut() error {
	if !l.login.turnedOn || !l.healed {
		return nil
	}
	if err := l.sv.Eventually(patience, l.askEveryMember); err != nil {
		return err
	}
	if err := l.setUp(etcdmodel.AuthRequest{Verb: etcdmodel.AuthDisable}); err != nil {
		return err
	}
	l.sv.Keys.SetLogin("", "")
	return nil
}

// askEveryMember checks that all take root's login, also those that joined after the clients were made.
func (l *load) askEveryMember() error {
	for _, r := range l.sv.RunningMembers() {
		err := r.Probe.Call(probe.RequestLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
			_, err := sendAuth(ctx, pb.NewAuthClient(conn), etcdmodel.AuthRequest{Verb: etcdmodel.UserList})
			return err
		})
		if probe.Is(err, rpctypes.ErrGRPCInvalidAuthToken, rpctypes.ErrGRPCAuthFailed, rpctypes.ErrGRPCUserNotFound, rpctypes.ErrGRPCPermissionDenied) {
			why := probe.Explain(err)
			return outcome.Cause{Kind: outcome.Refused, Subject: "login", Quote: why}.Failf("etcd on %s does not take root's login: %s", r.Host.Name, why)
		}
	}
	return nil
}

// setUp makes requests as the harness, through one member after the other until each is answered.
func (l *load) setUp(requests ...etcdmodel.AuthRequest) error {
	attempts := 0
	for _, request := range requests {
		err := l.sv.Eventually(patience, func() error {
			attempts++
			r, err := l.members[attempts%len(l.members)].service.RunningRun()
			if err != nil {
				return err
			}
			err = r.Probe.Call(probe.RequestLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
				_, err := sendAuth(ctx, pb.NewAuthClient(conn), request)
				return err
			})
			if err == nil || probe.Is(err, rpctypes.ErrGRPCUserAlreadyExist, rpctypes.ErrGRPCRoleAlreadyExist) {
				return nil
			}
			why := probe.Explain(err)
			return outcome.Cause{Kind: outcome.Refused, Subject: string(request.Verb), Quote: why}.Failf("the load's %q through %s: %s", request, r.Host.Name, why)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func sendAuth(ctx context.Context, c pb.AuthClient, r etcdmodel.AuthRequest) (answer etcdmodel.AuthAnswer, err error) {
	switch r.Verb {
	case etcdmodel.AuthEnable:
		_, err = c.AuthEnable(ctx, &pb.AuthEnableRequest{})
	case etcdmodel.AuthDisable:
		_, err = c.AuthDisable(ctx, &pb.AuthDisableRequest{})
	case etcdmodel.UserAdd:
		_, err = c.UserAdd(ctx, &pb.AuthUserAddRequest{Name: r.User, Password: password, Options: &authpb.UserAddOptions{}})
	case etcdmodel.UserDelete:
		_, err = c.UserDelete(ctx, &pb.AuthUserDeleteRequest{Name: r.User})
	case etcdmodel.UserPasswd:
		_, err = c.UserChangePassword(ctx, &pb.AuthUserChangePasswordRequest{Name: r.User, Password: password})
	case etcdmodel.GrantRole:
		_, err = c.UserGrantRole(ctx, &pb.AuthUserGrantRoleRequest{User: r.User, Role: r.Role})
	case etcdmodel.RevokeRole:
		_, err = c.UserRevokeRole(ctx, &pb.AuthUserRevokeRoleRequest{Name: r.User, Role: r.Role})
	case etcdmodel.RoleAdd:
		_, err = c.RoleAdd(ctx, &pb.AuthRoleAddRequest{Name: r.Role})
	case etcdmodel.RoleDelete:
		_, err = c.RoleDelete(ctx, &pb.AuthRoleDeleteRequest{Role: r.Role})
	case etcdmodel.GrantPermission:
		permission := &authpb.Permission{PermType: r.Right, Key: []byte(r.Key), RangeEnd: []byte(r.End)}
		_, err = c.RoleGrantPermission(ctx, &pb.AuthRoleGrantPermissionRequest{Name: r.Role, Perm: permission})
	case etcdmodel.RevokePermission:
		_, err = c.RoleRevokePermission(ctx, &pb.AuthRoleRevokePermissionRequest{Role: r.Role, Key: []byte(r.Key), RangeEnd: []byte(r.End)})
	case etcdmodel.UserGet:
		resp, err := c.UserGet(ctx, &pb.AuthUserGetRequest{Name: r.User})
		return etcdmodel.List(resp.GetRoles()), err
	case etcdmodel.UserList:
		resp, err := c.UserList(ctx, &pb.AuthUserListRequest{})
		return etcdmodel.List(resp.GetUsers()), err
	case etcdmodel.RoleGet:
		resp, err := c.RoleGet(ctx, &pb.AuthRoleGetRequest{Role: r.Role})
		return etcdmodel.ListPermissions(resp.GetPerm()), err
	case etcdmodel.RoleList:
		resp, err := c.RoleList(ctx, &pb.AuthRoleListRequest{})
		return etcdmodel.List(resp.GetRoles()), err
	}
	return answer, err
}
