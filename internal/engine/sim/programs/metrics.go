//go:build etcdsim_world

package programs

import (
	"errors"
	"expvar"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"github.com/etcdsim/etcdsim/internal/engine/sim"
	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
)

func init() {
	prometheus.DefaultGatherer = ownMetrics{prometheus.DefaultGatherer}
	if lockstep.IsGuest() {
		return
	}
	prometheus.DefaultRegisterer = sharedRegistry{prometheus.DefaultRegisterer}
	expvar.Publish("etcdsim", expvar.Func(func() any {
		if err := sim.ReadingSharedState(); err != nil {
			return err.Error()
		}
		return "all programs that are functions share these variables"
	}))
}

// ownMetrics gives no member the metrics of another, and leaves out those that would not replay.
type ownMetrics struct{ prometheus.Gatherer }

func (m ownMetrics) Gather() ([]*dto.MetricFamily, error) {
	if err := sim.ReadingSharedState(); err != nil {
		return nil, err
	}
	families, err := m.Gatherer.Gather()
	return slices.DeleteFunc(families, func(f *dto.MetricFamily) bool {
		return slices.ContainsFunc([]string{"go_memstats_", "go_gc_", "go_sched_", "go_threads"},
			func(prefix string) bool { return strings.HasPrefix(f.GetName(), prefix) })
	}), err
}

// A sharedRegistry serves all processes inside the world. One that registers a metric
// of its own must not panic because another has done so before.
type sharedRegistry struct{ prometheus.Registerer }

func (r sharedRegistry) MustRegister(collectors ...prometheus.Collector) {
	for _, c := range collectors {
		if err := r.Register(c); err != nil && !errors.As(err, &prometheus.AlreadyRegisteredError{}) {
			panic(err)
		}
	}
}
