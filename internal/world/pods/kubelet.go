package pods

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/language/kube"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// The kubelet's times.
const (
	syncDelay    = time.Second // until it acts on a new pod, or reports on a container
	firstBackOff = 10 * time.Second
	lastBackOff  = 5 * time.Minute
	forgiveAfter = 10 * time.Minute // a container that ran this long starts again without a back-off
	leastGrace   = 2 * time.Second
)

// A pod is one life of a slot, from its making to its deletion.
type pod struct {
	k        *Kubernetes
	slot     *slot
	spec     *kube.Pod
	revision revision

	// Only the pod's kubelet uses these.
	boot    int               // slot.boots when the sandbox was made
	due     []*kube.Container // the init containers that are yet to succeed, and then the member; nil without a sandbox
	backOff time.Duration

	// Guarded by Kubernetes.mu.
	addr        netip.Addr
	member      *kube.Container
	busy        bool // a container runs
	answered    int  // slot.requests at the last try to start one
	ready       bool
	available   bool   // it has been ready for minReadySeconds
	why         string // completes "the pod ..." while it is not ready
	restarts    int
	deleted     bool
	forced      bool // it gets no hook and no grace
	dropsClaims bool
}

func (p *pod) journal(format string, args ...any) {
	p.slot.host.Member().Journal("the pod " + fmt.Sprintf(format, args...))
}

// where returns the pod as its containers see it.
func (p *pod) where() kube.Where {
	p.k.mu.Lock()
	defer p.k.mu.Unlock()
	spec := *p.spec
	spec.Status.PodIP = p.addr.String()
	m := kube.Manifest{Stores: p.k.stores}
	return kube.Where{Pod: &spec, Store: m.Store, Links: p.k.links(&spec)}
}

// live is the pod's kubelet.
func (p *pod) live() {
	k, s := p.k, p.slot
	var request int
	k.locked(func() { request = s.requests })
	p.rest(syncDelay, request)
	for deleted := false; k.await(forever, func() bool {
		deleted, request = p.deleted, s.requests
		return deleted || !s.held
	}) && !deleted; {
		if err := p.try(request); err != nil {
			k.sv.Abort(err)
			p.report(request, "cannot run: "+err.Error())
			p.rest(forever, request)
		}
	}
	if k.sv.Context().Err() != nil {
		return
	}
	var dropsClaims bool
	k.locked(func() { dropsClaims = p.dropsClaims })
	p.journal("is deleted")
	if err := s.disk.discard(&p.spec.Spec, func(v *kube.Volume) bool { return dropsClaims || !v.Lasts() }); err != nil {
		k.sv.Abort(err)
	}
	k.update(func() { s.pod = nil })
}

// rest waits, but not beyond the pod's deletion or the scenario's next request.
func (p *pod) rest(d time.Duration, request int) {
	p.k.await(d, func() bool { return p.deleted || p.slot.requests != request })
}

// report says why no container runs.
func (p *pod) report(request int, why string) {
	p.k.update(func() { p.busy, p.ready, p.available, p.answered, p.why = false, false, false, request, why })
}

// try runs the container that is due, and waits out the back-off that its end calls for.
func (p *pod) try(request int) error {
	if err := p.ensureSandbox(); err != nil {
		return err
	}
	c, began := p.due[0], time.Now()
	end, err := p.run(c, request)
	if missing := (kube.Missing{}); errors.As(err, &missing) {
		p.journal("cannot start: %v", missing)
		p.report(request, "cannot start: "+missing.Error())
		p.rest(firstBackOff, request)
		return nil
	} else if err != nil {
		return err
	}
	var interrupted bool
	p.k.locked(func() { interrupted = p.deleted || p.slot.requests != request })
	why := fmt.Sprintf("has a container %s that %s", c.Name, end.text)
	switch policy := p.spec.Spec.RestartPolicy; {
	case interrupted:
		p.report(request, "is starting again")
	case len(p.due) > 1 && end.succeeded:
		p.due, p.backOff = p.due[1:], 0
	case policy == "Never" || policy == "OnFailure" && end.succeeded:
		p.report(request, why+"; its restartPolicy is "+policy)
		p.rest(forever, request)
	default:
		if time.Since(began) > forgiveAfter {
			p.backOff = 0
		}
		if p.backOff > 0 {
			why = "is in CrashLoopBackOff, and " + why
			p.journal("is in CrashLoopBackOff")
		}
		p.report(request, why)
		p.rest(max(p.backOff, syncDelay), request)
		p.backOff = min(max(2*p.backOff, firstBackOff), lastBackOff)
		p.k.locked(func() { p.restarts++ })
	}
	return nil
}

// ensureSandbox gives a new pod, or one whose node has lost its power, an address. All its containers then run again.
func (p *pod) ensureSandbox() error {
	k, s := p.k, p.slot
	var boots int
	k.locked(func() { boots = s.boots })
	if p.due != nil && boots == p.boot {
		return nil
	}
	if p.due != nil {
		if err := s.disk.discard(&p.spec.Spec, (*kube.Volume).IsInMemory); err != nil {
			return err
		}
	}
	if err := p.renewAddr(); err != nil {
		return err
	}
	member := cmp.Or(p.where().Member(), p.spec.Spec.Containers[0])
	p.boot, p.backOff = boots, 0
	p.due = slices.DeleteFunc(slices.Clone(p.spec.Spec.InitContainers), (*kube.Container).IsSidecar)
	p.due = append(p.due, member)
	k.update(func() { p.addr, p.member = s.host.Addrs()[0], member })
	if err := p.writeResolverFiles(); err != nil {
		return err
	}
	s.disk.adopt(&p.spec.Spec, member)
	// Only a new image overrules the scenario's own choice.
	if version := k.image(member).Version; version != s.version {
		s.version = version
		return k.sv.SetVersion(cmp.Or(version, engine.DefaultVersion), s.host.Name)
	}
	return nil
}

func (p *pod) renewAddr() error {
	k, s := p.k, p.slot
	first := !s.used
	s.used = true
	if first || p.spec.Spec.HostNetwork {
		return nil
	}
	k.outside.Lock()
	defer k.outside.Unlock()
	return k.infra.Readdress(s.host.Name, k.nextAddr(&k.lastPod))
}

// An ending is how a container, a probe or a hook ended.
type ending struct {
	succeeded bool
	text      string // completes "the container ..."
}

// A container is one run of a pod's container.
type container struct {
	*pod
	spec  *kube.Container
	image Image
	line  supervise.CommandLine

	// Guarded by Kubernetes.mu.
	ended     bool
	unhealthy string // why the kubelet must stop it
	grace     time.Duration
}

// run returns once the container has ended.
func (p *pod) run(spec *kube.Container, request int) (_ ending, err error) {
	w, d := p.where(), p.slot.disk
	env, err := w.Env(spec)
	if err != nil {
		return ending{}, err
	}
	c := &container{pod: p, spec: spec, image: p.k.image(spec), grace: p.spec.Spec.Grace()}
	c.line = supervise.CommandLine{Words: spec.Argv(env), Env: w.WithRuntime(env), Dir: path.Join("/", spec.WorkingDir)}
	if err := d.prepare(w, spec, env, c.image); err != nil {
		return ending{}, err
	}
	if why := c.refusal(c.line.Words); why != "" {
		p.journal("has a container %s that %s", spec.Name, why)
		return ending{text: why}, nil
	}
	defer d.noteLitter(d.outsideVolumes())
	if len(p.due) > 1 {
		return c.runInit(request)
	}
	return c.runMember(request)
}

// refusal says why no runtime could start a command line in the image, or "".
func (c *container) refusal(words []string) string {
	program, file := words[0], c.slot.host.File(c.line.Dir, words[0])
	switch {
	case strings.HasPrefix(program, "-") || program == "":
		return fmt.Sprintf("cannot start: there is no program %q, and the image has no entrypoint; begin the command with etcd", program)
	case !c.image.Bare || engine.OfEtcd(path.Base(program)):
		return ""
	case c.k.sv.Files.Has(file):
		return fmt.Sprintf("cannot start: the image %s has no shell for %s", c.spec.Image, program)
	}
	return fmt.Sprintf("cannot start: the image %s has no %s, but only etcd, etcdctl and etcdutl", c.spec.Image, program)
}

func (c *container) runInit(request int) (ending, error) {
	k := c.k
	ctx, cancel := context.WithCancel(k.sv.Context())
	defer cancel()
	k.update(func() { c.busy, c.answered, c.why = true, request, "waits for its init container "+c.spec.Name })
	go func() {
		k.await(forever, func() bool { return c.ended || c.deleted || c.slot.requests != request })
		cancel()
	}()
	defer k.note(func() { c.ended = true })
	return c.exec(ctx, c.line.Words, true)
}

func (c *container) runMember(request int) (ending, error) {
	k := c.k
	r, err := c.slot.host.StartContainer(c.line)
	if r == nil { // unless it failed, the scenario has just stopped it
		return ending{}, err
	}
	k.update(func() { c.busy, c.answered, c.why = true, request, "has only just started" })
	ctx, cancel := context.WithCancel(k.sv.Context())
	defer cancel()
	go func() {
		r.Await()
		cancel()
		k.note(func() { c.ended = true })
	}()
	go c.watch(ctx)

	var stop bool
	var why string
	if !k.await(forever, func() bool {
		stop, why = !c.ended, c.unhealthy
		return c.ended || c.deleted || c.unhealthy != ""
	}) {
		return ending{}, supervise.ErrClosed()
	}
	if stop {
		c.stop(ctx, r, why)
	}
	if !k.await(forever, func() bool { return c.ended }) {
		return ending{}, supervise.ErrClosed()
	}
	end := r.End()
	return ending{end != nil && end.Code == 0 && why == "", r.Ending()}, nil
}

// stop runs the hook, and then ends the process within what is left of the grace period.
func (c *container) stop(ctx context.Context, r *supervise.Run, why string) {
	var grace time.Duration
	var forced bool
	c.k.locked(func() { grace, forced = c.grace, c.forced })
	if why != "" {
		c.journal("restarts its container %s, as %s", c.spec.Name, why)
	}
	deadline := time.Now().Add(grace)
	if hook := c.spec.Lifecycle.PreStop; hook != nil && grace > 0 && !forced {
		ctx, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		if end := c.act(ctx, hook, true); !end.succeeded {
			c.journal("has a preStop hook that %s", end.text)
		}
	}
	if !forced {
		r.StopContainer(engine.Terminate, why)
		c.k.await(max(time.Until(deadline), leastGrace), func() bool { return c.ended || c.forced })
	}
	r.StopContainer(engine.Kill, why)
}
