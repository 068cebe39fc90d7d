package hunt

import (
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/search/fuzz"
	"github.com/etcdsim/etcdsim/internal/world/traffic"
)

// Simpler returns the setups that lack one thing each, first those that save lines. It leaves
// chaos as it is, since the shrinker has its plan.
func (s Setup) Simpler() (list []fuzz.Setup) {
	texts := []string{s.Text()}
	add := func(change func(*Setup)) {
		other := s
		change(&other)
		if text := other.Text(); !slices.Contains(texts, text) {
			texts, list = append(texts, text), append(list, other)
		}
	}
	add(func(s *Setup) { s.Load = nil })
	add(func(s *Setup) { s.Members = 1 })
	add(func(s *Setup) { s.Settings = nil })
	add(func(s *Setup) { s.Plain = true })
	add(func(s *Setup) { s.ClientHost = false })
	add(func(s *Setup) { s.Members = min(s.Members, 3) })
	add(func(s *Setup) { s.LateStart = false })
	add(func(s *Setup) { s.TLS = false })
	add(func(s *Setup) { s.Discovery = Addresses })
	for i := range slices.Backward(s.Load) {
		add(func(s *Setup) { s.Load = slices.Delete(slices.Clone(s.Load), i, i+1) })
	}
	for i := range s.Settings {
		add(func(s *Setup) { s.Settings = slices.Delete(slices.Clone(s.Settings), i, i+1) })
	}
	add(func(s *Setup) { s.Rate = min(s.Rate, traffic.DefaultRate) })
	add(func(s *Setup) { s.Rate = min(s.Rate, minRate) })
	if len(s.Faults) == 0 {
		add(func(s *Setup) { s.Length = max(time.Second, (s.Length / 2).Truncate(time.Second)) })
	}
	return list
}
