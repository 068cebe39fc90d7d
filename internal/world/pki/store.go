package pki

import (
	"slices"
	"sync"
)

// A Store holds the authorities whose keys a world has. It is safe for concurrent
// use, and the zero value is empty.
type Store struct {
	mu    sync.Mutex
	names []string
	cas   []*Authority
}

// Named returns the authority of that name, which it makes on first use.
func (s *Store) Named(name string) (*Authority, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.Index(s.names, name); at >= 0 {
		return s.cas[at], nil
	}
	ca, err := NewAuthority(name)
	if err != nil {
		return nil, err
	}
	s.names, s.cas = append(s.names, name), append(s.cas, ca)
	return ca, nil
}

// Find returns the oldest authority that fits, or nil.
func (s *Store) Find(fits func(*Authority) bool) *Authority {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.IndexFunc(s.cas, fits); at >= 0 {
		return s.cas[at]
	}
	return nil
}
