package world

import (
	"regexp"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// Start powers the hosts on if need be, starts etcd unless it runs, and returns at
// once. An etcd that one of the host's boot programs manages is left to that program.
func (w *World) Start(hosts ...string) error { return w.hosts.Start(hosts...) }

// Shutdown sends SIGTERM to etcd, if it runs, on all the hosts at once, and waits
// for the exits. Like systemd, it wakes a paused etcd, and kills one after 90 s.
func (w *World) Shutdown(hosts ...string) error { return w.hosts.Shutdown(hosts...) }

// Crash sends SIGKILL to etcd: its connections are closed, and written data stays.
// Like Pause and Resume, it fails if there is no process.
func (w *World) Crash(hosts ...string) error { return w.hosts.Crash(hosts...) }

// Pause sends SIGSTOP to etcd.
func (w *World) Pause(hosts ...string) error { return w.hosts.Pause(hosts...) }

// Resume sends SIGCONT to etcd.
func (w *World) Resume(hosts ...string) error { return w.hosts.Resume(hosts...) }

// Wipe deletes the data directory, and the WAL directory, of an etcd that is stopped.
func (w *World) Wipe(hosts ...string) error { return w.hosts.Wipe(hosts...) }

// PowerOn powers the hosts on if they are off, and starts the programs that start with them, but no etcd.
func (w *World) PowerOn(hosts ...string) error { return w.hosts.PowerOn(hosts...) }

// PowerOff silences all the hosts at once. Writes that were not synced may be lost or torn.
func (w *World) PowerOff(hosts ...string) error { return w.hosts.PowerOff(hosts...) }

// Loss says what a disk loses with its power. With the zero value, writes that were
// not synced may be lost or torn, and all else stays. The others need the simulator.
type Loss string

// The harsher losses.
const (
	// LossStrict may also undo a creation, removal, rename or new length that was not synced.
	LossStrict Loss = "strict"
	// LossAll undoes everything that was not synced.
	LossAll Loss = "all"
)

// PowerOffLosing is [World.PowerOff] with a choice of what the disks lose.
func (w *World) PowerOffLosing(loss Loss, hosts ...string) error {
	return w.hosts.PowerOffLosing(engine.Loss(loss), hosts...)
}

// RebootOptions say how a host goes down.
type RebootOptions struct {
	Hard bool          // cut the power, in place of a shutdown
	Down time.Duration // how long the host is silent; a script's default is 5 s
	Loss Loss          // what the disk loses; only with Hard
}

// Reboot takes all the hosts down at once, and returns when each has started its
// programs and etcd again. On a host with boot programs, it starts etcd only if the
// scenario has done so before.
func (w *World) Reboot(opts RebootOptions, hosts ...string) error {
	return w.hosts.Reboot(supervise.RebootOptions{Hard: opts.Hard, Down: opts.Down, Loss: engine.Loss(opts.Loss)}, hosts...)
}

// Running asserts that etcd runs, and is not paused.
func (w *World) Running(hosts ...string) error { return w.hosts.Running(hosts...) }

// Paused asserts that etcd is paused.
func (w *World) Paused(hosts ...string) error { return w.hosts.Paused(hosts...) }

// Logged asserts that etcd's current or last run logged a matching line since
// [World.Mark]. A pattern matches the raw line or any decoded field of it.
func (w *World) Logged(pattern *regexp.Regexp, hosts ...string) error {
	return w.hosts.Logged(pattern, hosts...)
}

// Mark hides the lines logged so far from [World.Logged].
func (w *World) Mark(hosts ...string) error { return w.hosts.Mark(hosts...) }

// ExitOptions narrow the exits that [World.Exited] accepts. A nil field accepts any.
type ExitOptions struct {
	Code    *int           // a panic is 2
	Pattern *regexp.Regexp // for a line of the run's output
}

// Exited asserts that etcd's last finished run ended by itself. An automatic
// restart does not hide that run; [World.Start] does. A panic that it matches,
// and the repeats of it under a restart policy, no longer fail the scenario.
func (w *World) Exited(opts ExitOptions, hosts ...string) error {
	return w.hosts.Exited(supervise.ExitOptions(opts), hosts...)
}
