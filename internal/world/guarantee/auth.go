package guarantee

import (
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// An authPlace is where in the log an answered request about users and roles can be. Such
// requests carry nothing unique, but one client makes them one after the other.
type authPlace struct {
	op               *history.AuthOp
	earliest, latest int // among the model's steps
}

// checkAdmin places the requests about users and roles, and judges their answers.
func (c *checker) checkAdmin() {
	steps, next := c.model.AuthSteps, 1
	for _, op := range c.AuthOps {
		if !op.Answered() {
			continue
		}
		at := slices.IndexFunc(steps[next:], func(s etcdmodel.AuthStep) bool { return s.Request == op.Request })
		if at < 0 {
			c.diverge(outcome.Durability, "lost-auth", "a request about users and roles was answered, and is not in the cluster's log", &op.Call)
			break
		}
		c.admin, next = append(c.admin, authPlace{op: op, earliest: next + at}), next+at+1
	}
	at := len(steps)
	for i := range slices.Backward(c.admin) {
		place := &c.admin[i]
		for at--; steps[at].Request != place.op.Request; {
			at--
		}
		place.latest = at
	}
	for i, place := range c.admin {
		op := place.op
		if !slices.ContainsFunc(steps[place.earliest:place.latest+1], func(s etcdmodel.AuthStep) bool {
			return s.Request == op.Request && s.Answer.String() == op.Answer.String()
		}) {
			symptom := Symptom("change")
			if slices.Contains([]etcdmodel.AuthVerb{etcdmodel.UserGet, etcdmodel.UserList, etcdmodel.RoleGet, etcdmodel.RoleList}, op.Request.Verb) {
				symptom = "listing"
			}
			c.report(outcome.Permissions, symptom, "by the log, the answer to a request about users and roles is: "+steps[place.earliest].Answer.String(),
				&c.admin[max(i-1, 0)].op.Call, &op.Call)
		}
	}
	for _, login := range c.Logins {
		if login.Answered() {
			c.report(outcome.Permissions, "login", "a wrong password was accepted", &login.Call)
		}
	}
}

// authDuring returns the states of users and roles that a call may have met, and the last
// change that was acknowledged before it. A member that answers on its own may be in any earlier state.
func (c *checker) authDuring(call *history.Call, local bool) (steps []etcdmodel.AuthStep, since *history.Call) {
	first, end := 0, len(c.model.AuthSteps)
	for _, place := range c.admin {
		if !local && place.op.Returned.Before(call.Called) {
			first, since = place.earliest, &place.op.Call
		}
		if call.Returned.Before(place.op.Called) {
			end = place.latest
			break
		}
	}
	return c.model.AuthSteps[first:end], since
}

// may reports whether some of the states give that verdict on a user's request.
func may(steps []etcdmodel.AuthStep, user string, op *pb.RequestOp, allow bool) bool {
	return slices.ContainsFunc(steps, func(s etcdmodel.AuthStep) bool { return s.After.Allows(user, op) == allow })
}

func (c *checker) checkPermitted(r *history.Request) {
	if r.User == "" {
		return
	}
	if steps, since := c.authDuring(&r.Call, etcdmodel.IsLocal(r.Op)); !may(steps, r.User, r.Op, true) {
		c.report(outcome.Permissions, "allowed", "a user was allowed what none of its roles permits", since, &r.Call)
	}
}

func (c *checker) checkDenied(r *history.Request) {
	if r.User == "" {
		return
	}
	if steps, since := c.authDuring(&r.Call, etcdmodel.IsLocal(r.Op)); !may(steps, r.User, r.Op, false) {
		c.report(outcome.Permissions, "denied", "a user was denied what its roles permit", since, &r.Call)
	}
}

func (c *checker) checkWatchPermitted(w *history.Watch) {
	if w.User == "" {
		return
	}
	steps, _ := c.authDuring(&w.Call, true)
	// Users exist only once auth is on.
	steps = slices.DeleteFunc(slices.Clone(steps), func(s etcdmodel.AuthStep) bool { return !s.After.Enabled() })
	if !may(steps, w.User, etcdmodel.RangeOp(&pb.RangeRequest{Key: w.Request.Key, RangeEnd: w.Request.RangeEnd}), true) {
		c.report(outcome.Permissions, "watch-allowed", "a user was allowed to watch what its roles never let it read", &w.Call)
	}
}
