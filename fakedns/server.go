// Package fakedns is an authoritative DNS server for tests. Its records can change
// while it runs and differ from client to client, its answers can be spoiled or
// slowed, and it logs every question.
//
// It is the authority for every name: it never forwards or refers, and a name
// without records gets NXDOMAIN. It serves any [net.PacketConn] and [net.Listener],
// sets no timer while idle, and knows nothing of etcd or of simulation.
package fakedns

import (
	"io"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

// DefaultLogSize is how many queries a server remembers unless told otherwise.
const DefaultLogSize = 10_000

// Options configure a [Server]. The zero value works. The functions are called
// from several goroutines, with no lock held.
type Options struct {
	// ClientName names the client at an address. [Server.Add], [Fault] and [Query]
	// know clients by that name. When it is nil or returns "", the name is the
	// address as text.
	ClientName func(netip.Addr) string
	// OnQuery is called for each question, before its reply is sent.
	OnQuery func(Query)
	// LogSize is how many of the latest queries [Server.Queries] returns. Zero
	// means DefaultLogSize, and a negative number none.
	LogSize int
	// Seed decides the orders that [Fault.Shuffle] gives.
	Seed uint64
}

// A Query is one question and its fate.
type Query struct {
	Time    time.Time
	Client  string
	TCP     bool
	Name    string        // lower case, without the final dot
	Type    string        // such as "SRV"
	Result  string        // NOERROR, NXDOMAIN, SERVFAIL, REFUSED, TRUNCATED or DROPPED
	Answers []string      // the data of each record sent, aliases included
	Spoiled bool          // a fault decided the result
	Delay   time.Duration // how long a fault held the reply back
	Cached  bool          // the answer came from a [Cache]
}

// String returns the query on one line, without its time.
func (q Query) String() string {
	line := strings.TrimSpace(strings.Join([]string{q.Client, q.Type, q.Name, q.Result, strings.Join(q.Answers, ", ")}, " "))
	if q.Cached {
		line += " (cached)"
	}
	return line
}

// A Server answers DNS questions. Its methods are safe for concurrent use.
type Server struct {
	opts    Options
	closed  chan struct{}
	delayed chan struct{} // a slot for each reply that is held back
	running sync.WaitGroup

	mu      sync.Mutex
	store   store
	faults  []Fault
	caches  []*cache
	order   *rand.Rand
	log     []Query
	sockets []io.Closer
	err     error // why a socket stopped serving
}

// New returns a server with no records and no sockets.
func New(opts Options) *Server {
	if opts.LogSize == 0 {
		opts.LogSize = DefaultLogSize
	}
	return &Server{
		opts:    opts,
		order:   rand.New(rand.NewPCG(opts.Seed, 0)),
		closed:  make(chan struct{}),
		delayed: make(chan struct{}, maxDelayed),
		store:   store{at: map[node][]stored{}, below: map[node]int{}},
	}
}

// Queries returns the latest queries, oldest first.
func (s *Server) Queries() []Query {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}

// handle answers one message through send: at once, later or never.
func (s *Server) handle(wire []byte, from netip.Addr, tcp bool, send func([]byte)) {
	client := ""
	if s.opts.ClientName != nil {
		client = s.opts.ClientName(from)
	}
	if client == "" {
		client = from.String()
	}
	s.mu.Lock()
	reply, q := s.respond(wire, client, tcp)
	if q != nil {
		q.Time = time.Now()
		s.log = append(s.log, *q)
		if len(s.log) > s.opts.LogSize {
			s.log = s.log[1:]
		}
	}
	s.mu.Unlock()
	if q != nil && s.opts.OnQuery != nil {
		s.opts.OnQuery(*q)
	}
	switch {
	case reply == nil:
	case q != nil && q.Delay > 0:
		s.after(q.Delay, func() { send(reply) })
	default:
		send(reply)
	}
}

// maxDelayed bounds the replies held back at one time. More are lost, as on a
// server that is overloaded.
const maxDelayed = 10_000

func (s *Server) after(delay time.Duration, f func()) {
	select {
	case s.delayed <- struct{}{}:
	default:
		return
	}
	s.running.Go(func() {
		defer func() { <-s.delayed }()
		timer := time.NewTimer(delay)
		defer timer.Stop()
		select {
		case <-timer.C:
			f()
		case <-s.closed:
		}
	})
}
