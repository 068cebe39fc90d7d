// Command bench measures etcdsim side by side with real etcd and with its last release. "make bench" runs it.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/build/etcdbin"
	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
)

type bench struct {
	etcdsim, release, scratch string
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.etcdsim, "etcdsim", "bin/etcdsim", "the command to measure")
	flag.StringVar(&b.release, "release", "0409728", "the `commit` to compare with")
	only := flag.String("only", "", "run the parts that match this `pattern`")
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	if b.scratch, err = os.MkdirTemp("", "bench-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(b.scratch)
	once(exec.Command(b.etcdsim, "build"))
	for _, part := range []struct {
		name string
		run  func()
	}{
		{"reports", b.reports}, {"start-up", b.startUp}, {"time", b.time},
		{"restarts", b.restarts}, {"members", b.members}, {"fuzz", b.fuzz}, {"upgrade", b.upgrade}, {"lockstep", b.lockstep},
		{"handshakes", b.handshakes}, {"everything", b.everything}, {"shrinking", b.shrinking}, {"first-run", b.firstRun},
	} {
		if pattern.MatchString(part.name) {
			fmt.Println(part.name)
			part.run()
		}
	}
}

func (b bench) file(name, scenario string) string {
	path := filepath.Join(b.scratch, strings.ReplaceAll(name, " ", "-")+".txtar")
	if err := os.WriteFile(path, []byte(scenario), 0o666); err != nil {
		log.Fatal(err)
	}
	return path
}

func (b bench) run(name string, args ...string) work {
	return work{name, func(seed int) *exec.Cmd {
		return exec.Command(b.etcdsim, append([]string{"run", "--json", "--jobs", "1", "--seed", strconv.Itoa(seed)}, args...)...)
	}}
}

func (b bench) scenario(name, text string) work { return b.run(name, b.file(name, text)) }

func (b bench) reports() {
	files, _ := filepath.Glob("scenarios/five-reports/*.txtar") // the pattern is well formed
	var each []work
	for _, file := range files {
		each = append(each, b.run(filepath.Base(file), file))
	}
	measure(5, each...)
	once(b.run("", "--engine", "real", b.file("warm", "host n1 10.0.0.1\n! running n1\n")).command(1))
	sim := measure(5, b.run("all five, simulated", files...))[0]
	actual := measure(1, b.run("all five, real", append([]string{"--engine", "real"}, files...)...))[0]
	ratio("real to simulated, wall", actual.wall, sim.wall)
}

func (b bench) startUp() {
	binaries, err := etcdbin.Resolve(context.Background(), etcdmod.Default, func(text string) { log.Print(text) })
	if err != nil {
		log.Fatal(err)
	}
	c := measure(21, b.scenario("one member", "cluster n1\nstart n1\neventually healthy n1\n"),
		work{"etcd --version", func(int) *exec.Cmd { return exec.Command(binaries.Etcd, "--version") }})
	ratio("one member to etcd --version, wall", c[0].wall, c[1].wall)
}

func (b bench) time() {
	c := measure(7, b.scenario("6 idle minutes", idle(3, "6m")), b.scenario("hour", idle(3, "1h")))
	ratio("simulated time to wall time", time.Hour, c[1].wall)
	ratio("ten times the time, CPU", c[1].cpu, c[0].cpu)
}

func (b bench) restarts() {
	c := measure(1, b.scenario("50 restarts", restarts(50)), b.scenario("500 restarts", restarts(500)))
	ratio("ten times the restarts, CPU", c[1].cpu, c[0].cpu)
}

// members takes the difference of a short and a long run, which leaves out start-up.
func (b bench) members() {
	var perPacket []time.Duration
	for _, size := range []struct {
		members int
		long    string
	}{{3, "10m"}, {9, "3m"}, {27, "40s"}} {
		name := fmt.Sprint(size.members, " members")
		c := measure(3, b.scenario(name+", 10s", idle(size.members, "10s")), b.scenario(name+", "+size.long, idle(size.members, size.long)))
		perPacket = append(perPacket, (c[1].cpu-c[0].cpu)/time.Duration(c[1].packets-c[0].packets))
		fmt.Printf("  => a packet costs %v of CPU\n", perPacket[len(perPacket)-1])
	}
	ratio("dearest packet to cheapest", slices.Max(perPacket), slices.Min(perPacket))
}

func (b bench) fuzz() {
	const runs = 100
	campaign := func(jobs string) work {
		return work{fmt.Sprint(runs, " runs, --jobs ", jobs), func(int) *exec.Cmd {
			return exec.Command(b.etcdsim, "fuzz", "--runs", strconv.Itoa(runs), "--jobs", jobs, "--out", b.scratch, "scenarios/fuzz/any-start-order.txtar")
		}}
	}
	c := measure(5, campaign("1"), campaign("2"))
	ratio("two jobs to one, speed", c[0].wall, c[1].wall)
}
