//go:build etcdsim_world

package lockstep

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// A trap counts its hits in the guest, so that it costs no turn until it springs.
type trap struct {
	id    int64
	pkg   string
	index int64
	count *int64 // nil until the package is initialised
	left  int64  // hits until it springs
}

func (g *guest) arm(m Message) {
	t := &trap{id: m.ID, pkg: m.Words[0], index: m.Ints[0], left: m.Ints[1]}
	g.traps = append(slices.Clip(g.traps), t) // a goroutine may be ranging over the old ones
	t.place()
}

// placeTraps arms the points that have a trap, or all for a slow processor.
func (g *guest) placeTraps() {
	for _, pkg := range runtime.SimAllPoints {
		ArmAll(pkg.Hits, func(*int64) bool { return g.processor.IsSlow() })
	}
	for _, t := range g.traps {
		t.place()
	}
}

func (t *trap) place() {
	for _, pkg := range runtime.SimAllPoints {
		if pkg.Package == t.pkg {
			t.count = &pkg.Hits[t.index]
			*t.count |= Armed
		}
	}
}

func (g *guest) disarm(id int64) {
	at := slices.IndexFunc(g.traps, func(t *trap) bool { return t.id == id })
	if at < 0 {
		return
	}
	count := g.traps[at].count
	g.traps[at].count = nil
	g.traps = slices.Concat(g.traps[:at], g.traps[at+1:])
	if count != nil && !g.processor.IsSlow() && !slices.ContainsFunc(g.traps, func(t *trap) bool { return t.count == count }) {
		*count &^= Armed
	}
}

func (g *guest) atPoint(count *int64) {
	if g.processor.Charge() {
		g.processor.Pay()
	}
	for _, t := range g.traps {
		if t.count != count {
			continue
		}
		if t.left--; t.left <= 0 {
			g.call(Message{Op: Spring, Handle: t.id})
		}
	}
}

func (g *guest) queueCounters() {
	for _, pkg := range runtime.SimAllPoints {
		var counts []byte
		for _, n := range pkg.Hits {
			counts = binary.AppendVarint(counts, n&^Armed)
		}
		g.link.Queue(Message{Op: Hits, Words: []string{pkg.Package}, Data: counts})
	}
	g.link.Queue(Message{Op: Cover, Words: []string{Profile()}})
}

// ListPoints answers the world that has started this OS process as [ListerName].
func ListPoints() error {
	link := Link{Out: OutFD}
	for _, pkg := range runtime.SimAllPoints {
		link.Queue(Message{Op: Table, Words: []string{pkg.Package, pkg.Table}})
	}
	return link.Give(Turn{Kind: Observe})
}

// Profile returns this OS process's coverage, as the lines of a profile for "go tool cover".
func Profile() string {
	var text strings.Builder
	for _, file := range runtime.SimAllCover {
		for i, count := range file.Count {
			pos := file.Pos[3*i:]
			fmt.Fprintf(&text, "%s:%d.%d,%d.%d %d %d\n", file.File, pos[0], uint16(pos[2]), pos[1], pos[2]>>16, file.NumStmt[i], count)
		}
	}
	return text.String()
}
