package etcdmodel

import (
	"slices"

	"go.etcd.io/etcd/api/v3/authpb"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
)

const root = "root" // the user, and the role

// An Auth is the users and roles at one moment. It is never changed once a step holds it.
type Auth struct {
	enabled  bool
	revision uint64              // counts the changes
	users    map[string][]string // their roles, in order
	roles    map[string][]*authpb.Permission
}

func newAuth() *Auth {
	return &Auth{revision: 1, users: map[string][]string{}, roles: map[string][]*authpb.Permission{}}
}

// Enabled reports whether auth is on.
func (a *Auth) Enabled() bool { return a.enabled }

// isStale reports whether users or roles have changed since a request's token was checked.
func (a *Auth) isStale(by caller) bool {
	return a.enabled && by.authRevision < a.revision
}

func (a *Auth) isAdmin(user string) bool { return !a.enabled || slices.Contains(a.users[user], root) }

// Allows reports whether a user may make a request, whichever branches it takes.
func (a *Auth) Allows(user string, op *pb.RequestOp) bool {
	return !slices.ContainsFunc(needs(op), func(n need) bool { return !a.permits(user, n) })
}

// A need is the right to read or to write a span.
type need struct {
	span  Span
	right authpb.Permission_Type
}

func needs(op *pb.RequestOp) (all []need) {
	write := func(span Span, readsToo bool) {
		all = append(all, need{span, authpb.WRITE})
		if readsToo {
			all = append(all, need{span, authpb.READ})
		}
	}
	for _, part := range Parts(op) {
		switch r := part.Request.(type) {
		case *pb.RequestOp_RequestRange:
			all = append(all, need{Span{r.RequestRange.Key, r.RequestRange.RangeEnd}, authpb.READ})
		case *pb.RequestOp_RequestPut:
			write(Span{Key: r.RequestPut.Key}, r.RequestPut.PrevKv)
		case *pb.RequestOp_RequestDeleteRange:
			write(Span{r.RequestDeleteRange.Key, r.RequestDeleteRange.RangeEnd}, r.RequestDeleteRange.PrevKv)
		case *pb.RequestOp_RequestTxn:
			for _, c := range r.RequestTxn.Compare {
				all = append(all, need{Span{c.Key, c.RangeEnd}, authpb.READ})
			}
		}
	}
	return all
}

// permits reports whether the permissions of the user's roles, taken together, cover a need.
func (a *Auth) permits(user string, n need) bool {
	if a.isAdmin(user) {
		return true
	}
	var granted []Span
	for _, role := range a.users[user] {
		for _, p := range a.roles[role] {
			if p.PermType == n.right || p.PermType == authpb.READWRITE {
				granted = append(granted, Span{p.Key, p.RangeEnd})
			}
		}
	}
	for next := n.span.Key; n.span.Holds(next); {
		at := slices.IndexFunc(granted, func(s Span) bool { return s.Holds(next) })
		switch {
		case at < 0:
			return false
		case granted[at].isOpen():
			return true
		case len(granted[at].End) == 0:
			next = append(slices.Clip(next), 0)
		default:
			next = granted[at].End
		}
	}
	return true
}

// A caller is the user of a request, as the member that took it saw that user.
type caller struct {
	user         string
	authRevision uint64
}

func callerOf(r *pb.InternalRaftRequest) caller {
	if r.Header == nil {
		return caller{}
	}
	return caller{r.Header.Username, r.Header.AuthRevision}
}
