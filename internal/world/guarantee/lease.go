package guarantee

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

const (
	// A new leader adds an election timeout to each lease, and more if many would end at once.
	maxExtension = 60
	// etcd rounds what is left down to whole seconds.
	rounding = time.Second
)

func (c *checker) checkLeases() {
	byID := map[int64][]*history.LeaseOp{}
	var ids []int64
	for _, op := range c.LeaseOps {
		if byID[op.ID] == nil {
			ids = append(ids, op.ID)
		}
		byID[op.ID] = append(byID[op.ID], op)
	}
	for _, id := range ids {
		if logged := c.model.Leases[id]; id != 0 && (logged == nil || logged.Grants == 1) {
			(&lease{checker: c, id: id, ops: byID[id], logged: logged}).check()
		}
	}
}

// A lease is one ID that was granted at most once.
type lease struct {
	*checker
	id     int64
	ops    []*history.LeaseOp
	logged *etcdmodel.Lease // nil if the log never grants it
}

func (l *lease) first(fits func(*history.LeaseOp) bool) *history.LeaseOp {
	if at := slices.IndexFunc(l.ops, fits); at >= 0 {
		return l.ops[at]
	}
	return nil
}

func (l *lease) check() {
	if l.logged == nil {
		if op := l.first((*history.LeaseOp).Answered); op != nil {
			l.diverge(outcome.Durability, "lost-lease", "a lease was seen that the cluster's log does not grant", &op.Call)
		}
		return
	}
	grant := l.first(func(op *history.LeaseOp) bool { return op.Verb == history.Grant && op.Answered() })
	if grant == nil {
		return
	}
	if grant.TTL < grant.AskedTTL {
		l.report(outcome.Leases, "short-grant", "a lease was granted for less than was asked", &grant.Call)
	}
	gone := l.seenGone()
	for _, op := range l.ops {
		switch {
		case op == grant:
		case errors.Is(op.Err, rpctypes.ErrLeaseNotFound):
			l.checkNotFound(grant, op)
		case !op.Answered():
		case op.Verb == history.Revoke && !l.logged.Revoked:
			l.diverge(outcome.Durability, "lost-revoke", "a revocation was acknowledged that the cluster's log does not make", &op.Call)
		case op.Verb == history.Renew && gone != nil && gone.Returned.Before(op.Called):
			// A leader that has yet to apply the revocation renews by design: https://github.com/etcd-io/etcd/pull/20589
			if l.isAfterEnd(&op.Call) || l.leadership(op) != "" {
				l.report(outcome.Leases, "renewed-after-end"+l.leadership(op), "a lease was renewed after it had ended", gone, &op.Call)
			}
		case op.Verb == history.Renew && op.TTL != grant.TTL:
			l.report(outcome.Leases, "renewed-for", fmt.Sprintf("a lease of %d s was renewed for %d s", grant.TTL, op.TTL), &grant.Call, &op.Call)
		case op.Verb == history.TimeToLive:
			l.checkTimeToLive(grant, op)
		}
	}
	l.checkExpiry(gone)
}

// leadership tells an answer under a leader that may have been deposed from the others.
func (l *lease) leadership(op *history.LeaseOp) Symptom {
	if op.Term < l.logged.RevokedIn {
		return "-by-old-leader"
	}
	return ""
}

// seenGone returns the first answer that shows the lease to be revoked, or nil.
func (l *lease) seenGone() (first *history.Call) {
	if !l.logged.Revoked {
		return nil
	}
	if at := slices.IndexFunc(l.Answers, l.isAfterEnd); at >= 0 {
		first = l.Answers[at]
	}
	for _, op := range l.ops {
		if op.Verb == history.Revoke && op.Answered() && (first == nil || op.Returned.Before(first.Returned)) {
			first = &op.Call
		}
	}
	return first
}

// promise returns the grant or renewal before a moment that reaches furthest, and how far.
func (l *lease) promise(before history.Moment) (last *history.LeaseOp, until time.Duration) {
	for _, op := range l.ops {
		extends := op.Verb == history.Grant || op.Verb == history.Renew
		if end := op.Called.At + time.Duration(min(op.TTL, 1<<30))*time.Second; extends && op.Answered() && op.Returned.Before(before) && end > until {
			last, until = op, end
		}
	}
	return last, until
}

func (l *lease) askedToRevoke(before history.Moment) bool {
	return l.first(func(op *history.LeaseOp) bool { return op.Verb == history.Revoke && op.Called.Before(before) }) != nil
}

// checkExpiry demands that a lease which nobody revoked lasts as long as it was promised to.
func (l *lease) checkExpiry(gone *history.Call) {
	if gone == nil || l.askedToRevoke(gone.Returned) {
		return
	}
	last, until := l.promise(gone.Returned)
	if gone.Returned.At >= until {
		return
	}
	symptom := Symptom("expired-early")
	if last.Term < l.logged.RevokedIn {
		symptom += "-in-later-term"
	}
	l.report(outcome.Leases, symptom, fmt.Sprintf("a lease expired %v before its time", (until-gone.Returned.At).Round(time.Millisecond)), &last.Call, gone)
}

func (l *lease) checkNotFound(grant, op *history.LeaseOp) {
	last, until := l.promise(op.Called)
	// An early expiry that is in the log is checkExpiry's to report. A member that lags may not know the lease yet.
	if last == nil || l.askedToRevoke(op.Returned) || op.Returned.At >= until && l.logged.Revoked {
		return
	}
	if gone := l.seenGone(); gone != nil && gone.Returned.At < until {
		return
	}
	l.report(outcome.Leases, "not-found-by-"+Symptom(op.Verb), "a lease that had time left was not found", &grant.Call, &last.Call, &op.Call)
}

func (l *lease) checkTimeToLive(grant, op *history.LeaseOp) {
	if op.GrantedTTL != grant.TTL || op.TTL > grant.TTL+maxExtension {
		l.report(outcome.Leases, "ttl-too-long", fmt.Sprintf("a lease of %d s is said to have %d s left of %d", grant.TTL, op.TTL, op.GrantedTTL), &grant.Call, &op.Call)
		return
	}
	// A leader that was deposed unawares knows of nothing that came later.
	if op.Term < op.NewestTerm {
		return
	}
	last, until := l.promise(op.Called)
	if left := until - op.Returned.At; last != nil && last.Term == op.Term && time.Duration(op.TTL)*time.Second < left-rounding {
		l.report(outcome.Leases, "ttl-too-short", fmt.Sprintf("a lease that has %v left is said to have %d s", left.Round(time.Millisecond), op.TTL), &last.Call, &op.Call)
	}
	if op.AskKeys && !l.hadKeys(op) {
		l.report(outcome.Leases, "keys", fmt.Sprintf("from revision %d on, a lease never had the keys that it is said to have", op.FloorRevision()), op.Floor, &op.Call)
	}
}

// hadKeys reports whether the keys of the answer were all attached at some time after the call.
// A member attaches and detaches the keys of one revision one by one, so two revisions may mix.
func (l *lease) hadKeys(op *history.LeaseOp) bool {
	attached := func(revision int64) (keys []string) {
		for _, kv := range l.model.Attached(l.id, revision) {
			keys = append(keys, string(kv.Key))
		}
		return keys
	}
	for revision := min(op.FloorRevision(), l.model.Revision()); revision <= l.model.Revision(); revision++ {
		before, after := attached(revision), attached(revision+1)
		stray := slices.ContainsFunc(op.Keys, func(key string) bool { return !slices.Contains(before, key) && !slices.Contains(after, key) })
		missing := slices.ContainsFunc(before, func(key string) bool { return slices.Contains(after, key) && !slices.Contains(op.Keys, key) })
		if !stray && !missing {
			return true
		}
	}
	return false
}

// isAfterEnd reports whether an answer's revision shows that its member had applied the revocation.
func (l *lease) isAfterEnd(call *history.Call) bool {
	return call.Revision > l.logged.RevokedAt || l.logged.HadKeys && call.Revision == l.logged.RevokedAt
}
