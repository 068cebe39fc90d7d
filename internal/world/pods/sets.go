package pods

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/language/kube"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A set is a StatefulSet or a Deployment.
type set struct {
	wanted  revision
	settled revision // the last that every pod had
	size    int
	slots   []*slot // by ordinal; at least size
}

// A revision is one state of a set's template.
type revision struct {
	spec  *kube.Set
	text  string
	rolls int
}

func (r revision) is(other revision) bool { return r.text == other.text && r.rolls == other.rolls }

func (st *set) spec(k *Kubernetes) (spec *kube.Set) {
	k.locked(func() { spec = st.wanted.spec })
	return spec
}

// reconcile makes and deletes the pods that are due. It needs k.mu held.
func (k *Kubernetes) reconcile() {
	for _, s := range k.slots {
		if s.lone != nil && s.pod == nil {
			s.create(s.lone, revision{})
		}
	}
	for _, st := range k.sets {
		if st.grow() && st.shrink() {
			st.roll()
		}
	}
}

// grow makes the missing pods, and reports whether the controller may go on.
func (st *set) grow() bool {
	for i, s := range st.slots[:st.size] {
		if s.pod == nil {
			r := st.wanted
			if i < r.spec.Spec.Update.Rolling.Partition {
				r = st.settled
			}
			s.create(r.spec.Pod(i), r)
		}
		if st.wanted.spec.IsOrdered() && !s.isAvailable() {
			return false
		}
	}
	return true
}

// shrink deletes the pods beyond the size, last first, and reports whether the controller may go on.
func (st *set) shrink() bool {
	for _, s := range slices.Backward(st.slots[st.size:]) {
		if s.pod == nil {
			continue
		}
		s.pod.deleted = true
		s.pod.dropsClaims = s.pod.dropsClaims || st.wanted.spec.Spec.Retention.WhenScaled == "Delete"
		if st.wanted.spec.IsOrdered() {
			return false
		}
	}
	return true
}

// roll replaces the last pod that is out of date, once those after it are available.
func (st *set) roll() {
	for i := st.size - 1; i >= st.firstRolled(); i-- {
		s := st.slots[i]
		if !s.pod.revision.is(st.wanted) {
			s.pod.deleted = true
		}
		if !s.isAvailable() {
			return
		}
	}
	if !slices.ContainsFunc(st.slots[:st.size], func(s *slot) bool { return !s.pod.revision.is(st.wanted) }) {
		st.settled = st.wanted
	}
}

// firstRolled returns the lowest ordinal that the controller updates by itself.
func (st *set) firstRolled() int {
	update := st.wanted.spec.Spec.Update
	if update.Type == "OnDelete" {
		return st.size
	}
	return max(0, update.Rolling.Partition)
}

func (k *Kubernetes) set(name string) (*set, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	var names []string
	for _, st := range k.sets {
		if names = append(names, st.wanted.spec.Meta.Name); st.wanted.spec.Meta.Name == name {
			return st, nil
		}
	}
	return nil, unknown("StatefulSet", name, names)
}

func (k *Kubernetes) slot(name string) (*slot, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	var names []string
	for _, s := range k.slots {
		if names = append(names, s.host.Name); s.host.Name == name {
			return s, nil
		}
	}
	return nil, unknown("pod", name, names)
}

func unknown(kind, name string, names []string) error {
	if len(names) == 0 {
		return outcome.Badf("there is no %s %q; make one with \"kube apply\"", kind, name)
	}
	return outcome.Badf("there is no %s %q; want %s", kind, name, strings.Join(names, ", "))
}

// pods returns those that exist. It needs k.mu held.
func (k *Kubernetes) pods() (all []*pod) {
	for _, s := range k.slots {
		if s.pod != nil {
			all = append(all, s.pod)
		}
	}
	return all
}

// Scale sets how many pods a set wants.
func (k *Kubernetes) Scale(name string, n int) error {
	st, err := k.set(name)
	if err != nil {
		return err
	}
	if n < 0 || n > kube.MaxPods {
		return outcome.Badf("cannot scale %s to %d; want 0 to %d pods", name, n, kube.MaxPods)
	}
	k.outside.Lock()
	err = k.resize(st, n)
	k.outside.Unlock()
	k.update(func() {})
	return err
}

// Roll makes every pod of a set out of date.
func (k *Kubernetes) Roll(name string) error {
	st, err := k.set(name)
	if err != nil {
		return err
	}
	if st.spec(k).Spec.Update.Type == "OnDelete" {
		return outcome.Badf("%s has the updateStrategy OnDelete, so nothing would happen; use \"kube delete\" on each pod", name)
	}
	k.update(func() { st.wanted.rolls++ })
	return nil
}

// DeleteOptions are those of world.DeletePods.
type DeleteOptions struct {
	Force   bool
	Volumes bool
}

// Delete deletes pods at once, and waits until they are gone.
func (k *Kubernetes) Delete(opts DeleteOptions, names ...string) error {
	var pods []*pod
	for _, name := range names {
		s, err := k.slot(name)
		if err != nil {
			return err
		}
		var absent string
		k.locked(func() {
			if pods = append(pods, s.pod); s.pod == nil {
				absent = s.trouble()
			}
		})
		if absent != "" {
			return outcome.Failf("cannot delete the pod %s: it %s", name, absent)
		}
	}
	if len(pods) == 0 {
		return outcome.Badf("no pod is named")
	}
	k.update(func() {
		for _, p := range pods {
			p.deleted, p.forced, p.dropsClaims = true, p.forced || opts.Force, p.dropsClaims || opts.Volumes
		}
	})
	if !k.await(forever, func() bool { return !slices.ContainsFunc(pods, func(p *pod) bool { return p.slot.pod == p }) }) {
		return supervise.ErrClosed()
	}
	return nil
}

// Ready asserts that each pod is ready, and that each set has just the pods that it wants, all ready and up to date.
func (k *Kubernetes) Ready(names ...string) error {
	if len(names) == 0 {
		return outcome.Badf("no pod or set is named")
	}
	if err := k.sv.Sleep(0); err != nil { // a kubelet may have met a mistake of the scenario
		return err
	}
	for _, name := range names {
		var trouble string
		if st, err := k.set(name); err == nil {
			k.locked(func() { trouble = st.trouble() })
		} else if s, err := k.slot(name); err == nil {
			k.locked(func() {
				if trouble = s.trouble(); trouble != "" {
					trouble = "it " + trouble
				}
			})
		} else {
			return err
		}
		if trouble != "" {
			return outcome.Cause{Kind: outcome.WrongState, Subject: "not ready"}.Failf("want %s ready, but %s", name, trouble)
		}
	}
	return nil
}

// trouble says what keeps the set from being ready, a line for each pod, or "". It needs k.mu held.
func (st *set) trouble() string {
	var lines []string
	for i, s := range st.slots {
		why := s.trouble()
		switch {
		case i >= st.size && s.pod == nil:
			continue
		case i >= st.size:
			why = "is yet to go"
		case why == "" && i >= st.firstRolled() && !s.pod.revision.is(st.wanted):
			why = "is yet to be replaced"
		}
		if why != "" {
			lines = append(lines, fmt.Sprint(s.host.Name, " ", why))
		}
	}
	return strings.Join(lines, "\n")
}
