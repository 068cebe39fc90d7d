package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// refusing is six members whose certificates do not allow them to be clients, for nine seconds.
const refusing = `cluster -tls n1 n2 n3 n4 n5 n6
cert -usage=server n1 n2 n3 n4 n5 n6
start n1 n2 n3 n4 n5 n6
sleep 9s
! healthy n1
`

// released returns the command of the commit to compare with, and its source. It builds it once.
func (b bench) released() (command, source string) {
	source = filepath.Join("bin", "release-"+b.release)
	command = filepath.Join(source, "bin", "etcdsim")
	if _, err := os.Stat(command); err != nil {
		archive := filepath.Join(b.scratch, "release.tar")
		once(exec.Command("git", "archive", "--prefix", source+"/", "-o", archive, b.release))
		once(exec.Command("tar", "-xf", archive))
		once(exec.Command("go", "build", "-C", source, "-o", "bin/etcdsim", "./cmd/etcdsim"))
	}
	return command, source
}

// both measures the same work for the release and for this etcdsim, in that order.
func (b bench) both(rounds int, of func(bench) work) (before, now cost) {
	old := b
	old.etcdsim, _ = b.released()
	released := of(old)
	released.name += ", " + b.release
	c := measure(rounds, released, of(b))
	return c[0], c[1]
}

// build makes sure that both have their world for an etcd, or for their default if it is empty.
func (b bench) build(etcd string) {
	old, _ := b.released()
	for _, command := range []string{old, b.etcdsim} {
		once(exec.Command(command, "build", "--etcd="+etcd))
	}
}

func (b bench) handshakes() {
	b.build("")
	before, now := b.both(5, func(b bench) work { return b.scenario("refused certificates", refusing) })
	ratio("release to now, CPU", before.cpu, now.cpu)
}

func (b bench) everything() {
	b.build("")
	_, source := b.released()
	// A seed gives each version another run, so each measurement is of many.
	file := filepath.Join(source, "scenarios/fuzz/everything.txtar")
	before, now := b.both(3, func(b bench) work { return b.run("everything, 20 seeds", "--seeds", "20", file) })
	ratio("release to now, CPU", before.cpu, now.cpu)
}

// shrinking takes the first seeds that end in a panic for both. For each, it measures a
// campaign of that one run, which then shrinks its finding.
func (b bench) shrinking() {
	const etcd, findings = "v3.6.3", 3
	b.build(etcd)
	old, source := b.released()
	file := filepath.Join(source, "scenarios/fuzz/membership.txtar")
	campaign := func(seed int) func(bench) work {
		return func(b bench) work {
			return work{fmt.Sprint("find and shrink, seed ", seed), func(int) *exec.Cmd {
				return exec.Command("sh", "-c", `"$0" "$@"; [ $? = 1 ]`, b.etcdsim, // 1 is for a finding
					"fuzz", "--etcd", etcd, "--jobs", "1", "--runs", "1", "--seed", strconv.Itoa(seed), "--out", b.scratch, file)
			}}
		}
	}
	panics := func(command string, seed int) bool {
		out, _ := exec.Command(command, "run", "--etcd", etcd, "--seed", strconv.Itoa(seed), file).Output() // a failure is what is wanted
		return bytes.Contains(out, []byte("panicked: panic: "))
	}
	for seed, found := 1, 0; found < findings; seed++ {
		if seed > 200 {
			log.Fatalf("only %d seeds end in a panic", found)
		}
		if !panics(old, seed) || !panics(b.etcdsim, seed) {
			continue
		}
		found++
		before, now := b.both(3, campaign(seed))
		ratio("release to now, CPU", before.cpu, now.cpu)
	}
}

// firstRun is the README's first command with nothing compiled. The modules are downloaded already.
func (b bench) firstRun() {
	b.build("")
	_, source := b.released()
	cold := func(name, dir string) work {
		return work{name, func(round int) *exec.Cmd {
			caches := filepath.Join(b.scratch, fmt.Sprint(name, round))
			cmd := exec.Command("go", "run", "./cmd/etcdsim", "run", "scenarios/five-reports/single-node-from-environment.txtar")
			cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOFLAGS=", "GOCACHE="+caches+"-go", "ETCDSIM_CACHE="+caches)
			return cmd
		}}
	}
	c := measure(1, cold(b.release, source), cold("now", "."))
	ratio("now to release, CPU", c[1].cpu, c[0].cpu)
}
