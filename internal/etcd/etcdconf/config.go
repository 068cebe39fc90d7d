// Package etcdconf is the one model of how an etcd is configured.
//
// etcd takes each setting from a flag, or else from a variable: --data-dir or
// ETCD_DATA_DIR. With --config-file it ignores both, and reads YAML. A [Launch] is
// what a process is started with, and [Read] turns that into the [Config] that etcd
// will see. The package does not know whether a launch came from a scenario, a
// unit, a manifest or a log, and it does not judge one: etcd says what is wrong.
package etcdconf

import (
	"cmp"
	"slices"
	"strings"
)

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
func (c Config) Name() string { return cmp.Or(c.Get("name"), "default") }

// DataDir returns the data directory, which may be relative to the working directory.
func (c Config) DataDir() string { return cmp.Or(c.Get("data-dir"), c.Name()+".etcd") }

// WALDir returns the directory of the WAL, which may be relative to the working directory.
func (c Config) WALDir() string { return cmp.Or(c.Get("wal-dir"), c.DataDir()+"/member/wal") }

// JoinsExisting reports whether a member without data will ask its peers for their cluster.
func (c Config) JoinsExisting() bool { return c.Get("initial-cluster-state") == "existing" }

// NamesPeers reports whether the member is told how to find others.
func (c Config) NamesPeers() bool {
	return slices.ContainsFunc([]string{"initial-cluster", "discovery-srv", "discovery", "discovery-endpoints"},
		func(flag string) bool { return c.Get(flag) != "" })
}

// ForcesNewCluster reports whether --force-new-cluster is on.
func (c Config) ForcesNewCluster() bool {
	value, flagged := c.Flags.Get("--force-new-cluster")
	return flagged && value == "" || slices.Contains([]string{"true", "1", "t"}, strings.ToLower(c.Get("force-new-cluster")))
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
