// Package hunt makes up the scenarios of a campaign that was given none.
//
// A [Setup] says what a run is made of: the cluster, its settings, the load and the kinds of
// fault. This package draws, varies and simplifies setups, and writes each as a scenario. It
// runs nothing, and knows nothing of any bug.
package hunt

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/search/fuzz"
	"github.com/etcdsim/etcdsim/internal/world/traffic"
)

// A Discovery is how members name each other. Its value is the option of "cluster".
type Discovery string

// The ways of discovery.
const (
	Addresses Discovery = ""
	Names     Discovery = "names"
	SRV       Discovery = "srv"
)

// A Setup is all that a run has beside its schedule. Corpora hold it as JSON.
type Setup struct {
	Members   int       `json:"members"`
	TLS       bool      `json:"tls,omitempty"`
	Discovery Discovery `json:"discovery,omitempty"`
	// Settings are flags and variables, as [etcdconf.Version.Spell] takes them.
	Settings  []string `json:"settings,omitempty"`
	LateStart bool     `json:"late_start,omitempty"` // chaos makes the first starts

	Load       []traffic.Kind `json:"load,omitempty"`
	Rate       int            `json:"rate"`
	Plain      bool           `json:"plain,omitempty"`       // no unusual requests
	ClientHost bool           `json:"client_host,omitempty"` // the clients have a host of their own

	Faults []faults.Kind `json:"faults,omitempty"`
	Length time.Duration `json:"length"`

	etcd etcdconf.Version
	// In an upgrade, the names of the first release and of all.
	foundedOn string
	releases  []string
}

const (
	maxMembers = 9
	clientHost = "app"
	// warmUp lets the load write something that faults can harm.
	warmUp = 500 * time.Millisecond
	// overtime is how long the load outlasts the plan. A step such as a join can take minutes, which cost little only in silence.
	overtime = 2 * time.Second
)

// Setups makes setups for one release of etcd.
type Setups struct{ Etcd etcdconf.Version }

// Decode reads a setup of a corpus, which may have been made for another release.
func (all Setups) Decode(data []byte) (fuzz.Setup, error) {
	s := Setup{etcd: all.Etcd}
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, err
	}
	if s.Members < 1 || s.Members > maxMembers {
		return nil, fmt.Errorf("it has %d members", s.Members)
	}
	return s, nil
}

// Text returns the scenario.
func (s Setup) Text() string {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	members := strings.Join(s.hosts(), " ")
	line("cluster %s%s", s.clusterOptions(), members)
	if len(s.Load) > 0 && s.ClientHost {
		line("host %s 10.0.0.200", clientHost)
	}
	if s.foundedOn != "" && s.foundedOn != engine.DefaultVersion {
		line("version %s %s", commas(s.hosts()), s.foundedOn)
	}
	flags, env := s.etcd.Spell(s.Settings)
	if s.hasAuth() {
		flags = append(flags, "--bcrypt-cost=4") // at the default, hashing passwords takes most of a run's CPU
	}
	if len(flags) > 0 {
		line("flags %s %s", commas(s.hosts()), strings.Join(flags, " "))
	}
	if len(env) > 0 {
		line("setenv %s %s", commas(s.hosts()), strings.Join(env, " "))
	}
	if !s.startsLate() {
		line("start %s", members)
		line("eventually healthy %s", members)
	}
	if len(s.Load) > 0 {
		line("load start %s", s.loadOptions())
	}
	if len(s.Faults) == 0 {
		line("oracles")
		line("sleep %v", s.Length)
	} else {
		if len(s.Load) > 0 && !s.startsLate() {
			line("sleep %v", warmUp)
		}
		line("chaos -for=%v -faults=%s -keep-settings%s", s.Length, commas(s.Faults), s.versionsOption())
	}
	switch {
	case s.hasAuth(): // the stop turns auth off, and every member must serve while it is on
		line("eventually converged\nload stop")
	case len(s.Load) > 0:
		line("load stop\neventually converged")
	default:
		line("eventually converged")
	}
	return text.String()
}

// Ingredients names the parts of the load without which some bugs cannot show.
func (s Setup) Ingredients() (names []string) {
	if s.hasAuth() {
		names = append(names, "auth")
	}
	if len(s.Load) > 0 && !s.Plain {
		names = append(names, "unusual requests")
	}
	return names
}

func (s Setup) versionsOption() string {
	if len(s.releases) == 0 {
		return ""
	}
	return " -versions=" + commas(s.releases)
}

func (s Setup) hasAuth() bool { return slices.Contains(s.Load, traffic.Auth) }

// startsLate is false with auth, which only a running cluster can turn on.
func (s Setup) startsLate() bool { return s.LateStart && len(s.Faults) > 0 && !s.hasAuth() }

func (s Setup) hosts() []string {
	names := make([]string, s.Members)
	for i := range names {
		names[i] = fmt.Sprint("n", i+1)
	}
	return names
}

func (s Setup) clusterOptions() (options string) {
	if s.TLS {
		options = "-tls "
	}
	if s.Discovery != Addresses {
		options += "-" + string(s.Discovery) + " "
	}
	return options
}

func (s Setup) loadOptions() string {
	options := "-kind=" + commas(s.Load)
	if s.Rate != traffic.DefaultRate {
		options += fmt.Sprint(" -rate=", s.Rate)
	}
	if s.Plain {
		options += " -plain"
	}
	if len(s.Faults) > 0 {
		options += fmt.Sprint(" -for=", s.Length+overtime)
	}
	if s.ClientHost {
		options += " -on=" + clientHost
	}
	return options
}

func commas[T ~string](list []T) string {
	words := make([]string, len(list))
	for i, word := range list {
		words[i] = string(word)
	}
	return strings.Join(words, ",")
}
