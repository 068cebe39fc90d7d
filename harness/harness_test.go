package harness_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.etcd.io/etcd/server/v3/embed"

	"github.com/etcdsim/etcdsim/harness"
	"github.com/etcdsim/etcdsim/harness/world"
)

func TestMain(m *testing.M) {
	harness.Main(m, harness.Extensions{
		Programs: map[string]func(){"greet": greet, "keeper": keeper, "embedder": embedder, "shell-out": shellOut},
		Commands: map[string]func(*world.World, []string) error{
			"hosts": func(w *world.World, want []string) error {
				if got := w.Hosts(); fmt.Sprint(got) != fmt.Sprint(want) {
					return fmt.Errorf("want hosts %v, got %v", want, got)
				}
				return nil
			},
			"must-run": func(w *world.World, hosts []string) error { //nolint:unparam // it fails through Must
				w.Must(w.Running(hosts...))
				return nil
			},
		},
		Oracles: map[string]func(*world.World) error{
			"no core": func(w *world.World) error {
				if _, err := w.Stat("a/core"); err == nil {
					return errors.New("a has dumped core")
				}
				return nil
			},
		},
	})
}

func greet() {
	host, _ := os.Hostname()
	fmt.Println("hello from", host, os.Args[1:], os.Getenv("MOOD"))
}

// keeper keeps its host's etcd running, and stops it when it is stopped itself.
func keeper() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	var etcd harness.LocalEtcd
	for ; ctx.Err() == nil; time.Sleep(time.Second) {
		if !etcd.Running() {
			fmt.Println("starting etcd:", etcd.Start("--snapshot-count", "77"))
		}
	}
	fmt.Println("stopping etcd:", etcd.Stop())
}

func embedder() {
	cfg := embed.NewConfig()
	cfg.Name, cfg.Dir, cfg.LogLevel = "inside", "/data", "warn"
	cfg.ListenClientUrls = []url.URL{{Scheme: "http", Host: "0.0.0.0:7001"}}
	cfg.AdvertiseClientUrls = []url.URL{{Scheme: "http", Host: "10.0.0.5:7001"}}
	cfg.InitialCluster = cfg.InitialClusterFromName(cfg.Name)
	server, err := embed.StartEtcd(cfg)
	if err != nil {
		panic(err)
	}
	<-server.Server.StopNotify()
}

func shellOut() {
	if err := exec.Command("/proc/self/exe").Run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// spin is called by the scenario itself, which nothing preempts.
func spin() {
	for began := time.Now(); time.Since(began) < time.Second; {
		continue
	}
}

func TestRun(t *testing.T) { harness.Run(t, harness.Params{Dir: "testdata", Seeds: 2}) }

func TestSimulate(t *testing.T) {
	for _, names := range [][]string{{"a"}, {"a", "b"}} {
		harness.Simulate(t, func(w *world.World) {
			w.Must(w.Cluster(world.ClusterOptions{}, names...))
			w.Must(w.Start(names...))
			w.Must(w.Eventually(time.Minute, func() error { return w.Healthy(names...) }))
			table, err := w.Members(world.MembersOptions{})
			if err != nil || len(table) != len(names) {
				t.Errorf("got %v, %v", table, err)
			}
			if err := w.Running("nobody"); !errors.Is(err, world.ErrBadScenario) {
				t.Errorf("got %v", err)
			}
		})
	}
}

const failVariable = "HARNESS_TEST_FAILS"

// TestMeantToFail fails in the ways that TestFailuresExplainThemselves asks it to.
func TestMeantToFail(t *testing.T) {
	how := os.Getenv(failVariable)
	if line, ok := map[string]string{"file": "running n1", "command": "must-run n1"}[how]; ok {
		file := filepath.Join(t.TempDir(), "stopped.txtar")
		if err := os.WriteFile(file, []byte("seed 7\ncluster n1\n"+line), 0o644); err != nil {
			t.Fatal(err)
		}
		harness.Run(t, harness.Params{Files: []string{file}})
		return
	}
	harness.Simulate(t, func(w *world.World) {
		w.Must(w.Cluster(world.ClusterOptions{}, "n1"))
		switch how {
		case "must":
			w.Must(w.Running("n1"))
		case "error":
			t.Errorf("seed %d is unlucky", w.Seed())
		case "panic":
			panic("oops")
		case "step":
			w.Must(w.After(time.Second, "the late step", func() error { return w.Paused("n1") }))
		case "fatal":
			w.Must(w.Do("n1", func() { t.Fatal("said on the host") }))
			panic("the scenario went on")
		case "program":
			_ = w.Do("n1", func() { _ = harness.FailRun("it is %d", 2) })
		case "spin":
			spin()
		case "forever":
			select {}
		case "log":
			t.Log("first line")
			t.Log("second line")
		case "unsupported":
			w.Must(w.SetVersion("v3.1.12", "n1"))
		}
	}, harness.Params{Seed: 3, Watchdog: watchdog(how), TimeLimit: time.Minute})
}

func watchdog(how string) time.Duration {
	if how == "spin" {
		return time.Second
	}
	return 0
}

func TestFailuresExplainThemselves(t *testing.T) {
	const replay = `ETCDSIM_SEED=3 go test -count=1 -run '\^TestMeantToFail\$' github.com/etcdsim/etcdsim/harness`
	for how, patterns := range map[string][]string{
		"file":    {`stopped.txtar:3`, `it was never started`, `ETCDSIM_SEED=7 go test .*TestMeantToFail\$/\^stopped`},
		"command": {`FAIL  .*stopped.txtar`, `stopped.txtar:3: must-run n1`, `it was never started`},
		"must":    {`harness_test.go:\d+`, `it was never started`, replay},
		"error":   {`harness_test.go:\d+: seed 3 is unlucky`, replay},
		"panic":   {`the scenario panicked: oops`},
		"step":    {`the late step: want etcd on n1 paused`},
		"fatal":   {`harness_test.go:\d+: said on the host\n\s*\n\s*Hosts at`, replay},
		"program": {`test on n1 fails the run: it is 2`},
		"spin":    {`clock stood still`, `harness_test\.spin`},
		"forever": {`still running after 1m0s`},
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			cmd := exec.Command(os.Args[0], "-test.run=^TestMeantToFail$")
			cmd.Env = append(cmd.Environ(), failVariable+"="+how, "ETCDSIM_SEED=")
			out, err := cmd.CombinedOutput()
			if err == nil || !strings.Contains(string(out), "--- FAIL") {
				t.Fatalf("the test passed:\n%s", out)
			}
			for _, pattern := range patterns {
				if !regexp.MustCompile(pattern).Match(out) {
					t.Errorf("no %s in:\n%s", pattern, out)
				}
			}
		})
	}
}

func TestScenariosInGoThatDoNotFail(t *testing.T) {
	for how, pattern := range map[string]string{
		"log":         `(?s)first line.*second line.*--- PASS`,
		"unsupported": `--- SKIP`,
	} {
		cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^TestMeantToFail$")
		cmd.Env = append(cmd.Environ(), failVariable+"="+how, "ETCDSIM_SEED=")
		if out, err := cmd.CombinedOutput(); err != nil || !regexp.MustCompile(pattern).Match(out) {
			t.Errorf("%s: want %s, got %v:\n%s", how, pattern, err, out)
		}
	}
}

func TestLocalEtcdNeedsAProgram(t *testing.T) {
	if err := (harness.LocalEtcd{}).Start(); err == nil {
		t.Error("etcd started outside a world")
	}
}
