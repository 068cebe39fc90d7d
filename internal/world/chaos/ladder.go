package chaos

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A ladder is the releases that members move between, oldest first. A member moves by one at a time.
type ladder []supervise.Release

// newLadder orders the releases. It refuses those that no upgrade leads through.
func newLadder(releases []supervise.Release) (ladder, error) {
	var l ladder
	for _, r := range releases {
		if !r.Version.IsRelease() {
			return nil, outcome.Badf("chaos cannot tell which release %s is; name one such as v3.6.18", r.Name)
		}
		// Of two names for one release, one may be a checkout.
		isSame := func(other supervise.Release) bool {
			return other.Name == r.Name || isNumber(other) && isNumber(r) && other.Version.Compare(r.Version) == 0
		}
		if !slices.ContainsFunc(l, isSame) {
			l = append(l, r)
		}
	}
	slices.SortStableFunc(l, func(a, b supervise.Release) int {
		order := a.Version.Compare(b.Version)
		switch {
		case order == 0 && a.Name == engine.DefaultVersion: // a checkout is ahead of the release that it was made from
			return 1
		case order == 0 && b.Name == engine.DefaultVersion:
			return -1
		}
		return order
	})
	if len(l) < 2 {
		return nil, outcome.Badf("chaos with the kind versions needs two releases, and has only %s; name another with -versions, or on an earlier \"version\" line", l)
	}
	for i := range len(l) - 1 {
		if next := l.line(i) + 1; l.line(i+1) > next {
			return nil, outcome.Badf("etcd cannot go from %s straight to %s; name a release of 3.%d too, as in -versions=%s,v3.%d.N,%s",
				l[i].Version, l[i+1].Version, next, l[i].Name, next, l[i+1].Name)
		}
	}
	return l, nil
}

func isNumber(r supervise.Release) bool { return etcdconf.Version(strings.ToLower(r.Name)).IsRelease() }

func (l ladder) String() string {
	versions := make([]string, len(l))
	for i, r := range l {
		versions[i] = string(r.Version)
	}
	return strings.Join(versions, ", ")
}

// line returns the minor version of a rung.
func (l ladder) line(rung int) int { return lineOf(l[rung].Version) }

func lineOf(v etcdconf.Version) int {
	minor, _ := v.Minor()
	return minor
}

// rungOf returns the place of a release that the ladder was made from.
func (l ladder) rungOf(r supervise.Release) int {
	if at := slices.Index(l, r); at >= 0 {
		return at
	}
	return slices.IndexFunc(l, func(other supervise.Release) bool { return other.Version.Compare(r.Version) == 0 })
}

// warnings name the upgrades that etcd's guides advise against.
func (l ladder) warnings() (list []string) {
	for i := range len(l) - 1 {
		if oldest := etcdconf.OldestToUpgrade(l.line(i)); l.line(i+1) > l.line(i) && l[i].Version.Compare(oldest) < 0 {
			list = append(list, fmt.Sprintf("chaos upgrades from %s to %s, although etcd asks for %s or later first", l[i].Version, l[i+1].Version, oldest))
		}
	}
	return list
}
