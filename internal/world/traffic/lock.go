package traffic

import (
	"context"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
)

// The prefixes of the one mutex and the one election. The key beside each is what it guards.
const (
	mutexPrefix    = "~lock/mutex"
	electionPrefix = "~lock/election"
	lockLimit      = 3 * time.Second
)

// useLocks is the actor of the kind lock. After any error it takes a new session, since
// a request of the old one may still take effect.
func (a *actor) useLocks() {
	for a.pause() {
		id := a.grant(oneOf[int64](a.dice, 2, 3, 5))
		if id == 0 {
			continue
		}
		session, err := concurrency.NewSession(a.etcd, concurrency.WithLease(clientv3.LeaseID(id)), concurrency.WithContext(a.epoch.ctx))
		if err != nil {
			continue
		}
		for sound := true; sound && a.pause(); {
			sound = oneOf(a.dice, a.lock, a.campaign)(session)
		}
		session.Orphan()
		if a.chance(0.7) {
			a.revoke(id)
		}
	}
}

// acquire records a recipe's wait. When that fails, the recipes clean up without a deadline,
// so the actor does not wait for them.
func (a *actor) acquire(hold *history.Hold, wait func(context.Context) error) bool {
	ctx, cancel := context.WithTimeout(a.epoch.ctx, lockLimit)
	defer cancel()
	a.epoch.history.Begin(a.host.Name, hold)
	done := make(chan error, 1)
	go func() { done <- wait(ctx) }()
	select {
	case err := <-done:
		return err == nil
	case <-ctx.Done():
		return false
	}
}

func (a *actor) lock(session *concurrency.Session) bool {
	mutex, hold := concurrency.NewMutex(session, mutexPrefix), &history.Hold{Prefix: mutexPrefix + "/"}
	if !a.acquire(hold, oneOf(a.dice, mutex.Lock, mutex.Lock, mutex.TryLock)) {
		return false
	}
	hold.Key, hold.SeenAt = mutex.Key(), mutex.Header().Revision
	a.epoch.history.End(hold, nil, nil)
	own := a.request(etcdmodel.RangeOp(&pb.RangeRequest{Key: []byte(hold.Key)}))
	return a.work(session, own, mutexPrefix) && a.within(mutex.Unlock)
}

func (a *actor) campaign(session *concurrency.Session) bool {
	election, hold := concurrency.NewElection(session, electionPrefix), &history.Hold{Election: true, Prefix: electionPrefix + "/"}
	value := string(a.newValue())
	if !a.acquire(hold, func(ctx context.Context) error { return election.Campaign(ctx, value) }) {
		return false
	}
	// A campaign does not say at which revision it won.
	own := a.request(etcdmodel.RangeOp(&pb.RangeRequest{Key: []byte(election.Key())}))
	hold.Key, hold.SeenAt = election.Key(), own.Revision
	a.epoch.history.End(hold, nil, own.Err)
	return a.work(session, own, electionPrefix) &&
		a.within(func(ctx context.Context) error { return election.Proclaim(ctx, string(a.newValue())) }) && a.within(election.Resign)
}

func (a *actor) within(request func(context.Context) error) bool {
	ctx, cancel := a.limited()
	defer cancel()
	return request(ctx) == nil
}

// work writes the guarded key while the holder's own key, which own has read, is still there.
// Now and then the holder first stops renewing its lease, and sleeps until that may be gone.
func (a *actor) work(session *concurrency.Session, own *history.Request, guarded string) bool {
	if !own.Answered() || len(own.Answer.Responses[0].GetResponseRange().Kvs) == 0 {
		return false
	}
	held := own.Answer.Responses[0].GetResponseRange().Kvs[0]
	frozen := a.chance(0.03)
	if frozen {
		session.Orphan()
		a.sleep(a.around(3 * time.Second))
	}
	stillHeld := &pb.Compare{Key: held.Key, Target: pb.Compare_CREATE, TargetUnion: &pb.Compare_CreateRevision{CreateRevision: held.CreateRevision}}
	write := a.send(&history.Request{Fence: held.CreateRevision, Op: etcdmodel.TxnOp(&pb.TxnRequest{
		Compare: []*pb.Compare{stillHeld},
		Success: []*pb.RequestOp{etcdmodel.PutOp(&pb.PutRequest{Key: []byte(guarded), Value: a.newValue()})},
	})})
	return !frozen && write.Answer.GetSucceeded()
}
