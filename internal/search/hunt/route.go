package hunt

import (
	"fmt"
	"slices"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
)

// A Stop is one etcd on the way of an upgrade.
type Stop struct {
	Name    string // as "version" takes it
	Version etcdconf.Version
}

// Route returns the way from one release to the run's own etcd, with the releases between them
// that etcd's guides ask for. It leads down if from is the newer.
func Route(from, own etcdconf.Version) ([]Stop, error) {
	low, high := Stop{string(from), from}, Stop{engine.DefaultVersion, own}
	leadsDown := from.Compare(own) > 0
	if leadsDown {
		low, high = high, low
	}
	first, _ := low.Version.Minor()
	last, _ := high.Version.Minor()
	route := []Stop{low}
	for line := first; line < last; line++ {
		if line == first && low.Version.Compare(etcdconf.OldestToUpgrade(line)) >= 0 {
			continue
		}
		release, known := etcdmod.Newest()[line]
		if !known {
			return nil, fmt.Errorf("no release of 3.%d is known for the way from %s to %s; hunt one line at a time", line, from, own)
		}
		route = append(route, Stop{release, etcdconf.Version(release)})
	}
	if route = append(route, high); leadsDown {
		slices.Reverse(route)
	}
	return route, nil
}
