package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const oneMember = "cluster n1\nstart n1\neventually healthy n1\n"

func TestExitCodes(t *testing.T) {
	t.Parallel()
	good, failing := scenarioFile(t, "good.txtar", oneMember), scenarioFile(t, "it's failing.txtar", oneMember+"paused n1\n")
	bad := scenarioFile(t, "bad.txtar", "cluster n1\nstaart n1\nhealthy n2\n")
	etcdsim(t, "run", good).exits(exitPassed, `1 passed, 0 failed`)
	etcdsim(t, "run", "--seed", "9", good, failing).exits(exitFailed,
		`failing.txtar:4`, `want etcd on n1 paused, but it is running`, `etcdsim run --seed 9 '.*it'\\''s failing.txtar'`, `1 passed, 1 failed`)
	etcdsim(t, "vet", bad).exits(exitBadInput, `bad.txtar:2: .*"start"`, `bad.txtar:3: .*n2`)
	if results := etcdsim(t, "run", "--json", good, bad).exits(exitBadInput, `bad.txtar:2`).results(); len(results) != 2 {
		t.Errorf("got %+v", results)
	}
	etcdsim(t, "run", t.TempDir()).exits(exitBadInput, `nothing to run`)
	etcdsim(t, "run", "missing.txtar").exits(exitBadInput, `no such file`)
	etcdsim(t, "run", "--jobs", "0", good).exits(exitBadInput, `from 1 up`)
	etcdsim(t, "run", "--etcd", "v3.2.1", good).exits(exitBadInput, `too old.*--engine real`)
	etcdsim(t, "run", "--time-limit", "10s", scenarioFile(t, "long.txtar", oneMember+"sleep 1m\n")).exits(exitBadInput, `long.txtar:4`, `still running after 10s`)

	offline := etcdsim(t, "run", "--etcd", "v3.6.999", good)
	offline.Env = append(offline.Env, "GOPROXY=off")
	offline.exits(exitBadInput, `cannot download etcd v3.6.999`)
	unwritable := etcdsim(t, "run", good)
	unwritable.Env = append(unwritable.Env, "ETCDSIM_CACHE="+good)
	unwritable.exits(exitHarness, `cannot write to the build cache`)
}

func TestAWarmRunNeedsNoGo(t *testing.T) {
	t.Parallel()
	etcdsim(t, "build").exits(exitPassed)
	warm := etcdsim(t, "run", scenarioFile(t, "a.txtar", oneMember))
	warm.Env = append(warm.Env, "PATH=")
	warm.exits(exitPassed)
}

// longRun collects garbage several times, and has a fault of every kind.
const longRun = `cluster -srv -tls n1 n2 n3
start n1 n2 n3
eventually healthy n1 n2 n3
client open -on=n2 watcher
client watch watcher k
fill -size=20000 n1 100
net partition -loss=0.3 n1 n2
net lag n2 n3 30ms
disk slow n3 40ms
clock n3 +2h
dns fail -for=n2 servfail
after 3s net reset n1 n3
when n2 'became' try on n1 etcdctl put k v
stall -at=raft.node.Tick -for=5s n3 20ms
stall -at=raftBeforeSave -then=crash -down=1s n1 5ms
when -at=bbolt.Tx.Commit -within=5s n3 net reset n2 n3
reboot -hard n1
reboot n2
pause n3
sleep 10s
resume n3
disk error n3
try fill n1 3
net partition -oneway n1 n2
sleep 20s
unstall
net heal
disk heal n3
dns heal
reboot -hard n1 n2 n3
sleep 2m
eventually healthy n1 n2 n3
! on n1 etcdctl --endpoints=https://nowhere.example.test:2379 get k
`

func TestTheSameSeedGivesTheSameTrace(t *testing.T) {
	t.Parallel()
	file := scenarioFile(t, "long.txtar", longRun)
	sessions := make([]*session, 20)
	for i := range sessions {
		options := [][]string{nil, {"-v"}, {"--keep", t.TempDir()}, {"--jobs", "7"}, {"--html", t.TempDir()}}[i%5]
		s := etcdsim(t, append([]string{"run", "--json", "--seed", "5", file}, options...)...)
		s.Dir = filepath.Join(t.TempDir(), strings.Repeat("d", 1+7*i))
		mustDo(t, os.Mkdir(s.Dir, 0o755))
		s.Env = append(s.Env, "TMPDIR="+s.Dir, "TZ="+[]string{"UTC", "Asia/Tokyo", "America/Lima"}[i%3], "GOMAXPROCS="+strconv.Itoa(1+i),
			"PADDING="+strings.Repeat("x", 100*i), []string{"ETCD_NAME=other", "GOGC=10", "HTTPS_PROXY=http://proxy.invalid", "GODEBUG=netdns=cgo"}[i%4])
		sessions[i] = s
	}
	want := etcdsim(t, "run", "--json", "--seed", "5", "--seeds", "2", file).exits(exitPassed).results()
	if want[0].Trace == want[1].Trace || want[0].Trace == "" {
		t.Fatalf("seeds 5 and 6 both have the trace %q", want[0].Trace)
	}
	for i, s := range sessions {
		if i%5 == 0 { // five at once load the machine
			for _, next := range sessions[i : i+5] {
				mustDo(t, next.Start())
			}
		}
		if got := s.exits(exitPassed).results()[0]; got.Trace != want[0].Trace || got.SimulatedSeconds != want[0].SimulatedSeconds {
			t.Errorf("run %d has the trace %s, want %s", i, got.Trace, want[0].Trace)
		}
	}
}

func TestTheFoundingReportsCanFail(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct{ name, right, wrong, says string }{
		{"client-names-missing-from-dns", "no such host", "server misbehaving", "no such host"},
		{"force-new-cluster-then-scale-up", "name=master-5", "name=master-6", "master-5"},
		{"learner-starts-while-voter-stops", "| unstarted |", "|   started |", "unstarted"},
		{"single-node-from-environment", "permission denied'", "read-only'", "permission denied"},
		{"srv-ssl-records-without-tls", "http://10.0.0.9:2379\ncd13", "http://10.0.0.9:4001\ncd13", "10.0.0.9:2379"},
	} {
		text := readText(t, "../../scenarios/five-reports", tc.name+".txtar")
		file := scenarioFile(t, tc.name+".txtar", strings.Replace(text, tc.right, tc.wrong, 1))
		etcdsim(t, "run", file).exits(exitFailed, tc.name+`\.txtar:\d+`, tc.says, `etcdsim run --seed 1 `)
	}
}

func TestUpdateAndKeep(t *testing.T) {
	t.Parallel()
	before := "\ufeff# Windows saved this.\r\n" + strings.ReplaceAll(oneMember, "\n", "\r\n") + "members want\r\n-- want --\r\n| NAME |\r\n| n9   |\r\n-- n1/other --\r\nn9\r\n"
	file, keep := scenarioFile(t, "a.txtar", before), t.TempDir()
	etcdsim(t, "run", "--keep", keep, file).exits(exitFailed)
	etcdsim(t, "run", "--keep", keep, "--update", file).exits(exitPassed, `updated`)
	if got, want := readText(t, file), strings.Replace(before, "n9", "n1", 1); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, run := range []string{"a-seed1", "a-seed1-2"} {
		if log := readText(t, keep, run, "n1.log"); !strings.Contains(log, "ready to serve") || readText(t, keep, run, "n1/var/lib/etcd/member/snap/db") == "" {
			t.Errorf("%s has the log:\n%s", run, log)
		}
	}
}

// startEndless returns a run that is under way, with its temporary directory and its world's process.
func startEndless(t *testing.T) (s *session, temp string, world int) {
	if _, err := os.Stat("/proc/self/cwd"); err != nil {
		t.Skip("finding the world's process needs /proc")
	}
	etcdsim(t, "build").exits(exitPassed)
	temp = t.TempDir()
	s = etcdsim(t, "run", scenarioFile(t, "a.txtar", "cluster n1 n2 n3\nmkdir n1/ro/dir\nchmod 555 n1/ro\nstart n1 n2 n3\nsleep 23h\nhealthy n1\n"))
	s.Env = append(s.Env, "TMPDIR="+temp)
	mustDo(t, s.Start())
	t.Cleanup(func() { _ = s.Process.Kill() })
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if started, _ := filepath.Glob(temp + "/*/n3/var/lib/etcd/member"); len(started) == 0 {
			continue
		}
		links, _ := filepath.Glob("/proc/[0-9]*/cwd")
		for _, link := range links {
			if dir, _ := os.Readlink(link); strings.HasPrefix(dir, temp) {
				_, err := fmt.Sscanf(link, "/proc/%d/cwd", &world)
				mustDo(t, err)
				return s, temp, world
			}
		}
	}
	t.Fatal("the world did not start")
	return nil, "", 0
}

func TestNothingOutlivesARun(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(s *session, world int){
		"Ctrl-C": func(s *session, _ int) {
			mustDo(s.t, s.Process.Signal(os.Interrupt))
			s.exits(exitInterrupted, `interrupted`)
		},
		"a world that is killed": func(s *session, world int) {
			mustDo(s.t, syscall.Kill(world, syscall.SIGKILL))
			s.exits(exitHarness, `a.txtar:5`, `lack of memory`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, temp, world := startEndless(t)
			end(s, world)
			if left, _ := os.ReadDir(temp); len(left) > 0 || syscall.Kill(world, 0) == nil {
				t.Errorf("left behind: %v, or the process %d", left, world)
			}
		})
	}
}
