package supervise

import (
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// DemandShutdowns makes a shutdown that never ends an error of [Supervisor.Hung], from now on.
func (sv *Supervisor) DemandShutdowns() {
	sv.mu.Lock()
	defer sv.mu.Unlock()
	sv.demandsShutdowns = true
}

// noteHung hears of a run that has outlasted its stop timeout. It is excused if it had
// less than systemd's default, or if the scenario holds it up.
func (r *Run) noteHung(timeout time.Duration) {
	sv := r.sv
	sv.mu.Lock()
	defer sv.mu.Unlock()
	slowed := r.Host.diskSlow || r.Host.limits.PointTime > 0
	excused := timeout < systemd.DefaultTimeout || r.paused || slowed || r.Service.Program != engine.Etcd
	if !sv.demandsShutdowns || excused || sv.hung != nil {
		return
	}
	when := "after it was ready"
	if !slices.ContainsFunc(r.log.lines, etcdlog.IsReady) {
		when = "before it was ready"
	}
	sv.hung = outcome.Cause{Kind: outcome.HungShutdown, Subject: when}.Failf(
		"oracle \"shutdown\": a member that was told to stop %s never did\n%s was still running %v after SIGTERM, and last logged: %s",
		when, r.Service, timeout, etcdlog.LastWords(r.log.lines))
}
