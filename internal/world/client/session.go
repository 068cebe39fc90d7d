package client

import (
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/tools/clientproto"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// replyLimit bounds the wait for a reply. It is long because opening a client
// may wait for a silent DNS server.
const replyLimit = 5 * time.Minute

// MaxCount is the most clients in one [Session].
const MaxCount = 5000

// Options configure a [Session]. Without Endpoints and SRV, it talks to the etcd of its own host.
type Options struct {
	Endpoints      []string
	SRV            string
	AutoSync       time.Duration
	KeepAlive      time.Duration
	RequireLeader  bool
	User, Password string
	Count          int
}

// A Session is a long-lived client/v3 that runs on a host, and dies with it.
type Session struct {
	sv      *supervise.Supervisor
	host    *supervise.Host
	process *supervise.Command
	input   *io.PipeWriter

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan clientproto.Reply
}

// Open starts a client on a host. It does not wait for a connection, except to log in.
func (r *Runner) Open(host string, opts Options) (*Session, error) {
	s, err := r.sv.Service(host)
	if err != nil {
		return nil, err
	}
	if opts.Count < 0 || opts.Count > MaxCount {
		return nil, outcome.Badf("the count of clients is %d; want one up to %d", opts.Count, MaxCount)
	}
	access := r.accessOf(s)
	if len(opts.Endpoints) == 0 && opts.SRV == "" {
		opts.Endpoints = []string{access.endpoint}
	}
	stdin, input := io.Pipe()
	c := &Session{sv: r.sv, host: s.Host, input: input, waiting: map[int]chan clientproto.Reply{}}
	c.process, err = s.Host.StartCommand(engine.Spec{Program: engine.Client, Stdin: stdin, Output: c.onLine})
	if err != nil {
		return nil, err
	}
	go func() {
		_, _ = c.process.Wait() // it fails only once the world is closed
		_ = input.Close()       // frees whoever still reads or writes
	}()
	_, err = c.ask(clientproto.Request{Op: clientproto.Open, Options: &clientproto.Options{
		Endpoints: opts.Endpoints, SRV: opts.SRV, AutoSync: opts.AutoSync, KeepAlive: opts.KeepAlive,
		RequireLeader: opts.RequireLeader, User: opts.User, Password: opts.Password,
		Cert: access.cert, Key: access.key, CACert: access.cacert, Count: opts.Count,
	}})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Served returns how many of the clients that Options.Count asks for have got their watch.
func (c *Session) Served() (int, error) {
	reply, err := c.ask(clientproto.Request{Op: clientproto.Connected})
	return reply.Count, err
}

// Close ends the client's process, and so its connections.
func (c *Session) Close() error {
	c.process.Signal(engine.Kill)
	return c.sv.Await(c.process.Done())
}

// Get returns the value of a key, and fails if there is none.
func (c *Session) Get(key string) (string, error) {
	reply, err := c.ask(clientproto.Request{Op: clientproto.Get, Key: []byte(key)})
	return string(reply.Value), err
}

// Put writes a key.
func (c *Session) Put(key, value string) error {
	_, err := c.ask(clientproto.Request{Op: clientproto.Put, Key: []byte(key), Value: []byte(value)})
	return err
}

// Watch starts to watch a key, and returns once etcd has the watch.
func (c *Session) Watch(key string) error {
	_, err := c.ask(clientproto.Request{Op: clientproto.Watch, Key: []byte(key)})
	return err
}

// KeepAlive writes a key, with the value "alive", under a lease that it goes on renewing.
func (c *Session) KeepAlive(key string, ttl time.Duration) error {
	if ttl <= 0 {
		return outcome.Badf("the time to live is %v; want one above zero, such as 10s", ttl)
	}
	_, err := c.ask(clientproto.Request{Op: clientproto.KeepAlive, Key: []byte(key), TTL: ttl})
	return err
}

// Events returns all that the client has seen: "PUT key value" and "DELETE key"
// from its watches, "CANCELED key reason" when one ends, and "EXPIRED key" when it
// gives up on a lease.
func (c *Session) Events() ([]string, error) {
	reply, err := c.ask(clientproto.Request{Op: clientproto.Events})
	select {
	case <-c.process.Done():
		if err != nil {
			return nil, outcome.Badf("the client on %s has ended, and what it saw is gone; ask before its host goes down", c.host.Name)
		}
	default:
	}
	return reply.Events, err
}

func (c *Session) onLine(stream engine.Stream, line []byte) {
	var reply clientproto.Reply
	if stream == engine.Stdout && json.Unmarshal(line, &reply) == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if asker := c.waiting[reply.ID]; asker != nil {
			delete(c.waiting, reply.ID)
			asker <- reply
		}
		return
	}
	c.host.Record(engine.Client, line)
}

func (c *Session) ask(req clientproto.Request) (reply clientproto.Reply, err error) {
	replies := make(chan clientproto.Reply, 1)
	c.mu.Lock()
	c.lastID++
	req.ID, c.waiting[c.lastID] = c.lastID, replies
	c.mu.Unlock()
	// Writing fails only once the client has ended, which the wait below reports.
	go func() { _ = json.NewEncoder(c.input).Encode(req) }()

	patience := time.NewTimer(replyLimit)
	defer patience.Stop()
	select {
	case reply = <-replies:
	case <-c.process.Done():
		if len(replies) == 0 {
			return reply, outcome.Unseen(
				outcome.Failf("the client on %s has ended, as it does when it is closed or its host goes down; open a new one", c.host.Name))
		}
		reply = <-replies
	case <-patience.C:
		return reply, outcome.Failf("the client on %s gave no answer to %s in %v", c.host.Name, req.Op, replyLimit)
	case <-c.sv.Context().Done():
		return reply, supervise.ErrClosed()
	}
	if reply.Error != "" {
		return reply, outcome.Failf("client %s on %s: %s", req.Op, c.host.Name, reply.Error)
	}
	return reply, nil
}
