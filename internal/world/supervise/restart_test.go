package supervise_test

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/internal/world/worldtest"
)

// withUnit starts etcd on n1 under a unit with these further lines.
func withUnit(t *testing.T, lines string, f func(*testing.T, worldtest.Fixture)) {
	t.Helper()
	files := fstest.MapFS{"etcd.service": {Data: []byte("[Service]\nExecStart=etcd\n" + lines)}}
	unit, err := systemd.Load(systemd.Host{FS: files, Name: "n1"}, "/etcd.service")
	worldtest.OK(t, err)
	worldtest.Run(t, func(t *testing.T, fx worldtest.Fixture) {
		s, err := fx.Service("n1")
		worldtest.OK(t, err)
		s.Define(etcdconf.Launch{}, unit)
		worldtest.OK(t, fx.Start("n1"))
		f(t, fx)
	})
}

func TestWhichEndsRestart(t *testing.T) {
	exits := map[string]engine.Exit{
		"zero": {}, "one": {Code: 1}, "term": {Code: -1, Signal: engine.Terminate}, "kill": {Code: -1, Signal: engine.Kill},
	}
	for lines, want := range map[string]string{
		"Restart=no":          "",
		"Restart=always":      "zero one term kill timeout",
		"Restart=on-success":  "zero term",
		"Restart=on-failure":  "one kill timeout",
		"Restart=on-abnormal": "kill timeout",
		"Restart=on-abort":    "kill",
		"Restart=on-watchdog": "",

		"Restart=on-failure\nSuccessExitStatus=FAILURE KILL": "timeout",
		"Restart=always\nRestartPreventExitStatus=1 SIGTERM": "zero kill",
		"RestartForceExitStatus=1":                           "one",
		"Restart=always\nRemainAfterExit=yes":                "one kill timeout",
		"Restart=on-failure\nExecStart=\nExecStart=-etcd":    "timeout",

		"Restart=on-abort\nExecStart=\nExecStart=podman run etcd": "",
	} {
		for _, end := range []string{"zero", "one", "term", "kill", "timeout"} {
			withUnit(t, "Type=notify\nTimeoutStartSec=5\n"+lines, func(t *testing.T, fx worldtest.Fixture) {
				if p := fx.Puppets.Last(); end != "timeout" {
					p.Spec.Ready()
					p.Dies(exits[end])
				}
				time.Sleep(6 * time.Second)
				if got := len(fx.Puppets.All()) > 1; got != slices.Contains(strings.Fields(want), end) {
					t.Errorf("%q after %s: restarted is %v", lines, end, got)
				}
			})
		}
	}
}

// failFor ends each new process at once, and returns how many there were.
func failFor(fx worldtest.Fixture, d time.Duration) int {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(time.Second) {
		fx.Puppets.Last().Dies(engine.Exit{Code: 1})
	}
	return len(fx.Puppets.All())
}

func TestStartLimit(t *testing.T) {
	for lines, want := range map[string]int{
		"":                                5,
		"StartLimitBurst=2":               2,
		"StartLimitBurst=0":               21,
		"StartLimitInterval=0":            21,
		"StartLimitIntervalSec=0":         5, // systemd ignores it in this section
		"[Unit]\nStartLimitIntervalSec=0": 21,
		"[Unit]\nStartLimitInterval=3":    21,
	} {
		withUnit(t, "Restart=always\n"+lines, func(t *testing.T, fx worldtest.Fixture) {
			if got := failFor(fx, 20*time.Second); got != want {
				t.Errorf("%q: %d starts, want %d", lines, got, want)
			}
		})
	}
}

func TestWhatLiftsTheStartLimit(t *testing.T) {
	for name, lift := range map[string]func(worldtest.Fixture) error{
		"time":    func(fx worldtest.Fixture) error { return fx.Sleep(5 * time.Second) },
		"power":   func(fx worldtest.Fixture) error { return fx.PowerOff("n1") },
		"service": func(fx worldtest.Fixture) error { return fx.SetPolicy(supervise.Policy{Restart: "always"}, "n1") },
	} {
		withUnit(t, "Restart=always", func(t *testing.T, fx worldtest.Fixture) {
			failFor(fx, 6*time.Second)
			worldtest.WantError(t, fx.Running("n1"), outcome.ErrFailed, "systemd gave up on it at the start limit of 5 starts in 10s")
			worldtest.WantError(t, fx.Start("n1"), outcome.ErrFailed, "the limit refuses this start too")
			worldtest.OK(t, lift(fx))
			if err := fx.Start("n1"); err != nil || fx.Running("n1") != nil {
				t.Errorf("%s: it does not start: %v", name, err)
			}
		})
	}
}

func TestStopTimeoutFollowsStartTimeout(t *testing.T) {
	withUnit(t, "Type=notify\nTimeoutSec=5\nTimeoutStopSec=20", func(t *testing.T, fx worldtest.Fixture) {
		fx.Puppets.Last().Deaf.Store(true)
		time.Sleep(24 * time.Second)
		worldtest.OK(t, fx.Running("n1"))
		time.Sleep(2 * time.Second)
		worldtest.WantError(t, fx.Running("n1"), outcome.ErrFailed, "stopped by systemd, as its start timed out after 5s")
	})
}

func TestDirectories(t *testing.T) {
	withUnit(t, "StateDirectory=%N/a\nStateDirectoryMode=0700\nRuntimeDirectory=r", func(t *testing.T, fx worldtest.Fixture) {
		if mode, err := fx.Files.Stat("n1/var/lib/etcd/a"); err != nil || mode != fs.ModeDir|0o700 || !fx.Files.Has("n1/run/r") {
			t.Errorf("after the start: %v, %v", mode, err)
		}
		worldtest.OK(t, fx.Shutdown("n1"))
		if fx.Files.Has("n1/run/r") || !fx.Files.Has("n1/var/lib/etcd/a") {
			t.Error("a stop should remove the runtime directory, and no other")
		}
	})
}
