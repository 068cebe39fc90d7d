package fakedns

import (
	"cmp"
	"slices"
	"time"

	"github.com/miekg/dns"
)

// DefaultNegativeTTL is how long a [Cache] keeps a negative answer from a zone without an SOA record.
const DefaultNegativeTTL = 5 * time.Minute

// maxCached bounds the answers in one cache. A full one starts anew.
const maxCached = 10_000

// A Cache stands for a caching resolver that some clients share. It keeps each answer for its TTL,
// and a negative one for as long as the zone's SOA record says (RFC 2308). Faults that spoil or
// delay answers strike only the questions that it has to pass on.
type Cache struct {
	Clients  []string      // empty for all
	Negative time.Duration // if set, how long a negative answer is kept, whatever the SOA record says
	Max      time.Duration // if set, the longest that any answer is kept
}

type cache struct {
	Cache
	held map[cacheKey]cached
}

// A cacheKey has no type for a name that does not exist, which holds for every type.
type cacheKey struct {
	node
	qtype uint16
}

type cached struct {
	rcode      int
	answer, ns []dns.RR
	until      time.Time
}

// AddCache puts an empty cache in front of the server, until remove is called. A client
// that has several uses the newest.
func (s *Server) AddCache(c Cache) (remove func()) {
	c.Clients = slices.Clone(c.Clients)
	added := &cache{c, map[cacheKey]cached{}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.caches = append(s.caches, added)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.caches = slices.DeleteFunc(s.caches, func(other *cache) bool { return other == added })
	}
}

// FlushCaches empties every cache.
func (s *Server) FlushCaches() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.caches {
		clear(c.held)
	}
}

// cacheFor returns the client's cache, or nil, and its key for a question. A client that has
// records of its own shares no answer with the others.
func (s *Server) cacheFor(client string, question dns.Question) (*cache, cacheKey) {
	key := cacheKey{node{name: canonical(question.Name)}, question.Qtype}
	if s.store.below[node{".", client}] > 0 {
		key.client = client
	}
	for _, c := range slices.Backward(s.caches) {
		if len(c.Clients) == 0 || slices.Contains(c.Clients, client) {
			return c, key
		}
	}
	return nil, key
}

// recall fills in the reply, with the time that is left as each TTL, if the cache has the answer.
func (c *cache) recall(key cacheKey, reply *dns.Msg) bool {
	for _, key := range []cacheKey{key, {node: key.node}} {
		held := c.held[key]
		if left := time.Until(held.until); left > 0 {
			reply.Authoritative, reply.Rcode = false, held.rcode
			reply.Answer, reply.Ns = withTTL(held.answer, left), withTTL(held.ns, left)
			return true
		}
	}
	return false
}

func withTTL(records []dns.RR, left time.Duration) (copies []dns.RR) {
	for _, rr := range records {
		rr = dns.Copy(rr)
		rr.Header().Ttl = uint32(left / time.Second)
		copies = append(copies, rr)
	}
	return copies
}

// keep ignores a failure.
func (c *cache) keep(key cacheKey, reply *dns.Msg) {
	if reply.Rcode != dns.RcodeSuccess && reply.Rcode != dns.RcodeNameError {
		return
	}
	var spans []time.Duration
	for _, rr := range reply.Answer {
		spans = append(spans, ttlOf(rr))
	}
	for _, soa := range reply.Ns {
		span := ttlOf(soa)
		if soa.Header().Name == "." {
			span = DefaultNegativeTTL
		}
		spans = append(spans, cmp.Or(c.Negative, span))
	}
	if c.Max > 0 {
		spans = append(spans, c.Max)
	}
	if reply.Rcode == dns.RcodeNameError && len(reply.Answer) == 0 {
		key.qtype = 0
	}
	if len(c.held) >= maxCached {
		clear(c.held)
	}
	c.held[key] = cached{reply.Rcode, slices.Clone(reply.Answer), slices.Clone(reply.Ns), time.Now().Add(slices.Min(spans))}
}

func ttlOf(rr dns.RR) time.Duration { return time.Duration(rr.Header().Ttl) * time.Second }
