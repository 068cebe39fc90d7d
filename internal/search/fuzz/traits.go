package fuzz

import (
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/internal/etcd/points"
	"github.com/etcdsim/etcdsim/reports"
)

// These bound a campaign's memory, however long it runs.
const (
	maxLandmarks = 200
	maxOrderings = 1 << 19
	featureBits  = 1 << 22
)

// traits are what tells a run from others.
type traits struct {
	// A feature is a place in etcd's source that logged, alone and with the last
	// thing that happened to its host; or two milestones in a row.
	features  []uint32
	ordering  uint64          // of all milestones
	landmarks []time.Duration // when a host first reached a feature
	counts    points.Counts
}

// hash is FNV-1a, which unlike maphash is the same in every process.
func hash(h uint64, texts ...string) uint64 {
	for _, text := range texts {
		for i := range len(text) {
			h = (h ^ uint64(text[i])) * 0x100000001b3
		}
		h = (h ^ 0xff) * 0x100000001b3
	}
	return h
}

func traitsOf(events []reports.Event) traits {
	var t traits
	var previous uint64
	seen, lately := map[uint64]bool{}, map[string]string{}
	note := func(e *reports.Event, feature uint64) {
		if onHost := hash(feature, e.Host); !seen[onHost] {
			seen[onHost], t.features = true, append(t.features, uint32(feature>>32)%featureBits)
			t.landmarks = append(t.landmarks, e.At)
		}
	}
	for i := range events {
		e := &events[i]
		what := milestone(e)
		if e.Kind == reports.KindLog {
			if place := placeOf(e.Text); place != "" {
				note(e, hash(1, place))
				note(e, hash(2, place, lately[e.Host]))
			}
		}
		if what == "" {
			continue
		}
		lately[e.Host] = what
		if e.Fault != nil {
			for _, host := range e.Fault.Hosts {
				lately[host] = what
			}
		}
		now := hash(3, what, e.Host)
		note(e, hash(previous, what, e.Host))
		previous, t.ordering = now, hash(t.ordering, what, e.Host)
	}
	t.landmarks = slices.Compact(t.landmarks)
	for len(t.landmarks) > maxLandmarks {
		for i := range len(t.landmarks) / 2 {
			t.landmarks[i] = t.landmarks[2*i]
		}
		t.landmarks = t.landmarks[:len(t.landmarks)/2]
	}
	return t
}

// milestone names an event whose order among the others matters, or returns "".
func milestone(e *reports.Event) string {
	switch e.Kind {
	case reports.KindStart:
		if e.Start.HasData {
			return "restart " + e.Program
		}
		return "start " + e.Program
	case reports.KindExit, reports.KindPowerOff, reports.KindPause, reports.KindResume, reports.KindRecord, reports.KindUnrecord:
		return string(e.Kind) + e.Program
	case reports.KindFault, reports.KindHeal:
		return string(e.Kind) + e.Fault.Area
	case reports.KindLog:
		if _, elected := etcdlog.ElectionIn(e.Text); elected {
			return "leads"
		}
	}
	return ""
}

// placeOf returns the caller of a line of zap's, or else its first words without digits.
func placeOf(line string) string {
	if place, ok := etcdlog.Caller(line); ok {
		return place
	}
	return strings.Map(func(r rune) rune {
		if r >= 'g' && r <= 'z' { // no part of a number or an ID
			return r
		}
		return -1
	}, line[:min(len(line), 60)])
}
