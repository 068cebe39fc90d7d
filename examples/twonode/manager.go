package twonode

import (
	"maps"
	"net"
	"net/rpc"
	"strconv"
	"sync"
	"time"
)

// A State is what the cluster manager holds a node's etcd to be doing.
type State int

// The states.
const (
	Stopped State = iota
	Starting
	Active
	Stopping
)

// An Attribute names a value that the nodes share.
type Attribute string

const (
	standaloneNode Attribute = "standalone_node"
	learnerNode    Attribute = "learner_node"
	// Each node has these two.
	revision        Attribute = "revision"
	forceNewCluster Attribute = "force_new_cluster" // lost on reboot
)

func (a Attribute) of(n Node) Attribute { return a + "/" + Attribute(n.Name) }

// Attributes are the shared values. One that is not set is empty.
type Attributes map[Attribute]string

func (attrs Attributes) revision(n Node) uint64 {
	index, _ := strconv.ParseUint(attrs[revision.of(n)], 10, 64) // zero if it was never saved
	return index
}

// gather is how long the manager collects requests before it begins a round.
const gather = 2 * time.Second

// ServeManager runs the cluster manager until l is closed.
func ServeManager(l net.Listener) error {
	m := &manager{attrs: Attributes{}, states: map[string]State{}, asked: map[string]State{}}
	m.changed.L = &m.mu
	server := rpc.NewServer()
	if err := server.RegisterName("Manager", m); err != nil {
		return err
	}
	go m.playRounds()
	server.Accept(l)
	return nil
}

// A manager lets starts and stops run in rounds, like Pacemaker's transitions: all
// in a round see the same states, and the next round waits for them to end.
type manager struct {
	mu      sync.Mutex
	changed sync.Cond
	attrs   Attributes
	states  map[string]State // by node
	asked   map[string]State // for the next round
	round   map[string]State // the states as the latest round began
}

func (m *manager) playRounds() {
	m.mu.Lock()
	for {
		for len(m.asked) == 0 || m.busy() {
			m.changed.Wait()
		}
		m.mu.Unlock()
		time.Sleep(gather)
		m.mu.Lock()
		maps.Copy(m.states, m.asked)
		clear(m.asked)
		m.round = maps.Clone(m.states)
		m.changed.Broadcast()
	}
}

func (m *manager) busy() bool {
	for _, state := range m.states {
		if state == Starting || state == Stopping {
			return true
		}
	}
	return false
}

// A Move is a node's step into a state.
type Move struct {
	Node string
	To   State
}

// Begin waits for a round in which the node may start or stop.
func (m *manager) Begin(move Move, round *map[string]State) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.asked[move.Node] = move.To
	m.changed.Broadcast()
	for m.states[move.Node] != move.To {
		m.changed.Wait()
	}
	*round = m.round
	return nil
}

// End records how a start or a stop came out.
func (m *manager) End(move Move, _ *struct{}) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.states[move.Node] = move.To
	m.changed.Broadcast()
	return nil
}

// State tells a node's state now.
func (m *manager) State(node string, state *State) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	*state = m.states[node]
	return nil
}

// Update merges changes into the attributes, and returns them all.
func (m *manager) Update(changes Attributes, all *Attributes) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.Copy(m.attrs, changes)
	*all = maps.Clone(m.attrs)
	return nil
}
