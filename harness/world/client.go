package world

import (
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/tools/clientproto"
	"github.com/etcdsim/etcdsim/reports"
)

// clientPatience bounds the wait for a reply. It is long because opening a client
// may wait for a silent DNS server.
const clientPatience = 5 * time.Minute

// ClientOptions configure a [Client]. Without Endpoints and SRV, it talks to the
// etcd of its own host.
type ClientOptions struct {
	Endpoints      []string
	SRV            string        // a domain whose records give the endpoints
	AutoSync       time.Duration // how often it takes its endpoints from the member list
	KeepAlive      time.Duration // between pings, and the wait for each; gRPC's minimum is 10 s
	RequireLeader  bool          // requests and watches fail on a member without a leader
	User, Password string
}

// A Client is a long-lived client/v3 that runs on a host, with that host's
// resolver and certificates, and dies with it. Each request has a limit of 5 s.
type Client struct {
	world   *World
	host    *host
	process engine.Process
	input   *io.PipeWriter

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan clientproto.Reply
}

// OpenClient starts a client on a host. It does not wait for a connection, except to log in.
func (w *World) OpenClient(host string, opts ClientOptions) (*Client, error) {
	s, err := w.service(host)
	if err != nil {
		return nil, err
	}
	access := w.accessOf(s)
	if len(opts.Endpoints) == 0 && opts.SRV == "" {
		opts.Endpoints = []string{access.endpoint}
	}
	stdin, input := io.Pipe()
	c := &Client{world: w, host: s.host, input: input, waiting: map[int]chan clientproto.Reply{}}
	if c.process, err = w.startProgram(s.host, Command{Program: engine.Client}, stdin, c.onLine); err != nil {
		return nil, err
	}
	go func() {
		if w.await(c.process.Done()) == nil {
			exit := reportExit(c.process.Exit())
			exit.Asked = exit.Signal != ""
			w.emit(reports.Event{Kind: reports.KindExit, Host: host, Program: engine.Client, Exit: exit})
		}
		_ = input.Close() // frees whoever still reads or writes
	}()
	_, err = c.ask(clientproto.Request{Op: clientproto.Open, Options: &clientproto.Options{
		Endpoints: opts.Endpoints, SRV: opts.SRV, AutoSync: opts.AutoSync, KeepAlive: opts.KeepAlive,
		RequireLeader: opts.RequireLeader, User: opts.User, Password: opts.Password,
		Cert: access.cert, Key: access.key, CACert: access.cacert,
	}})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Get returns the value of a key, and fails if there is none.
func (c *Client) Get(key string) (string, error) {
	reply, err := c.ask(clientproto.Request{Op: clientproto.Get, Key: []byte(key)})
	return string(reply.Value), err
}

// Put writes a key.
func (c *Client) Put(key, value string) error {
	_, err := c.ask(clientproto.Request{Op: clientproto.Put, Key: []byte(key), Value: []byte(value)})
	return err
}

// Watch starts to watch a key, and returns once etcd has the watch.
func (c *Client) Watch(key string) error {
	_, err := c.ask(clientproto.Request{Op: clientproto.Watch, Key: []byte(key)})
	return err
}

// KeepAlive writes a key, with the value "alive", under a lease that it goes on renewing.
func (c *Client) KeepAlive(key string, ttl time.Duration) error {
	if ttl <= 0 {
		return badf("the time to live is %v; want one above zero, such as 10s", ttl)
	}
	_, err := c.ask(clientproto.Request{Op: clientproto.KeepAlive, Key: []byte(key), TTL: ttl})
	return err
}

// Events returns all that the client has seen: "PUT key value" and "DELETE key"
// from its watches, "CANCELED key reason" when one ends, and "EXPIRED key" when it
// gives up on a lease.
func (c *Client) Events() ([]string, error) {
	reply, err := c.ask(clientproto.Request{Op: clientproto.Events})
	select {
	case <-c.process.Done():
		if err != nil {
			return nil, badf("the client on %s has ended, and what it saw is gone; ask before its host goes down", c.host.name)
		}
	default:
	}
	return reply.Events, err
}

func (c *Client) onLine(stream engine.Stream, line []byte) {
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
	c.world.mu.Lock()
	defer c.world.mu.Unlock()
	c.world.record(c.host, engine.Client, line)
}

func (c *Client) ask(req clientproto.Request) (reply clientproto.Reply, err error) {
	replies := make(chan clientproto.Reply, 1)
	c.mu.Lock()
	c.lastID++
	req.ID, c.waiting[c.lastID] = c.lastID, replies
	c.mu.Unlock()
	// Writing fails only once the client has ended, which the wait below reports.
	go func() { _ = json.NewEncoder(c.input).Encode(req) }()

	patience := time.NewTimer(clientPatience)
	defer patience.Stop()
	select {
	case reply = <-replies:
	case <-c.process.Done():
		if len(replies) == 0 {
			return reply, failf("the client on %s has ended, as it does when its host goes down; open a new one", c.host.name)
		}
		reply = <-replies
	case <-patience.C:
		return reply, failf("the client on %s gave no answer to %s in %v", c.host.name, req.Op, clientPatience)
	case <-c.world.ctx.Done():
		return reply, closed()
	}
	if reply.Error != "" {
		return reply, failf("client %s on %s: %s", req.Op, c.host.name, reply.Error)
	}
	return reply, nil
}
