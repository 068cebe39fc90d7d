package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"slices"
	"strings"
	"sync"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// Connect returns a client for the harness's own goroutines, whose connections are those of a host.
// Without endpoints it gets those that the members advertise, and without TLS the host's certificates.
func (r *Runner) Connect(host string, cfg clientv3.Config) (*clientv3.Client, error) {
	s, err := r.functionHost(host)
	if err != nil {
		return nil, err
	}
	if len(cfg.Endpoints) == 0 {
		cfg.Endpoints = r.advertised()
	}
	if len(cfg.Endpoints) == 0 {
		return nil, outcome.Badf("no member advertises a client URL; make some with Cluster, or give Endpoints")
	}
	if cfg.TLS == nil && slices.ContainsFunc(cfg.Endpoints, func(url string) bool { return strings.HasPrefix(url, "https://") }) {
		cfg.TLS = r.tlsOf(s)
	}
	if cfg.Logger == nil && cfg.LogConfig == nil {
		cfg.Logger = zap.NewNop()
	}
	d := &dialer{host: s.Host, closed: make(chan struct{})}
	cfg.DialOptions = append(slices.Clip(cfg.DialOptions), grpc.WithContextDialer(d.dial))
	client, err := clientv3.New(cfg)
	if err != nil {
		close(d.closed)
		return nil, outcome.Failf("connecting from %s: %w", host, err)
	}
	context.AfterFunc(client.Ctx(), func() { close(d.closed) })
	return client, nil
}

// functionHost returns a host's member, if the engine can run functions there.
func (r *Runner) functionHost(host string) (*supervise.Service, error) {
	if !r.sv.Engine.Kind().Can(engine.Functions) {
		return nil, outcome.FromEngine("running a test's code on "+host, engine.ErrUnsupported)
	}
	return r.sv.Service(host)
}

func (r *Runner) advertised() (endpoints []string) {
	for _, h := range r.sv.Hosts() {
		cfg := h.Member().Config()
		if urls := cfg.AdvertisedURLs(etcdconf.Client); len(urls) > 0 && (h.Member().HasRun() || cfg.NamesPeers()) {
			endpoints = append(endpoints, urls[0].String())
		}
	}
	return endpoints
}

// tlsOf leaves out what the host lacks, so that the handshake says what is wrong.
func (r *Runner) tlsOf(s *supervise.Service) *tls.Config {
	access := r.accessOf(s)
	read := func(file string) []byte {
		data, _ := r.sv.Files.ReadFile(s.Host.File("/", file))
		return data
	}
	cfg := &tls.Config{RootCAs: x509.NewCertPool()}
	cfg.RootCAs.AppendCertsFromPEM(read(access.cacert))
	if pair, err := tls.X509KeyPair(read(access.cert), read(access.key)); err == nil {
		cfg.Certificates = []tls.Certificate{pair}
	}
	return cfg
}

// A dialer keeps a process on a host, which resolves names and owns the connections. They
// end with the host's power, and the next dial starts another process.
type dialer struct {
	host   *supervise.Host
	closed chan struct{}

	mu      sync.Mutex
	process *supervise.Command
	jobs    chan func() // its own, as one that has ended may still seem to wait for a job
}

func (d *dialer) serve(jobs <-chan func()) {
	for {
		select {
		case job := <-jobs:
			go job()
		case <-d.closed:
			return
		}
	}
}

// running returns what takes jobs for the process, and what is closed when it ends.
func (d *dialer) running() (chan<- func(), <-chan struct{}, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.process == nil || supervise.IsClosed(d.process.Done()) {
		jobs := make(chan func())
		process, err := d.host.StartCommand(engine.Spec{Program: testProgram, Main: func() { d.serve(jobs) }})
		if err != nil {
			return nil, nil, err
		}
		d.process, d.jobs = process, jobs
		go process.Wait() //nolint:errcheck // it fails only once the world is closed
	}
	return d.jobs, d.process.Done(), nil
}

func (d *dialer) dial(ctx context.Context, addr string) (conn net.Conn, err error) {
	jobs, ended, err := d.running()
	if err != nil {
		return nil, err
	}
	dialed := make(chan struct{})
	job := func() {
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", addr)
		close(dialed)
	}
	for ; ; jobs = nil {
		select {
		case jobs <- job:
		case <-dialed:
			return conn, err
		case <-ended:
			return nil, net.ErrClosed
		}
	}
}
