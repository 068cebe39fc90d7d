package fakedns

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/miekg/dns"
)

// MaxRecords is the most entries that a server holds, and the most records in a zone file.
const MaxRecords = 50_000

func errTooMany() error {
	return fmt.Errorf("more than %d DNS records; keep only those that are asked for", MaxRecords)
}

// An Entry is a record that a server holds.
type Entry struct {
	Record
	Client string // the only client that gets it; empty for all
}

// A node is a canonical name as one client sees it, or as all do.
type node struct{ name, client string }

type stored struct {
	Entry
	rr    dns.RR
	order int
}

// A store holds the records.
type store struct {
	at    map[node][]stored
	below map[node]int // entries at or under a name, so that empty non-terminals exist
	size  int
	added int
}

// Add serves a record after those that its name already has. With clients, only
// they get it, in place of the common records of that name and type. Adding a
// record twice changes nothing. On an error nothing is added.
func (s *Server) Add(r Record, clients ...string) error {
	rr, err := parseRR(r.String())
	if err != nil {
		return err
	}
	if len(clients) == 0 {
		clients = []string{""}
	}
	clients = slices.Compact(slices.Sorted(slices.Values(clients)))
	name := canonical(rr.Header().Name)
	rr.Header().Name = name
	s.mu.Lock()
	defer s.mu.Unlock()
	var fresh []node
	for _, client := range clients {
		n := node{name, client}
		held := s.store.at[n]
		if slices.ContainsFunc(held, func(e stored) bool { return dns.IsDuplicate(e.rr, rr) }) {
			continue
		}
		if i := slices.IndexFunc(held, func(e stored) bool { return clash(e.rr, rr) }); i >= 0 {
			return fmt.Errorf("cannot add %q beside %q: a name with a CNAME has no other record; remove one first", recordOf(rr), held[i].Record)
		}
		fresh = append(fresh, n)
	}
	if s.store.size+len(fresh) > MaxRecords {
		return errTooMany()
	}
	for _, n := range fresh {
		s.store.added++
		s.store.at[n] = append(s.store.at[n], stored{Entry{recordOf(rr), n.client}, rr, s.store.added})
		s.store.count(n, +1)
	}
	return nil
}

// clash reports whether two different records may not share a name.
func clash(a, b dns.RR) bool {
	types := []uint16{a.Header().Rrtype, b.Header().Rrtype}
	return slices.Contains(types, dns.TypeCNAME) && !slices.Contains(types, dns.TypeRRSIG) && !slices.Contains(types, dns.TypeNSEC)
}

func (st *store) count(n node, delta int) {
	st.size += delta
	for ; ; n.name = parent(n.name) {
		if st.below[n] += delta; st.below[n] == 0 {
			delete(st.below, n)
		}
		if n.name == "." {
			return
		}
	}
}

// Remove deletes the records of a name, whichever clients they are for, and
// returns them in the order they were added. A type, and then data in zone syntax,
// narrow the choice unless they are empty. It is an error if nothing matches.
func (s *Server) Remove(name, rtype, data string) ([]Entry, error) {
	name, rtype = canonical(name), strings.ToUpper(rtype)
	var exact dns.RR
	if data != "" {
		var err error
		if exact, err = parseRR(name + " " + rtype + " " + data); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var removed []Entry
	var kept []string
	for _, e := range s.store.sorted(func(n node) bool { return n.name == name }) {
		if rtype != "" && e.Type != rtype || exact != nil && !dns.IsDuplicate(e.rr, exact) {
			kept = append(kept, e.Type+" "+e.Data)
			continue
		}
		n := node{name, e.Client}
		s.store.at[n] = slices.DeleteFunc(s.store.at[n], func(o stored) bool { return o.order == e.order })
		if len(s.store.at[n]) == 0 {
			delete(s.store.at, n)
		}
		s.store.count(n, -1)
		removed = append(removed, e.Entry)
	}
	switch {
	case len(removed) > 0:
		return removed, nil
	case len(kept) == 0:
		return nil, fmt.Errorf("%s has no records to remove", plainName(name))
	}
	return nil, fmt.Errorf("%s has no record %q to remove; it has: %s",
		plainName(name), strings.TrimSpace(rtype+" "+data), strings.Join(kept[:min(len(kept), 10)], ", "))
}

// Entries returns all that the server holds, in the order it was added.
func (s *Server) Entries() []Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	var entries []Entry
	for _, e := range s.store.sorted(func(node) bool { return true }) {
		entries = append(entries, e.Entry)
	}
	return entries
}

func (st *store) sorted(keep func(node) bool) []stored {
	var all []stored
	for n, held := range st.at {
		if keep(n) {
			all = append(all, held...)
		}
	}
	slices.SortFunc(all, func(a, b stored) int { return cmp.Compare(a.order, b.order) })
	return all
}
