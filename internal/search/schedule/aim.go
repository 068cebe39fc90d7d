package schedule

import (
	"math"
	"slices"

	"github.com/etcdsim/etcdsim/internal/etcd/points"
)

// An Aim is the point of an intent. The zero value leaves it to an [Aimer].
type Aim struct {
	Point    string `json:",omitempty"`
	Hit      int    `json:",omitempty"`
	InClient bool   `json:",omitempty"`
}

const (
	// rareHits is how often each member may have passed a point that is taken for code of its start.
	rareHits = 4
	maxHit   = 300
)

// A class is a set of points that has a fixed share of all aims.
type class int

const (
	failpoints class = iota
	busy             // reached again and again
	rare
	unreached // such as those of snapshots, defragmentation and compaction, but mostly of errors
	classes
)

// An Aimer chooses places, not moments: among the points of a class, one that runs
// once is as likely as one that runs all the time. It knows nothing of what the code does.
type Aimer struct {
	table   points.Table
	hits    []int64
	members int64
	// pools holds the numbers of each class's points in ascending order, each as often as it is likely.
	pools [classes][]int
}

// NewAimer returns an aimer for a run whose members have together reached each point that often.
func NewAimer(table points.Table, hits []int64, members int) *Aimer {
	a := &Aimer{table: table, hits: hits, members: int64(max(members, 1))}
	for from, to := 0, 0; from < len(table); from = to {
		for to < len(table) && table[to].Package == table[from].Package {
			to++
		}
		// A package that has not run, such as a proxy's, is unlikely to begin.
		if slices.Max(hits[from:to]) > 0 {
			a.addPackage(from, to)
		}
	}
	return a
}

func (a *Aimer) addPackage(from, to int) {
	for i := from; i < to; i++ {
		c, weight := busy, 1
		switch {
		case a.table[i].Kind == points.Gofail:
			c = failpoints
		case a.hits[i] == 0:
			c = unreached
		case a.hits[i] <= rareHits*a.members:
			c = rare
		}
		// Only at a lock, a channel or the disk does it matter much who comes first.
		if a.table[i].Kind == points.Sync {
			weight = 6
		}
		for range weight {
			a.pools[c] = append(a.pools[c], i)
		}
	}
}

// Aim returns the intent's own aim if this etcd has that point, and else draws one.
func (a *Aimer) Aim(intent Intent) Aim {
	if name := intent.Aim.Point; name != "" && slices.ContainsFunc(a.table, func(p points.Point) bool { return p.Name == name }) {
		return intent.Aim
	}
	d := newDice(uint64(intent.Variant), uint64(intent.Who))
	kills := intent.Act == CrashAt || intent.Act == PowerLossAt
	for range 100 {
		c := oneOf(d, failpoints, busy, busy, busy, busy, rare, rare, unreached, unreached, unreached)
		if kills && d.chance(0.25) {
			c = failpoints // most of them mark a step towards the disk
		}
		pool := a.near(a.pools[c], intent.Focus)
		if len(pool) == 0 {
			continue
		}
		i := oneOf(d, pool...)
		if p := a.table[i]; !kills || !p.InClient() {
			return Aim{Point: p.Name, Hit: a.hit(d, i), InClient: p.InClient()}
		}
	}
	// Nothing has run yet.
	p := oneOf(d, a.table...)
	return Aim{Point: p.Name, Hit: 1, InClient: p.InClient()}
}

// near returns the part of a pool that lies in the file that focus picks, or else the whole.
func (a *Aimer) near(pool []int, focus uint32) []int {
	if focus == 0 || len(a.pools[busy]) == 0 {
		return pool
	}
	// A share of the pool, so that one focus stays in about the same place as the pool grows.
	center := a.pools[busy][uint64(focus)*uint64(len(a.pools[busy]))>>32]
	inFile := func(i int) bool {
		return a.table[i].File == a.table[center].File && a.table[i].Package == a.table[center].Package
	}
	from, _ := slices.BinarySearch(pool, center)
	to := from
	for from > 0 && inFile(pool[from-1]) {
		from--
	}
	for to < len(pool) && inFile(pool[to]) {
		to++
	}
	if from == to {
		return pool
	}
	return pool[from:to]
}

// hit makes every order of magnitude equally likely, up to what a member has done so far.
func (a *Aimer) hit(d dice, point int) int {
	most := min(max(a.hits[point]/a.members, 2), maxHit)
	return int(math.Pow(float64(most+1), d.Float64()))
}
