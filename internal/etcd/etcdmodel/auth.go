package etcdmodel

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.etcd.io/etcd/api/v3/authpb"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
)

// An AuthVerb is a request about users and roles.
type AuthVerb string

// The verbs, as etcdctl spells them.
const (
	AuthEnable       AuthVerb = "auth enable"
	AuthDisable      AuthVerb = "auth disable"
	UserAdd          AuthVerb = "user add"
	UserDelete       AuthVerb = "user delete"
	UserPasswd       AuthVerb = "user passwd"
	UserGet          AuthVerb = "user get"
	UserList         AuthVerb = "user list"
	GrantRole        AuthVerb = "user grant-role"
	RevokeRole       AuthVerb = "user revoke-role"
	RoleAdd          AuthVerb = "role add"
	RoleDelete       AuthVerb = "role delete"
	RoleGet          AuthVerb = "role get"
	RoleList         AuthVerb = "role list"
	GrantPermission  AuthVerb = "role grant-permission"
	RevokePermission AuthVerb = "role revoke-permission"
)

// An AuthRequest is a verb with those of the arguments that it takes.
type AuthRequest struct {
	Verb       AuthVerb
	User, Role string
	Key, End   string
	Right      authpb.Permission_Type // for GrantPermission
}

func (r AuthRequest) String() string {
	words := []string{string(r.Verb), r.User, r.Role}
	if r.Verb == GrantPermission {
		words = append(words, r.Right.String())
	}
	return strings.Join(strings.Fields(strings.Join(append(words, r.Key, strings.ReplaceAll(r.End, "\x00", "--from-key")), " ")), " ")
}

// An AuthAnswer is a refusal of etcd's, or else what a request lists, if anything.
type AuthAnswer struct {
	Refusal error
	Listing string
}

func (a AuthAnswer) String() string {
	if a.Refusal != nil {
		return a.Refusal.Error()
	}
	return "ok [" + a.Listing + "]"
}

// List returns the answer that lists names, whatever their order.
func List(names []string) AuthAnswer {
	return AuthAnswer{Listing: strings.Join(slices.Sorted(slices.Values(names)), ", ")}
}

// ListPermissions returns the answer that lists permissions, whatever their order.
func ListPermissions(permissions []*authpb.Permission) AuthAnswer {
	var texts []string
	for _, p := range permissions {
		texts = append(texts, fmt.Sprintf("%s %q to %q", p.PermType, p.Key, p.RangeEnd))
	}
	return List(texts)
}

// An AuthStep is one request about users and roles in the log.
type AuthStep struct {
	Request AuthRequest
	Answer  AuthAnswer
	After   *Auth
}

func (m *Model) applyAuth(logged *pb.InternalRaftRequest) {
	r := authRequestOf(logged)
	if r.Verb == "" {
		return
	}
	before := m.auth()
	step := AuthStep{Request: r, After: before, Answer: AuthAnswer{Refusal: rpctypes.ErrPermissionDenied}}
	if before.isAdmin(callerOf(logged).user) {
		step.After = &Auth{before.enabled, before.revision, maps.Clone(before.users), maps.Clone(before.roles)}
		step.Answer = step.After.apply(r)
	}
	m.AuthSteps = append(m.AuthSteps, step)
}

func authRequestOf(r *pb.InternalRaftRequest) AuthRequest {
	switch {
	case r.AuthEnable != nil:
		return AuthRequest{Verb: AuthEnable}
	case r.AuthDisable != nil:
		return AuthRequest{Verb: AuthDisable}
	case r.AuthUserAdd != nil:
		return AuthRequest{Verb: UserAdd, User: r.AuthUserAdd.Name}
	case r.AuthUserDelete != nil:
		return AuthRequest{Verb: UserDelete, User: r.AuthUserDelete.Name}
	case r.AuthUserChangePassword != nil:
		return AuthRequest{Verb: UserPasswd, User: r.AuthUserChangePassword.Name}
	case r.AuthUserGet != nil:
		return AuthRequest{Verb: UserGet, User: r.AuthUserGet.Name}
	case r.AuthUserList != nil:
		return AuthRequest{Verb: UserList}
	case r.AuthUserGrantRole != nil:
		return AuthRequest{Verb: GrantRole, User: r.AuthUserGrantRole.User, Role: r.AuthUserGrantRole.Role}
	case r.AuthUserRevokeRole != nil:
		return AuthRequest{Verb: RevokeRole, User: r.AuthUserRevokeRole.Name, Role: r.AuthUserRevokeRole.Role}
	case r.AuthRoleAdd != nil:
		return AuthRequest{Verb: RoleAdd, Role: r.AuthRoleAdd.Name}
	case r.AuthRoleDelete != nil:
		return AuthRequest{Verb: RoleDelete, Role: r.AuthRoleDelete.Role}
	case r.AuthRoleGet != nil:
		return AuthRequest{Verb: RoleGet, Role: r.AuthRoleGet.Role}
	case r.AuthRoleList != nil:
		return AuthRequest{Verb: RoleList}
	case r.AuthRoleGrantPermission != nil:
		p := r.AuthRoleGrantPermission.Perm
		if p == nil {
			return AuthRequest{}
		}
		return AuthRequest{Verb: GrantPermission, Role: r.AuthRoleGrantPermission.Name, Key: string(p.Key), End: string(p.RangeEnd), Right: p.PermType}
	case r.AuthRoleRevokePermission != nil:
		p := r.AuthRoleRevokePermission
		return AuthRequest{Verb: RevokePermission, Role: p.Role, Key: string(p.Key), End: string(p.RangeEnd)}
	}
	return AuthRequest{}
}

// apply changes a, but none of the slices that it shares with earlier states.
func (a *Auth) apply(r AuthRequest) AuthAnswer {
	if refusal := a.refusal(r); refusal != nil {
		return AuthAnswer{Refusal: refusal}
	}
	without := func(roles []string) []string {
		return slices.DeleteFunc(slices.Clone(roles), func(role string) bool { return role == r.Role })
	}
	switch r.Verb {
	case UserGet:
		return List(a.users[r.User])
	case UserList:
		return List(slices.Collect(maps.Keys(a.users)))
	case RoleGet:
		return ListPermissions(a.roles[r.Role])
	case RoleList:
		return List(slices.Collect(maps.Keys(a.roles)))
	case AuthEnable:
		a.enabled = true
		return AuthAnswer{}
	case AuthDisable:
		if !a.enabled {
			return AuthAnswer{}
		}
		a.enabled = false
	case UserAdd:
		a.users[r.User] = nil
	case UserDelete:
		delete(a.users, r.User)
	case UserPasswd:
	case GrantRole:
		if slices.Contains(a.users[r.User], r.Role) {
			return AuthAnswer{}
		}
		a.users[r.User] = append(without(a.users[r.User]), r.Role)
	case RevokeRole:
		a.users[r.User] = without(a.users[r.User])
	case RoleAdd:
		a.roles[r.Role] = nil
	case RoleDelete:
		delete(a.roles, r.Role)
		for user, roles := range a.users {
			a.users[user] = without(roles)
		}
	case GrantPermission:
		a.roles[r.Role] = append(a.otherPermissions(r), &authpb.Permission{PermType: r.Right, Key: []byte(r.Key), RangeEnd: []byte(r.End)})
	case RevokePermission:
		a.roles[r.Role] = a.otherPermissions(r)
	}
	a.revision++
	return AuthAnswer{}
}

// otherPermissions returns the role's permissions but for that of the request's span.
func (a *Auth) otherPermissions(r AuthRequest) []*authpb.Permission {
	return slices.DeleteFunc(slices.Clone(a.roles[r.Role]), func(p *authpb.Permission) bool {
		return string(p.Key) == r.Key && string(p.RangeEnd) == r.End
	})
}

func (a *Auth) refusal(r AuthRequest) error {
	is := func(verbs ...AuthVerb) bool { return slices.Contains(verbs, r.Verb) }
	roles, hasUser := a.users[r.User]
	permissions, hasRole := a.roles[r.Role]
	switch {
	case a.enabled && (is(UserDelete) && r.User == root || is(RoleDelete) && r.Role == root || is(RevokeRole) && r.User == root && r.Role == root):
		return rpctypes.ErrInvalidAuthMgmt
	case is(AuthEnable) && !slices.Contains(a.users[root], root):
		return rpctypes.ErrRootRoleNotExist
	case is(UserAdd) && r.User == "":
		return rpctypes.ErrUserEmpty
	case is(RoleAdd) && r.Role == "":
		return rpctypes.ErrRoleEmpty
	case is(UserAdd) && hasUser:
		return rpctypes.ErrUserAlreadyExist
	case is(RoleAdd) && hasRole:
		return rpctypes.ErrRoleAlreadyExist
	case is(UserDelete, UserPasswd, UserGet, GrantRole, RevokeRole) && !hasUser:
		return rpctypes.ErrUserNotFound
	case (is(RoleDelete, RoleGet, GrantPermission, RevokePermission) || is(GrantRole) && r.Role != root) && !hasRole:
		return rpctypes.ErrRoleNotFound
	case is(RevokeRole) && !slices.Contains(roles, r.Role):
		return rpctypes.ErrRoleNotGranted
	case is(RevokePermission) && len(a.otherPermissions(r)) == len(permissions):
		return rpctypes.ErrPermissionNotGranted
	}
	return nil
}
