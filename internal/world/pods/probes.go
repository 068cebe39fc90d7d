package pods

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/language/kube"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// watch runs the postStart hook and then the probes, until ctx ends with the container.
func (c *container) watch(ctx context.Context) {
	began := time.Now()
	condemn := func(what string, probe *kube.Probe, end ending) {
		c.k.note(func() {
			c.unhealthy = fmt.Sprintf("its %s %s", what, end.text)
			if probe != nil && probe.GraceSeconds > 0 {
				c.grace = kube.Seconds(probe.GraceSeconds)
			}
		})
	}
	if hook := c.spec.Lifecycle.PostStart; hook != nil {
		c.k.locked(func() { c.why = "waits for its postStart hook" })
		if end := c.act(ctx, hook, true); !end.succeeded {
			condemn("postStart hook", nil, end)
			return
		}
	}
	started := c.spec.Startup == nil
	c.repeat(ctx, "startup", c.spec.Startup, began, func(end ending) bool {
		if started = end.succeeded; !started {
			condemn("startup probe", c.spec.Startup, end)
		}
		return false
	})
	if !started {
		return
	}
	go c.repeat(ctx, "liveness", c.spec.Liveness, began, func(end ending) bool {
		if !end.succeeded {
			condemn("liveness probe", c.spec.Liveness, end)
		}
		return end.succeeded
	})
	if c.spec.Readiness == nil && sleep(ctx, time.Until(began.Add(syncDelay))) {
		c.setReady(ctx, true)
	}
	c.repeat(ctx, "readiness", c.spec.Readiness, began, func(end ending) bool {
		c.setReady(ctx, end.succeeded)
		return true
	})
}

// setReady changes the pod's state, unless the container has ended.
func (c *container) setReady(ctx context.Context, ready bool) {
	var changed bool
	var wait time.Duration
	if set := c.revision.spec; set != nil {
		wait = kube.Seconds(set.Spec.MinReadySeconds)
	}
	if c.k.locked(func() { changed = c.ready != ready }); !changed {
		return
	}
	c.k.update(func() {
		if ctx.Err() == nil {
			c.ready, c.available = ready, ready && wait == 0
		}
	})
	if ready && wait > 0 {
		go func() {
			if !c.k.await(wait, func() bool { return c.ended || !c.ready }) {
				c.k.update(func() { c.available = c.ready })
			}
		}()
	}
}

// repeat tries a probe, which may be nil, and passes on each result that has come often enough in a row.
// It ends when decided returns false.
func (c *container) repeat(ctx context.Context, kind string, probe *kube.Probe, began time.Time, decided func(ending) bool) {
	if probe == nil {
		return
	}
	waiting := func(why string) {
		c.k.locked(func() {
			if kind != "liveness" && ctx.Err() == nil {
				c.why = fmt.Sprintf("has a %s probe that %s", kind, why)
			}
		})
	}
	waiting("is yet to pass")
	next, streak, passed := began.Add(max(kube.Seconds(probe.DelaySeconds), syncDelay)), 0, false
	for sleep(ctx, time.Until(next)) {
		next = time.Now().Add(probe.Period())
		try, cancel := context.WithTimeout(ctx, probe.Timeout())
		end := c.act(try, &probe.Action, false)
		if cancel(); ctx.Err() != nil {
			return
		}
		if end.succeeded != passed {
			streak, passed = 0, end.succeeded
		}
		if !passed {
			waiting(end.text)
		}
		if streak++; streak >= probe.Threshold(passed) && !decided(end) {
			return
		}
	}
}

func sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// act performs the action of a probe, or of a hook.
func (c *container) act(ctx context.Context, a *kube.Action, isHook bool) (end ending) {
	var err error
	switch {
	case a.Exec != nil:
		words := a.Exec.Command
		if !isHook {
			words = c.spec.Literals().ExpandAll(words)
		}
		if end, err = c.exec(ctx, words, isHook); err != nil {
			c.k.sv.Abort(err)
		} else if ctx.Err() == nil {
			return end
		}
	case a.Sleep != nil:
		sleep(ctx, kube.Seconds(a.Sleep.Seconds))
	case a.HTTP != nil:
		err = c.get(ctx, a.HTTP)
	case a.GRPC != nil:
		err = c.checkHealth(ctx, a.GRPC)
	default:
		var conn net.Conn
		if conn, err = c.dial(ctx, a.TCP); err == nil {
			_ = conn.Close() // it has connected
		}
	}
	switch {
	case ctx.Err() != nil:
		return ending{text: "times out"}
	case err != nil:
		return ending{text: "fails: " + err.Error()}
	}
	return ending{succeeded: true}
}

// exec runs a command in the container, and kills it when ctx ends. The run's log gets it only if it is shown.
func (c *container) exec(ctx context.Context, words []string, shown bool) (ending, error) {
	if why := c.refusal(words); why != "" {
		return ending{text: why}, nil
	}
	line := supervise.CommandLine{Words: words, Env: c.line.Env, Dir: c.line.Dir}
	exit, lastLine, err := c.slot.host.Execute(ctx, line, shown)
	switch {
	case outcome.Fatal(err):
		return ending{}, err
	case err != nil:
		return ending{text: "cannot start: " + err.Error()}, nil
	case exit.Signal == engine.Kill:
		return ending{text: "was killed"}, nil
	}
	return ending{exit.Code == 0, strings.TrimSuffix(fmt.Sprintf("exited with code %d: %s", exit.Code, lastLine), ": ")}, nil
}

// dial connects as the kubelet does: from the pod's node, past every network fault.
func (c *container) dial(ctx context.Context, t *kube.Target) (net.Conn, error) {
	port, ok := c.spec.Number(t.Port)
	if !ok {
		return nil, fmt.Errorf("the container has no port %q", t.Port)
	}
	addr := c.slot.host.Addrs()[0]
	if t.Host != "" && t.Host != addr.String() {
		other, err := netip.ParseAddr(strings.Replace(t.Host, "localhost", "127.0.0.1", 1))
		if err != nil || !c.pod.spec.Spec.HostNetwork {
			return nil, fmt.Errorf("the kubelet looks for %s from the node, and does not find the pod there", t.Host)
		}
		addr = other
	}
	conn, err := c.slot.host.Machine.Dial(ctx, netip.AddrPortFrom(addr, port))
	if err != nil {
		return nil, fmt.Errorf("port %d: %w", port, innermost(err))
	}
	return conn, nil
}

// innermost drops the addresses from an error, which differ from one try to the next.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// get shows no certificate and verifies none.
func (c *container) get(ctx context.Context, t *kube.Target) error {
	conn, err := c.dial(ctx, t)
	if err != nil {
		return err
	}
	defer conn.Close()
	transport := &http.Transport{
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return conn, nil },
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: true},
		DisableKeepAlives: true,
	}
	path := "/" + strings.TrimPrefix(t.Path, "/")
	url := strings.ToLower(cmp.Or(t.Scheme, "http")) + "://" + conn.RemoteAddr().String() + path
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return fmt.Errorf("GET %s: %w", path, innermost(err))
	}
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("GET %s: %s", path, resp.Status)
	}
	return nil
}

// checkHealth never uses TLS.
func (c *container) checkHealth(ctx context.Context, t *kube.Target) error {
	conn, err := c.dial(ctx, t)
	if err != nil {
		return err
	}
	defer conn.Close()
	//nolint:staticcheck // the gRPC of etcd 3.5 has no NewClient
	client, err := grpc.Dial("passthrough:///pod", grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return conn, nil }))
	if err != nil {
		return err
	}
	defer client.Close()
	resp, err := grpc_health_v1.NewHealthClient(client).Check(ctx, &grpc_health_v1.HealthCheckRequest{Service: t.Service})
	if err == nil && resp.Status != grpc_health_v1.HealthCheckResponse_SERVING {
		return fmt.Errorf("the service is %v", resp.Status)
	}
	return err
}
