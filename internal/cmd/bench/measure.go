package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A cost is that of one process with all that it started and waited for.
type cost struct {
	wall, cpu time.Duration
	peakMB    float64 // of the largest process
	packets   float64
}

// A work is one thing to measure. round counts from 1, and serves as a seed.
type work struct {
	name    string
	command func(round int) *exec.Cmd
}

func once(cmd *exec.Cmd) cost {
	began := time.Now()
	out, err := cmd.CombinedOutput()
	c := cost{wall: time.Since(began)}
	if err != nil {
		log.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	c.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if c.peakMB = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / (1 << 10); runtime.GOOS == "darwin" {
		c.peakMB /= 1 << 10
	}
	for line := range strings.Lines(string(out)) {
		var result struct{ Packets float64 }
		if json.Unmarshal([]byte(line), &result) == nil {
			c.packets += result.Packets
		}
	}
	return c
}

// measure takes turns between the works, so that a change in the machine's speed
// meets them alike. It prints and returns the median cost of each.
func measure(rounds int, works ...work) []cost {
	samples := make([][]cost, len(works))
	for round := 1; round <= rounds; round++ {
		for i, w := range works {
			samples[i] = append(samples[i], once(w.command(round)))
		}
	}
	medians := make([]cost, len(works))
	for i, s := range samples {
		medians[i] = cost{
			wall: median(s, func(c cost) time.Duration { return c.wall }), cpu: median(s, func(c cost) time.Duration { return c.cpu }),
			peakMB: median(s, func(c cost) float64 { return c.peakMB }), packets: median(s, func(c cost) float64 { return c.packets }),
		}
		fmt.Printf("  %-48s %8.3f s wall %8.3f s CPU %6.0f MB\n", works[i].name, medians[i].wall.Seconds(), medians[i].cpu.Seconds(), medians[i].peakMB)
	}
	return medians
}

func median[T cmp.Ordered](samples []cost, field func(cost) T) T {
	values := make([]T, len(samples))
	for i, c := range samples {
		values[i] = field(c)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

func ratio(what string, a, b time.Duration) {
	fmt.Printf("  => %s: %.2f\n", what, a.Seconds()/b.Seconds())
}
