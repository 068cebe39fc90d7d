package etcdconf

import (
	"cmp"
	"slices"
	"strings"
)

// DefaultName is the name of a member that is given none.
const DefaultName = "default"

// A Config is a launch of etcd as etcd will read it.
type Config struct {
	Launch
	FromFile bool
	file     Words // the configuration file, as flags
}

// Read reads the configuration file of l, if it names one. A file that is
// missing or malformed sets nothing.
func Read(l Launch, readFile func(name string) ([]byte, error)) Config {
	c := Config{Launch: l}
	if name := c.Get("config-file"); name != "" {
		data, _ := readFile(name)
		c.FromFile, c.file = true, fileFlags(data)
	}
	return c
}

// Get returns the value of a flag, named without dashes, from wherever it is set.
func (c Config) Get(flag string) string {
	if c.FromFile {
		value, _ := c.file.Get("--" + flag)
		return value
	}
	if value, ok := c.Flags.Get("--" + flag); ok {
		return value
	}
	value, _ := c.Env.Get(EnvName(flag))
	return value
}

// Name returns the member's name.
func (c Config) Name() string { return cmp.Or(c.Get("name"), DefaultName) }

// DataDir returns the data directory, which may be relative to the working directory.
func (c Config) DataDir() string { return cmp.Or(c.Get("data-dir"), c.Name()+".etcd") }

// WALDir returns the directory of the WAL, which may be relative to the working directory.
func (c Config) WALDir() string { return cmp.Or(c.Get("wal-dir"), c.DataDir()+"/member/wal") }

// Token returns the token that tells the member's first cluster from others with the same members.
func (c Config) Token() string { return cmp.Or(c.Get("initial-cluster-token"), "etcd-cluster") }

// SRVService returns the labels, such as "_etcd-server-ssl._tcp", under which the
// domain of --discovery-srv lists the peers that speak a scheme.
func (c Config) SRVService(scheme string) string {
	label := "_etcd-server"
	if scheme == "https" {
		label += "-ssl"
	}
	if suffix := c.Get("discovery-srv-name"); suffix != "" {
		label += "-" + strings.ToLower(suffix)
	}
	return label + "._tcp"
}

// JoinsExisting reports whether a member without data will ask its peers for their cluster.
func (c Config) JoinsExisting() bool { return c.Get("initial-cluster-state") == "existing" }

// NamesPeers reports whether the member is told how to find others.
func (c Config) NamesPeers() bool { return c.Get("initial-cluster") != "" || c.Discovers() }

// Discovers reports whether the member asks DNS or a discovery service who its peers are.
func (c Config) Discovers() bool {
	return slices.ContainsFunc([]string{"discovery-srv", "discovery", "discovery-endpoints"},
		func(flag string) bool { return c.Get(flag) != "" })
}

// ForcesNewCluster reports whether --force-new-cluster is on.
func (c Config) ForcesNewCluster() bool { return c.IsOn("force-new-cluster") }

// IsOn reports whether a switch, named without dashes, is on.
func (c Config) IsOn(flag string) bool {
	value, flagged := c.Flags.Get("--" + flag)
	return flagged && value == "" && !c.FromFile ||
		slices.Contains([]string{"true", "1", "t"}, strings.ToLower(c.Get(flag)))
}

// InitialPeerURLs returns the URLs of --initial-cluster.
func (c Config) InitialPeerURLs() []string {
	var urls []string
	for peer := range strings.SplitSeq(c.Get("initial-cluster"), ",") {
		_, url, _ := strings.Cut(peer, "=")
		urls = append(urls, url)
	}
	return urls
}

// An InitialPeer is one entry of --initial-cluster. A member with several URLs has several.
type InitialPeer struct{ Name, URL string }

// ParseInitialCluster reads a value of --initial-cluster, less the entries that lack a "=".
func ParseInitialCluster(list string) []InitialPeer {
	var peers []InitialPeer
	for entry := range strings.SplitSeq(list, ",") {
		if name, url, ok := strings.Cut(strings.TrimSpace(entry), "="); ok {
			peers = append(peers, InitialPeer{name, url})
		}
	}
	return peers
}
