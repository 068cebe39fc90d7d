package engine

import (
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/points"
)

// A Trapper is an engine whose etcd was built with points.
type Trapper interface {
	// Points returns those of a [Spec.Version]. The caller must not change the table.
	Points(version string) points.Table
	// FindPoint is [points.Table.Find], and quick for a point's own name.
	FindPoint(version, name string) (points.Point, error)
	// Hits returns how often each point of the default etcd was reached so far, by all processes together.
	Hits() []int64
	// SetTrap arms a point. Until the trap springs, the run goes on exactly as it would without it.
	SetTrap(trap Trap) (remove func())
}

// A Trap catches the processes of one host at a point.
type Trap struct {
	Host     string
	Programs []string // nil for all
	Point    string   // its own name; a process whose etcd has no such point is never caught
	// Hit is the first hit that springs it, counted from 1, from now on, and for each process on its own.
	// Every later hit does so too, until the trap is removed.
	Hit int
	// Spring is called in the goroutine at the point, under the rules of Spec.Output.
	Spring func(p Process, program string) Hold
}

// A Hold keeps one goroutine at its point, while the rest of its process goes on. The zero value
// keeps it only for as long as the process is stopped.
type Hold struct {
	Yield   bool // let the goroutines go first that can run now
	For     time.Duration
	Release <-chan struct{} // ends it early
	// Then, if set, is called at the end, under the rules of Spec.Output.
	Then func()
}
