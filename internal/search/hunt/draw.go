package hunt

import (
	"math"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/search/fuzz"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/traffic"
)

// The bounds of a setup.
const (
	minRate, maxRate     = 30, 150
	trickle              = 5
	minLength, maxLength = 3 * time.Second, 10 * time.Second
)

// Draw returns the setup of a seed. Each leaves much out, so that the rest meets more often.
func (all Setups) Draw(seed uint64) fuzz.Setup { return all.draw(newDice(seed)) }

func (all Setups) draw(d dice) Setup {
	s := Setup{
		etcd: all.Etcd,
		// One member is the cheapest by far.
		Members:    oneOf(d, []odds[int]{{1, 0.35}, {2, 0.05}, {3, 0.55}, {5, 0.05}}),
		TLS:        d.chance(0.05), // it is slow
		Discovery:  oneOf(d, []odds[Discovery]{{Addresses, 0.85}, {Names, 0.1}, {SRV, 0.05}}),
		Settings:   schedule.Settings(d.Uint64()),
		LateStart:  d.chance(0.04),
		Rate:       int(minRate*math.Pow(maxRate/minRate, d.Float64())/10+0.5) * 10,
		ClientHost: d.chance(0.4),
		Length:     (minLength + time.Duration(d.Int64N(int64(maxLength-minLength+time.Second)))).Truncate(time.Second),
	}
	oneOf(d, []odds[func(dice)]{{s.drawLoad, 0.52}, {s.drawUpkeep, 0.26}, {s.drawLife, 0.22}})(d)
	if slices.Contains(s.Faults, faults.KindDNS) && s.Discovery == Addresses {
		s.Discovery = oneOf(d, []odds[Discovery]{{Names, 0.5}, {SRV, 0.5}})
	}
	return s
}

// drawLoad makes a run about what clients see.
func (s *Setup) drawLoad(d dice) {
	s.Load = someOf(d, []odds[traffic.Kind]{
		{traffic.KV, 0.8}, {traffic.Watch, 0.6}, {traffic.Lease, 0.35},
		{traffic.Kubernetes, 0.2}, {traffic.Auth, 0.2}, {traffic.Lock, 0.12},
	})
	// A bug that some request shows at once would hide all that need a fault.
	s.Plain = d.chance(0.7)
	if !s.Plain && d.chance(0.15) {
		return
	}
	s.Faults = someOf(d, []odds[faults.Kind]{
		{faults.KindCode, 0.6}, {faults.KindMaintenance, 0.6},
		{faults.KindProcess, 0.4}, {faults.KindPower, 0.35}, {faults.KindNetwork, 0.3}, {faults.KindDisk, 0.2},
		{faults.KindMembership, 0.15}, {faults.KindRecovery, 0.03}, {faults.KindDNS, 0.04},
		{faults.KindLinks, 0.05}, {faults.KindResources, 0.1},
	})
}

// drawUpkeep makes a run in which one kind of fault meets the work that rewrites a member's files.
// Its load only has to fill those and read them back, so it is light.
func (s *Setup) drawUpkeep(d dice) {
	s.Load = someOf(d, []odds[traffic.Kind]{{traffic.KV, 0.5}, {traffic.Watch, 0.35}, {traffic.Auth, 0.25}, {traffic.Lease, 0.15}})
	s.Plain, s.Rate = true, minRate
	s.Faults = []faults.Kind{faults.KindMaintenance, oneOf(d, []odds[faults.Kind]{
		{faults.KindProcess, 0.45}, {faults.KindPower, 0.25}, {faults.KindDisk, 0.15}, {faults.KindMembership, 0.15},
	})}
}

// drawLife makes a run about the cluster's own life. Its steps are slow, and with little load time is cheap.
func (s *Setup) drawLife(d dice) {
	s.LateStart, s.Length = d.chance(0.35), 3*s.Length
	if d.chance(0.6) { // so that snapshots fall between the steps
		s.Load = someOf(d, []odds[traffic.Kind]{{traffic.KV, 0.7}, {traffic.Auth, 0.2}, {traffic.Lease, 0.1}})
		s.Plain, s.Rate = true, trickle
	}
	s.Faults = someOf(d, []odds[faults.Kind]{
		{faults.KindMembership, 0.8}, {faults.KindRecovery, 0.5}, {faults.KindDNS, 0.2}, {faults.KindResolver, 0.1},
		{faults.KindCode, 0.25}, {faults.KindMaintenance, 0.3},
		{faults.KindProcess, 0.35}, {faults.KindPower, 0.3}, {faults.KindNetwork, 0.25}, {faults.KindDisk, 0.1},
	})
}

// Mutate takes one part from a setup that the seed draws.
func (s Setup) Mutate(seed uint64) fuzz.Setup {
	d := newDice(seed)
	other := Setups{s.etcd}.draw(d)
	switch d.IntN(8) {
	case 0:
		s.Members = other.Members
	case 1, 2:
		s.Settings = other.Settings
	case 3, 4:
		s.Load, s.Plain = other.Load, other.Plain
	case 5:
		s.Rate, s.ClientHost = other.Rate, other.ClientHost
	case 6:
		s.Faults, s.Length = other.Faults, other.Length
	default:
		s.TLS, s.Discovery, s.LateStart = other.TLS, other.Discovery, other.LateStart
	}
	return s
}
