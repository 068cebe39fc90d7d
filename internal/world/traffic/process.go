package traffic

import (
	"context"
	"crypto/tls"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A process is the clients on one host, until it loses power or the epoch ends.
type process struct {
	*load
	epoch *epoch
	host  *supervise.Host

	// clients holds one that is bound to the nearest member, and then one for another or for all.
	clients []*clientv3.Client
	writers sync.WaitGroup // the actors that end at the stop
	readers sync.WaitGroup // those that end once they have caught up
	// settled is closed once the writers have ended. final is then the revision that every
	// watch must reach, or zero if nothing more is owed.
	settled chan struct{}
	final   int64
	pace    time.Duration // the mean pause of an actor
}

// An actor is one goroutine of a process.
type actor struct {
	*process
	dice
	etcd *clientv3.Client
	user string // "" for one who may do anything
}

// A role is what some actors of a kind do.
type role struct {
	act     func(*actor)
	count   int
	watches bool
}

func (p *process) roles() (roles []role) {
	first := 0
	if p.host == p.hosts[0] {
		first = 1
	}
	if p.mix.has(KV) || p.mix.has(Watch) {
		roles = append(roles, role{act: (*actor).useKeys, count: 3})
	}
	if p.mix.has(Watch) {
		roles = append(roles, role{(*actor).watchKeys, 3, true}, role{(*actor).watchOnStream, 1, true}, role{(*actor).audit, 1, true})
	}
	if p.mix.has(Lease) {
		roles = append(roles, role{act: (*actor).useLeases, count: 2}, role{act: (*actor).holdLease, count: 1})
	}
	if p.mix.has(Lock) {
		roles = append(roles, role{act: (*actor).useLocks, count: 2})
	}
	if p.mix.has(Auth) {
		roles = append(roles, role{act: (*actor).administer, count: first}, role{act: (*actor).useAsUser, count: 2})
	}
	if p.mix.has(Kubernetes) {
		roles = append(roles, role{act: (*actor).controlObjects, count: 2}, role{(*actor).reflect, 1, true}, role{act: (*actor).compactObjects, count: first})
	}
	return roles
}

// run is the process's main function.
func (p *process) run() {
	d, members := p.dice(), p.reachableFrom(p.host)
	for _, chosen := range [][]member{members[:1], oneOf(d, members, members[len(members)-1:])} {
		etcd := p.connect(chosen, p.login)
		if etcd == nil {
			return
		}
		p.clients = append(p.clients, etcd)
	}
	p.settled = make(chan struct{})
	roles, busy := p.roles(), 0
	for _, r := range roles {
		if !r.watches {
			busy += r.count
		}
	}
	p.pace = time.Second * time.Duration(busy*len(p.hosts)) / time.Duration(p.mix.rate)
	for _, r := range roles {
		group := &p.writers
		if r.watches {
			group = &p.readers
		}
		for i := range r.count {
			a := &actor{process: p, dice: p.dice(), etcd: p.clients[i%len(p.clients)]}
			group.Go(func() { r.act(a) })
		}
	}
	p.writers.Wait()
	if p.owed() {
		p.final = p.finish()
	}
	close(p.settled)
	p.readers.Wait()
}

// connect keeps trying, as a login needs a quorum. It returns nil once there is no more use for a client.
func (p *process) connect(members []member, as login) *clientv3.Client {
	cfg := clientv3.Config{
		Context: p.epoch.ctx, Logger: zap.NewNop(), Username: as.user, Password: as.password,
		DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: 5 * time.Second,
		DialOptions: []grpc.DialOption{
			// By default gRPC waits up to two minutes, in which a client would test nothing.
			grpc.WithConnectParams(grpc.ConnectParams{
				Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 500 * time.Millisecond},
				MinConnectTimeout: 3 * time.Second,
			}),
			// With a window that does not grow, a watcher that lags soon holds its member up.
			grpc.WithInitialWindowSize(64 << 10),
		},
	}
	if p.mix.follows && len(members) > 1 && !slices.ContainsFunc(p.members, func(m member) bool { return m.local }) {
		cfg.AutoSyncInterval = 2 * time.Second
	}
	if as.user != "" {
		cfg.DialTimeout = 2 * time.Second // it bounds the login
	}
	for _, m := range members {
		cfg.Endpoints = append(cfg.Endpoints, m.endpoint)
		if m.cert != nil {
			cfg.TLS = &tls.Config{
				InsecureSkipVerify:   true,
				CurvePreferences:     []tls.CurveID{tls.X25519}, // post-quantum keys only cost time here
				GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return m.cert, nil },
			}
		}
	}
	for {
		if etcd, err := clientv3.New(cfg); err == nil {
			return etcd
		}
		if !p.sleep(restartPause) {
			return nil
		}
	}
}

// sleep reports whether the actors are to go on. Once the load is silent, it lasts until the stop.
func (p *process) sleep(d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	for {
		select {
		case <-timer.C:
			if !p.isSilentAt(p.sv.Elapsed()) {
				return !supervise.IsClosed(p.stop)
			}
		case <-p.stop:
			return false
		case <-p.epoch.ctx.Done():
			return false
		}
	}
}

// pause waits between two requests, and reports whether the actor is to go on. Computing takes
// no time, so requests meet only if they come in bursts or on a common beat.
func (a *actor) pause() bool {
	now := a.sv.Elapsed()
	next := now + a.around(time.Millisecond)
	if a.chance(0.5) {
		next = now + a.around(2*a.pace)
		if a.chance(0.5) && a.mix.beat < 4*a.pace {
			next = next.Round(a.mix.beat)
		}
	}
	// The first busy time is twice as long, so that even a short load does something.
	if lull := a.mix.lull; lull > 0 && next > a.began+2*lull && (next-a.began)/lull%2 == 0 {
		next += lull
	}
	return a.sleep(next - now)
}

// limited returns the context of one request.
func (a *actor) limited() (context.Context, context.CancelFunc) {
	if a.chance(a.mix.impatience) {
		return context.WithTimeout(a.epoch.ctx, a.scaled(50*time.Microsecond, 5*time.Millisecond))
	}
	return context.WithTimeout(a.epoch.ctx, a.mix.limit)
}

// call sends a request and records it. send fills in the rest of the answer.
func (a *actor) call(op history.Op, send func(context.Context) (*pb.ResponseHeader, error)) bool {
	ctx, cancel := a.limited()
	defer cancel()
	a.epoch.history.Begin(a.host.Name, op)
	header, err := send(ctx)
	a.epoch.history.End(op, header, err)
	return err == nil
}

// newValue returns one that no request has held. It is marked like the keys, as a scenario may well put "v1".
func (a *actor) newValue() []byte {
	value := fmt.Append(nil, "~v", a.values.Add(1))
	if a.mix.valueSize > 0 && a.chance(0.5) {
		value = append(value, strings.Repeat(".", a.IntN(a.mix.valueSize))...)
	}
	return value
}
