package world

import (
	"regexp"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/client"
)

// A Command is one run of etcdctl, etcdutl, etcd, dig, curl or a registered program. In the simulator
// it may also be sh, bash, one of their tools, or the path of a script on the host.
type Command struct {
	Program string
	Args    []string
	Env     []string // each KEY=VALUE
	Stdin   []byte
	Timeout time.Duration // after which it is killed; a minute by default
	// Stdout and Stderr, if set, must match what it prints.
	Stdout, Stderr *regexp.Regexp
	Dir            string // the working directory on the host; "/" by default
	Bare           bool   // etcdctl gets neither the host's endpoint nor its certificates
}

// Output is what a [Command] printed.
type Output struct{ Stdout, Stderr string }

// On runs a command on a host and waits for it. It fails unless the exit code is
// zero, and returns the output either way. etcdctl gets the host's own endpoint
// and certificates unless the command names others, in a script too.
func (w *World) On(host string, cmd Command) (Output, error) {
	out, err := w.clients.On(host, client.Command(cmd))
	return Output(out), err
}

// Fill writes n new keys, from fill-000001 on, each with a value of size bytes,
// one after the other through the member on host.
func (w *World) Fill(host string, n, size int) error { return w.cluster.Fill(host, n, size) }

// Login makes assertions, membership calls and [World.Fill] act as that user
// whenever etcd asks for one.
func (w *World) Login(user, password string) { w.hosts.Keys.SetLogin(user, password) }

// ClientOptions configure a [Client]. Without Endpoints and SRV, it talks to the
// etcd of its own host.
type ClientOptions struct {
	Endpoints      []string
	SRV            string        // a domain whose records give the endpoints
	AutoSync       time.Duration // how often it takes its endpoints from the member list
	KeepAlive      time.Duration // between pings, and the wait for each; gRPC's minimum is 10 s
	RequireLeader  bool          // requests and watches fail on a member without a leader
	User, Password string
	// Count, if set, opens that many clients, up to 5000. Each holds a connection and a watch, and
	// requests go through the first. OpenClient then waits up to 5 s for etcd to serve them.
	Count int
}

// A Client is a long-lived client/v3 that runs on a host, with that host's
// resolver and certificates, and dies with it. Each request has a limit of 5 s.
type Client struct{ session *client.Session }

// OpenClient starts a client on a host. It does not wait for a connection, except to log in.
func (w *World) OpenClient(host string, opts ClientOptions) (*Client, error) {
	session, err := w.clients.Open(host, client.Options(opts))
	if err != nil {
		return nil, err
	}
	return &Client{session}, nil
}

// Served returns how many of the clients that [ClientOptions.Count] asks for have got their watch.
func (c *Client) Served() (int, error) { return c.session.Served() }

// Close ends the client, and its connections.
func (c *Client) Close() error { return c.session.Close() }

// Get returns the value of a key, and fails if there is none.
func (c *Client) Get(key string) (string, error) { return c.session.Get(key) }

// Put writes a key.
func (c *Client) Put(key, value string) error { return c.session.Put(key, value) }

// Watch starts to watch a key, and returns once etcd has the watch.
func (c *Client) Watch(key string) error { return c.session.Watch(key) }

// KeepAlive writes a key, with the value "alive", under a lease that it goes on renewing.
func (c *Client) KeepAlive(key string, ttl time.Duration) error { return c.session.KeepAlive(key, ttl) }

// Events returns all that the client has seen: "PUT key value" and "DELETE key"
// from its watches, "CANCELED key reason" when one ends, and "EXPIRED key" when it
// gives up on a lease.
func (c *Client) Events() ([]string, error) { return c.session.Events() }
