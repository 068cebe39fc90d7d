package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
)

func TestChaosFindsTheUnfencedLockAndSparesTheFencedOne(t *testing.T) {
	t.Parallel()
	const dir = "../../examples/lock/"
	with := func(args ...string) *session {
		return etcdsim(t, append(args, "--program", "worker="+dir+"worker", "--program", "ledger="+dir+"ledger")...)
	}
	out := t.TempDir()
	with("fuzz", "--runs", "100", "--findings", "1", "--shrink-runs", "6", "--out", out, dir+"unfenced.txtar").exits(exitFailed, "two invoices have the same number")
	findings, _ := filepath.Glob(filepath.Join(out, "*.txtar")) // the pattern is well formed
	if len(findings) != 1 {
		t.Fatalf("got the findings %q", findings)
	}
	with("run", findings[0]).exits(exitFailed, "two invoices have the same number")

	// The same faults, against workers that fence.
	fenced := strings.Replace(readText(t, out, filepath.Base(findings[0])), " --ledger=", " --fence --ledger=", 1)
	with("run", scenarioFile(t, "fenced.txtar", fenced)).exits(exitPassed)
	with("run", "--seeds", "2", dir+"fenced.txtar").exits(exitPassed)
}

// The wrapper has no restart policy, does not start with its host, and ends with its child.
func TestChaosStrikesMembersThatAProgramHasStarted(t *testing.T) {
	t.Parallel()
	wrapper := treeOf(t, map[string]string{"go.mod": "module wrapper\n\ngo 1.20\n", "main.go": `package main
import ("log"; "os"; "os/exec")
func main() {
	etcd := exec.Command("etcd", os.Args[1:]...)
	etcd.Stderr = os.Stderr
	log.Fatal(etcd.Run())
}`})
	file := onHost(t, `flags -program=wrapper a --name=wrapped --data-dir=/data
start -program=wrapper a
eventually on a etcdctl put k v
oracles
crash a
eventually exited -program=wrapper a killed
start a
eventually healthy a
reboot a
eventually healthy a
chaos -for=15s -faults=process,power -programs=wrapper
eventually on -stdout=^v$ a etcdctl get k --print-value-only
running -program=wrapper a
`)
	etcdsim(t, "run", "-v", "--seeds", "4", "--program", "wrapper="+wrapper, file).exits(exitPassed, `(crash|pause|shutdown) -program=wrapper a`)
}

func TestHuntFromAnOlderRelease(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	etcdsim(t, "hunt", "--from", "3.6.18", "--runs", "4", "--out", dir).exits(exitPassed, "between v3.6.18, "+etcdmod.Default, `fired: .*upgrade`)
	for from, want := range map[string]string{etcdmod.Default: "the etcd under test", "v3.4.23": "too old", "3.6": "three numbers"} {
		etcdsim(t, "hunt", "--from", from, "--out", dir).exits(exitBadInput, want)
	}
}
