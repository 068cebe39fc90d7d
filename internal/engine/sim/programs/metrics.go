//go:build etcdsim_world

package programs

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
)

// A sharedRegistry serves all processes. One that registers a metric of its own,
// as etcd's gRPC proxy does, must not panic because another has done so before.
type sharedRegistry struct{ prometheus.Registerer }

func init() { prometheus.DefaultRegisterer = sharedRegistry{prometheus.DefaultRegisterer} }

func (r sharedRegistry) MustRegister(collectors ...prometheus.Collector) {
	for _, c := range collectors {
		if err := r.Register(c); err != nil && !errors.As(err, &prometheus.AlreadyRegisteredError{}) {
			panic(err)
		}
	}
}
