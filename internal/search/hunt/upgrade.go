package hunt

import (
	"encoding/json"
	"slices"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/search/fuzz"
)

// slowness is how much longer an upgrade's chaos lasts: a cluster takes seconds to change its version.
const slowness = 2

// Upgrades makes setups whose members move along a route, of at least two stops.
type Upgrades struct{ Route []Stop }

// An upgrade is a setup with the kind versions.
type upgrade struct {
	Setup
	// Skipped is how many stops of the route lie before the one at which the cluster is founded.
	Skipped int `json:"skipped,omitempty"`

	route []Stop
}

// Draw founds most clusters at the route's first stop. The others have more time for the later ones.
func (all Upgrades) Draw(seed uint64) fuzz.Setup {
	d := newDice(seed)
	u := upgrade{Setup: Setups{}.draw(d), route: all.Route}
	if d.chance(0.4) {
		u.Skipped = 1 + d.IntN(len(all.Route)-1)
	}
	return u
}

// Decode reads a setup of a corpus, which may have been made for another route, or for none.
func (all Upgrades) Decode(data []byte) (fuzz.Setup, error) {
	if _, err := (Setups{}).Decode(data); err != nil {
		return nil, err
	}
	u := upgrade{route: all.Route}
	err := json.Unmarshal(data, &u)
	u.Skipped = min(max(u.Skipped, 0), len(all.Route)-1)
	return u, err
}

// Text returns the scenario.
func (u upgrade) Text() string {
	s, first := u.Setup, u.route[u.Skipped]
	s.etcd, s.foundedOn = first.Version, first.Name
	s.Faults, s.Length = append(slices.Clone(s.Faults), faults.KindVersions), slowness*s.Length
	for _, stop := range u.route {
		s.releases = append(s.releases, stop.Name)
	}
	return s.Text()
}

func (u upgrade) with(s fuzz.Setup) upgrade {
	u.Setup = s.(Setup)
	return u
}

// Mutate keeps the release that the cluster is founded on.
func (u upgrade) Mutate(seed uint64) fuzz.Setup { return u.with(u.Setup.Mutate(seed)) }

// Simpler also has the cluster founded further along the route.
func (u upgrade) Simpler() (list []fuzz.Setup) {
	for _, s := range u.Setup.Simpler() {
		// A shorter setup would have another chaos, and so lose its plan.
		if other := u.with(s); other.Length == u.Length {
			list = append(list, other)
		}
	}
	if u.Skipped++; u.Skipped < len(u.route) {
		list = append(list, u)
	}
	return list
}
