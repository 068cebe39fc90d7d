package pods

import (
	"fmt"
	"slices"

	"github.com/etcdsim/etcdsim/internal/language/kube"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A slot is a pod's name, with all that outlives the pods of that name. It is its host's [supervise.Keeper].
type slot struct {
	k     *Kubernetes
	host  *supervise.Host
	owner *set // nil for a lone pod
	disk  *disk

	// Only the kubelet of the slot's pod uses these.
	used    bool   // a pod has had the host's address
	version string // the last that an image gave the host

	// Guarded by Kubernetes.mu.
	lone     *kube.Pod
	pod      *pod // nil if none exists
	held     bool // the scenario has stopped the member, or cut the power
	boots    int  // how often the power went
	requests int  // counts the scenario's requests to start and to stop
}

// create needs Kubernetes.mu held.
func (s *slot) create(spec *kube.Pod, r revision) {
	s.pod = &pod{k: s.k, slot: s, spec: spec, revision: r, why: "is being made"}
	go s.pod.live()
}

func (s *slot) isAvailable() bool { return s.pod != nil && s.pod.available && !s.pod.deleted }

// trouble completes "the pod ..." unless it is ready. It needs Kubernetes.mu held.
func (s *slot) trouble() string {
	switch p := s.pod; {
	case p == nil && slices.Index(s.owner.slots, s) >= s.owner.size:
		return "does not exist, as its set has fewer replicas"
	case p == nil:
		first := s.owner.slots[slices.IndexFunc(s.owner.slots, func(other *slot) bool { return !other.isAvailable() })]
		return fmt.Sprintf("does not exist: under OrderedReady it waits until %s is ready", first.host.Name)
	case p.deleted:
		return "is terminating"
	case s.held:
		return "was stopped by the scenario"
	case p.ready:
		return ""
	case p.restarts > 0:
		return fmt.Sprintf("%s (restarts: %d)", p.why, p.restarts)
	default:
		return p.why
	}
}

// Hold implements [supervise.Keeper].
func (s *slot) Hold(powerLost bool) {
	s.k.note(func() {
		s.held = true
		s.requests++
		if powerLost {
			s.boots++
		}
	})
}

// Release implements [supervise.Keeper]. It returns once the kubelet has tried to start a container.
func (s *slot) Release() {
	var p *pod
	var request int
	s.k.note(func() {
		if p = s.pod; s.held || p == nil || !p.busy {
			s.held = false
			s.requests++
		}
		request = s.requests
	})
	s.k.await(forever, func() bool { return p == nil || p.deleted || p.answered >= request || s.requests > request })
}
