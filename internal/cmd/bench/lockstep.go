package main

import (
	"log"
	"os/exec"
	"runtime"
)

// upgrade compares the engines on a scenario with three releases.
func (b bench) upgrade() {
	const file = "scenarios/upgrades/rolling-upgrade.txtar"
	sim, actual := b.run("simulated", file), b.run("real", "--engine", "real", file)
	once(sim.command(1)) // these build the releases
	once(actual.command(1))
	c := measure(3, sim, actual)
	ratio("real to simulated, wall", c[1].wall, c[0].wall)
}

// lockstep compares chaos with members inside the world and in lockstep, first alone and then
// beside a loop on each core.
func (b bench) lockstep() {
	const file = "scenarios/fuzz/everything.txtar"
	compare := func(when string) {
		c := measure(9, b.run("inside the world"+when, file), b.run("in lockstep"+when, "--lockstep", file))
		ratio("lockstep to inside, wall", c[1].wall, c[0].wall)
		ratio("lockstep to inside, CPU", c[1].cpu, c[0].cpu)
	}
	compare("")
	for range runtime.NumCPU() {
		loop := exec.Command("sh", "-c", `while kill -0 $PPID 2>/dev/null; do :; done`)
		if err := loop.Start(); err != nil {
			log.Fatal(err)
		}
		defer loop.Process.Kill() //nolint:errcheck // it ends with this process anyway
	}
	compare(", every core busy")
}
