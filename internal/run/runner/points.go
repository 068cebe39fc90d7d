package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/points"
	"github.com/etcdsim/etcdsim/internal/run/wire"
	"github.com/etcdsim/etcdsim/reports"
)

// Points returns the points of the runner's etcd, by which a [Job.Coverage] is read.
// The real engine has none. Each call starts a world.
func (r *Runner) Points(ctx context.Context) (table points.Table, err error) {
	if !r.cfg.Engine.Can(engine.Points) {
		return nil, nil
	}
	var result reports.Result
	dir, err := newWorkDir(Job{}, &result)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, dir.finish(&result)) }()
	reply, err := r.runWorld(ctx, wire.Request{ListPoints: true, Etcd: r.version, TimeLimit: r.cfg.TimeLimit}, nil, dir.path, &result)
	if err != nil {
		return nil, err
	}
	if len(reply.Points) == 0 {
		return nil, fmt.Errorf("the world lists no points: %s", reply.Outcome.Message)
	}
	return reply.Points, nil
}
