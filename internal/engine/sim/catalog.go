package sim

import (
	"cmp"
	"slices"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
	"github.com/etcdsim/etcdsim/internal/etcd/points"
)

// A catalog is the points of one build of etcd.
type catalog struct {
	table   points.Table
	numbers map[string]int // by name; nil until one is looked for
	firsts  map[string]int // the number of each package's first
}

func sortPackages(packages []*sched.Points) []*sched.Points {
	return slices.SortedFunc(slices.Values(packages), func(a, b *sched.Points) int { return cmp.Compare(a.Package, b.Package) })
}

func newCatalog(packages []*sched.Points) *catalog {
	c := &catalog{table: make(points.Table, 0, 1<<14), firsts: map[string]int{}}
	for _, pkg := range packages {
		c.firsts[pkg.Package] = len(c.table)
		c.table = c.table.Add(pkg.Package, pkg.Table)
	}
	c.table.SetNames()
	return c
}

func (c *catalog) number(name string) (number int, ok bool) {
	if c.numbers == nil {
		c.numbers = make(map[string]int, len(c.table))
		for i, p := range c.table {
			c.numbers[p.Name] = i
		}
	}
	number, ok = c.numbers[name]
	return number, ok
}

// place returns a point's package, and its index there.
func (c *catalog) place(name string) (pkg string, index int, ok bool) {
	number, ok := c.number(name)
	pkg = c.table[number].Package
	return pkg, number - c.firsts[pkg], ok
}

// catalogOf makes each when it is first needed. Nothing in a run notices that.
func (e *Engine) catalogOf(build engine.Build) (c *catalog) {
	if build.Own {
		build.Path = ""
	}
	e.outside(func() {
		if c = e.points.catalogs[build.Path]; c != nil {
			return
		}
		packages := e.points.packages
		if !build.Own {
			packages = e.listPoints(build)
		}
		c = newCatalog(packages)
		e.points.catalogs[build.Path] = c
	})
	return c
}

// listPoints asks the binary of another release.
func (e *Engine) listPoints(build engine.Build) (packages []*sched.Points) {
	lister, err := startOSProcess(build.Path, lockstep.ListerName)
	if err != nil {
		e.endWorld(err)
	}
	turn, err := lister.Take()
	if err != nil {
		lister.lost("etcd " + build.Release)
	}
	lister.end()
	for m := range turn.Messages() {
		packages = append(packages, &sched.Points{Package: m.Words[0], Table: m.Words[1]})
	}
	return sortPackages(packages)
}

func (e *Engine) catalogFor(version string) *catalog {
	if e.isLinked(version) {
		return e.catalogOf(engine.Build{Own: true})
	}
	return e.catalogOf(e.build(version))
}

// Points returns the points of a version of etcd.
func (e *Engine) Points(version string) points.Table { return e.catalogFor(version).table }

// FindPoint returns the point of a version of etcd that a user's name stands for.
func (e *Engine) FindPoint(version, name string) (_ points.Point, err error) {
	c := e.catalogFor(version)
	number, ok := c.number(name)
	if !ok {
		number, err = c.table.Find(name)
	}
	return c.table[number], err
}

// counters are what guests have counted.
type counters struct {
	hits     map[string][]int64 // of the linked etcd's points, by package
	profiles []string
}

func (c *counters) addHits(pkg string, hits []int64) {
	if c.hits == nil {
		c.hits = map[string][]int64{}
	}
	for i, n := range c.hits[pkg] {
		hits[i] += n
	}
	c.hits[pkg] = hits
}

// Hits returns how often each point of the linked etcd was reached, in the world and in guests.
func (e *Engine) Hits() (hits []int64) {
	var live counters
	for _, r := range e.remotes() {
		r.observe(&live)
	}
	for _, pkg := range e.points.packages {
		first := len(hits)
		for _, n := range pkg.Hits {
			hits = append(hits, n&^lockstep.Armed)
		}
		for _, guests := range []counters{e.ofGuests, live} {
			for i, n := range guests.hits[pkg.Package] {
				hits[first+i] += n
			}
		}
	}
	return hits
}
