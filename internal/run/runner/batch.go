package runner

import (
	"context"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/etcdsim/etcdsim/reports"
)

// RunAll runs up to parallel jobs at once, and yields their results in the order
// of the jobs. When ctx ends it yields no more, and returns once no world is left.
func (r *Runner) RunAll(ctx context.Context, jobs iter.Seq[Job], parallel int) iter.Seq[*reports.Result] {
	return func(yield func(*reports.Result) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		// The buffer lets quick jobs overtake a slow one, and bounds the results held.
		pending := make(chan chan *reports.Result, 16*min(parallel, 1024))
		go func() {
			defer close(pending)
			var running errgroup.Group
			running.SetLimit(parallel)
			for job := range jobs {
				if ctx.Err() != nil {
					break
				}
				result := make(chan *reports.Result, 1)
				pending <- result
				running.Go(func() error {
					result <- r.Run(ctx, job)
					return nil
				})
			}
			_ = running.Wait() // no job returns an error
		}()
		for next := range pending {
			if result := <-next; ctx.Err() == nil && !yield(result) {
				cancel()
			}
		}
	}
}

// Seeds yields count runs of each job, with seeds that go up from its own.
func Seeds(jobs []Job, count int) iter.Seq[Job] {
	return func(yield func(Job) bool) {
		for _, job := range jobs {
			first := job.seed()
			for i := range uint64(count) {
				if job.Seed = first + i; !yield(job) {
					return
				}
			}
		}
	}
}
