package traffic

import (
	"context"
	"errors"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// lastKey is written once by each client after the heal. Few watches cover it.
const lastKey = "~end"

// owed reports whether the load has stopped on a cluster that is healed, which must now answer.
func (p *process) owed() bool {
	return p.epoch.ctx.Err() == nil && supervise.IsClosed(p.stop) && p.healed
}

// finish has each client write and then read all keys of the load. It returns the
// revision of the last write, or zero if a client has waited in vain.
func (p *process) finish() (final int64) {
	for _, etcd := range p.clients {
		a := &actor{process: p, dice: p.dice(), etcd: etcd}
		written := a.await(history.ForWrite, func() (*history.Call, bool) {
			r := a.request(etcdmodel.PutOp(&pb.PutRequest{Key: []byte(lastKey), Value: a.newValue()}))
			final = max(final, r.Revision)
			return &r.Call, r.Answered()
		})
		if !written || !a.await(history.ForRead, func() (*history.Call, bool) {
			r := a.request(etcdmodel.RangeOp(&pb.RangeRequest{Key: []byte("~"), RangeEnd: []byte{0}}))
			return &r.Call, r.Answered()
		}) {
			return 0
		}
	}
	return final
}

// await repeats an attempt until it has succeeded, and records a stall if it never does. A
// refusal that lasts, as under an alarm, is an answer too, but then nothing more is owed.
func (a *actor) await(what history.Wait, attempt func() (last *history.Call, done bool)) bool {
	for deadline := time.Now().Add(patience); a.epoch.ctx.Err() == nil; time.Sleep(300 * time.Millisecond) {
		last, done := attempt()
		switch {
		case done:
			return true
		case errors.Is(last.Err, rpctypes.ErrNoSpace) || errors.Is(last.Err, rpctypes.ErrCorrupt) || probe.IsLearners(last.Err):
			return false
		case time.Now().After(deadline):
			a.giveUp(what, last)
			return false
		}
	}
	return false
}

func (p *process) giveUp(what history.Wait, last *history.Call) {
	stall := &history.Stall{For: what, Last: last}
	p.epoch.history.Begin(p.host.Name, stall)
	p.epoch.history.End(stall, nil, context.DeadlineExceeded)
}
