// Package runner runs scenarios, each in a world process of its own, and turns
// whatever becomes of that process into a result. It prints nothing.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/build/buildcache"
	"github.com/etcdsim/etcdsim/internal/build/etcdbin"
	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/build/worldbuild"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/machine"
	"github.com/etcdsim/etcdsim/internal/etcd/points"
	"github.com/etcdsim/etcdsim/internal/run/copyin"
	"github.com/etcdsim/etcdsim/internal/run/wire"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/diagnose"
)

// The limits that a Config may change.
const (
	DefaultTimeLimit = 24 * time.Hour
	DefaultWatchdog  = 30 * time.Second
)

// Config says what scenarios run on. The zero value simulates the default etcd.
type Config struct {
	Engine engine.Kind
	Etcd   string // a release or a checkout; for the real engine, also a binary
	// TestDir, if set, makes the world from the running test binary, whose package is there.
	TestDir   string
	TimeLimit time.Duration // of the world's own time
	Watchdog  time.Duration // the wall time for which the world's clock may stand still
	// Programs are the directories of users' main packages, by the name that scenarios use.
	Programs map[string]string
	Copies   copyin.Set // the user's files, which every run's hosts get
	Lockstep bool       // every member is an OS process of its own
	Debug    bool       // builds keep what a debugger needs, and no watchdog runs
	// CoverProfile, if set, is the file to which [Runner.SaveCoverage] adds that of users' code.
	CoverProfile string
	// Progress, if set, hears of each build before it starts, and once of each note on a result.
	Progress func(string)
}

// A Runner is safe for concurrent use.
type Runner struct {
	cfg      Config
	version  string
	spec     worldbuild.Spec
	binaries engine.Binaries // the real engine's default

	coverage coverage

	mu       sync.Mutex
	world    string
	builds   map[string]engine.Build // by a scenario's word for each
	programs map[string]string       // their binaries
	told     []string                // notes
	// intact says that the binary was found undamaged.
	intact bool
}

// New builds what cfg needs, unless it is cached. An etcd that cannot be had
// gives an *etcdmod.UnavailableError.
func New(ctx context.Context, cfg Config) (*Runner, error) {
	cfg.Engine = cmp.Or(cfg.Engine, engine.Sim)
	cfg.TimeLimit, cfg.Watchdog = cmp.Or(cfg.TimeLimit, DefaultTimeLimit), cmp.Or(cfg.Watchdog, DefaultWatchdog)
	if cfg.Progress == nil {
		cfg.Progress = func(string) {}
	}
	r := &Runner{cfg: cfg, spec: worldbuild.Spec{Engine: cfg.Engine, EtcdChosen: cfg.Etcd != "", TestDir: cfg.TestDir}}
	r.spec.Options = worldbuild.Options{Debug: cfg.Debug, Cover: cfg.CoverProfile != "" && cfg.TestDir != ""}
	r.builds, r.programs = map[string]engine.Build{}, map[string]string{}
	if cfg.Engine == engine.Real && (len(cfg.Programs) > 0 || cfg.Lockstep || cfg.Debug || cfg.CoverProfile != "") {
		return nil, worldbuild.InputError("programs, lockstep, debugging and coverage are the simulator's; drop them, or --engine real")
	}
	sweep()
	var err error
	if cfg.Engine == engine.Real {
		r.spec.Etcd.Version = etcdmod.Default
		r.binaries, err = etcdbin.Resolve(ctx, cmp.Or(cfg.Etcd, etcdmod.Default), cfg.Progress)
		r.version = r.binaries.Version
	} else {
		r.spec.Etcd, err = etcdmod.Parse(cfg.Etcd)
		r.version = r.spec.Etcd.Version
	}
	if err != nil {
		return nil, err
	}
	if cfg.Engine == engine.Sim {
		if _, err := r.programBinaries(ctx); err != nil { // first, as only these can be wrong
			return nil, err
		}
	}
	_, err = r.worldBinary(ctx)
	return r, err
}

// worldBinary builds again if the cache has dropped the world meanwhile.
func (r *Runner) worldBinary(ctx context.Context) (path string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, err = os.Stat(r.world); err != nil {
		r.world, err = worldbuild.Get(ctx, r.spec, r.cfg.Progress)
	}
	return r.world, err
}

// checkWorld looks for damage to the world's binary, which can end a run in any way.
func (r *Runner) checkWorld() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.intact {
		return nil
	}
	err := buildcache.Verify(r.world)
	r.intact = err == nil
	return err
}

// Version returns the etcd release that scenarios run on.
func (r *Runner) Version() string { return r.version }

// A Job is one run of a scenario.
type Job struct {
	*Scenario
	Seed   uint64 // zero for the scenario's own
	Update bool   // rewrite the file's member tables
	Keep   string // a directory that gets each host's log and files
	// Choices, if set, overrule those of the seed, and are replaced by those that
	// the run made. Such a run is part of a search, so it gets no diagnosis.
	Choices *schedule.Schedule
	// Causes, if set, gets each distinct cause of a failure, or of the known bug that showed.
	Causes *[]outcome.Cause
	// Coverage, if set, gets the points that the run reached. [Runner.Points] says what they are.
	Coverage *points.Coverage
	// Counts, if set, gets about how often it reached each.
	Counts *points.Counts
	// Shortcut, if set, ends the run within a second of a panic or breach that it names.
	Shortcut *Shortcut
}

// A Shortcut saves the rest of a run, which after a panic is mostly a wait in vain. Such a
// run's verdict is not final, as a later line might have excused what it showed.
type Shortcut struct {
	Until outcome.Cause // only its kind and subject count
	Taken bool          // the run sets it
}

func (job Job) seed() uint64 { return cmp.Or(job.Seed, job.Script.Seed, 1) }

// Run always returns a result. If ctx ends first, its status is Error.
func (r *Runner) Run(ctx context.Context, job Job) *reports.Result {
	began := time.Now()
	result := &reports.Result{
		Scenario: job.Path, Source: job.text(), Seed: job.seed(), Etcd: r.version, Engine: string(r.cfg.Engine),
		Replay: r.Replay(job.Path, job.seed()),
	}
	err := r.play(ctx, job, result)
	if ctx.Err() == nil && (err != nil || result.Status == reports.Fail || result.Status == reports.Error) {
		err = cmp.Or(r.checkWorld(), err)
	}
	if err != nil {
		var unavailable *etcdmod.UnavailableError
		result.Status, result.Message, result.BadInput = reports.Error, machine.Blame(err).Error(), errors.Is(err, etcdbin.ErrRefused)
		if errors.As(err, &unavailable) {
			result.Status = reports.Skip
		}
	}
	result.WallSeconds = time.Since(began).Seconds()
	if result.Status == reports.Error && result.Line == 0 {
		result.Line, result.Command = lastStep(result.Events)
	}
	if result.Status == reports.Fail && job.Choices == nil {
		// The message holds etcd's answer to a request that it refused.
		verdict := reports.Event{At: time.Duration(result.SimulatedSeconds * float64(time.Second)), Kind: reports.KindOutput, Line: result.Line, Text: result.Message}
		result.Diagnosis = diagnose.Run(append(result.Events, verdict))
		result.Guesses = diagnose.Guesses(result)
	}
	result.Notes = r.unusedData(result.Events)
	r.tell(result.Notes)
	return result
}

func (r *Runner) play(ctx context.Context, job Job, result *reports.Result) (err error) {
	if why := job.Script.Unsupported(r.cfg.Engine, r.version); why != "" {
		result.Outcome = reports.Outcome{Status: reports.Skip, Message: why}
		return nil
	}
	req := wire.Request{Source: job.Source, Seed: result.Seed, Choices: job.Choices, Etcd: r.version, Update: job.Update, TimeLimit: r.cfg.TimeLimit}
	req.Open = job.Script.Dialect.Open
	req.Coverage = job.Coverage != nil || job.Counts != nil
	if job.Shortcut != nil {
		req.Until = &job.Shortcut.Until
	}
	if host := r.strayCopy(job.Script); host != "" {
		result.Outcome = reports.Outcome{Status: reports.Error, BadInput: true, Message: fmt.Sprintf(
			"--copy names the host %s, which the scenario lacks; it has %s", host, strings.Join(job.Script.Hosts, ", "))}
		return nil
	}
	if err := r.supply(ctx, &req, job.Scenario, &result.Outcome); err != nil {
		return err
	}
	dir, err := newWorkDir(job, result)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dir.finish(result)) }()
	if err := r.cfg.Copies.Into(dir.path); err != nil {
		return err
	}
	reply, err := r.runWorld(ctx, req, job.call, dir.path, result)
	for err == nil && reply.Need != nil {
		if err = errors.Join(r.meet(ctx, &req.Lockstep, *reply.Need), dir.clear(), r.cfg.Copies.Into(dir.path)); err == nil {
			result.Events = nil
			reply, err = r.runWorld(ctx, req, job.call, dir.path, result)
		}
	}
	if err != nil {
		return err
	}
	r.coverage.add(reply.Profiles...)
	result.Outcome, result.Trace, result.Packets = reply.Outcome, reply.Trace, reply.Packets
	if r.cfg.Engine == engine.Real {
		if err := machineFault(result.Events); err != nil {
			return err
		}
	}
	if reply.Choices != nil {
		*job.Choices = *reply.Choices
	}
	if job.Coverage != nil {
		*job.Coverage = reply.Counts.Coverage()
	}
	if job.Counts != nil {
		*job.Counts = reply.Counts
	}
	if job.Causes != nil {
		*job.Causes = reply.Causes
	}
	if job.Shortcut != nil {
		job.Shortcut.Taken = reply.CutShort
	}
	if reply.File != "" {
		result.Scenario = filepath.Base(reply.File)
	}
	if result.Status == reports.Pass && len(reply.Tables) > 0 {
		if err := job.update(reply.Tables); err != nil {
			return err
		}
		result.Message = fmt.Sprintf("updated %d of its member tables", len(reply.Tables))
	}
	return nil
}

func lastStep(events []reports.Event) (line int, command string) {
	for _, e := range events {
		if e.Kind == reports.KindStep {
			line, command = e.Line, e.Text
		}
	}
	return line, command
}
