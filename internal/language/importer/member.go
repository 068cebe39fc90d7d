package importer

import (
	"cmp"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/cmdline"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
)

// A member is one etcd and its host.
type member struct {
	from     *source // nil if it is only mentioned
	origin   string  // where it is described, for a comment
	settings []setting
	image    string
	aliases  []string // names that a container runtime resolves to it
	refused  string   // a switch and the word after it, at which etcd stops

	unit         *systemd.Service // if systemd does more than start it; then restart is empty
	restart      string
	restartDelay time.Duration
	dir          string

	env          cmdline.Env // all its variables, with the secrets; never for the scenario
	packaged     release     // that of a package or a download
	container    *container
	entry        *entrypoint // if only running a script can tell how etcd starts
	runNames     []string    // its container's name, which links refer to
	linked       []link
	hosts        []hostsEntry // of its container
	guessedNames []string     // names of its container that only a guess resolves
	group        string       // members of one group share a machine, unless their URLs part them
	machine      *machine     // if it is bridged
	obstacle     string       // why it cannot even start
	portTaken    takenPort
	dataReadOnly bool
	dataVolatile bool // each start finds it empty
	enablesAuth  bool
	waitsFor     []*member // whose health it needs to start
	awaited      bool      // some service needs its health

	host    string
	addrs   []netip.Addr
	learner bool
	joins   bool // it is added to a running cluster
	notes   notes
}

// A medium is how a setting reaches etcd.
type medium int

const (
	asFlag medium = iota
	asVariable
	inFile
)

// A setting is one of etcd's options.
type setting struct {
	medium medium
	name   string // that of the flag, without dashes in front
	value  string // a list is joined by commas
	key    string // as spelled in the environment or the file
	bare   bool   // a flag without a value, or YAML without quotes

	section string // the YAML mapping that holds key, if not the top one
	list    bool   // a YAML list
	until   string // the first etcd release that lacks the flag
}

// The settings that hold a member's own URLs.
const (
	advertisePeer   = "initial-advertise-peer-urls"
	listenPeer      = "listen-peer-urls"
	advertiseClient = "advertise-client-urls"
	listenClient    = "listen-client-urls"
)

func ownURLSettings() []string {
	return []string{advertisePeer, listenPeer, listenClient, advertiseClient, "listen-client-http-urls", "listen-metrics-urls"}
}

func (c *cluster) newMember(from *source, origin string, etcd cmdline.Etcd) *member {
	m := &member{from: from, origin: origin, image: etcd.Image, aliases: etcd.Names, runNames: etcd.Names, env: etcd.Env}
	if root, ok := treeRoot(from.path); ok && isHostName(path.Base(root)) {
		m.host = path.Base(root)
	}
	if addr, err := netip.ParseAddr(etcd.Addr); err == nil {
		m.addrs = []netip.Addr{addr}
	}
	m.addArgs(etcd.Args)
	for _, kv := range etcd.Env {
		// etcd reads no other variable, and the others are where secrets are.
		if key, value, _ := strings.Cut(kv, "="); etcdconf.IsEnvName(key) && cmdline.IsName(key) {
			m.settings = append(m.settings, setting{medium: asVariable, name: etcdconf.FlagName(key), key: key, value: value})
		}
	}
	m.readContainer(etcd.Container, from.path)
	c.members = append(c.members, m)
	return m
}

func (m *member) addArgs(args []string) {
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		if !strings.HasPrefix(args[i], "-") || !isFlagName(name) {
			m.refused = cmp.Or(m.refused, omitted)
			m.notes.addf("Argument %d is not a flag, and etcd refuses it. The unit below keeps that mistake.", i+1)
			continue
		}
		s := setting{name: name, value: value, bare: !joined}
		if !joined && i+1 < len(args) && takesValue(name, args[i+1]) {
			i++
			s.value, s.bare = args[i], false
		} else if !joined && i+1 < len(args) && etcdconf.IsSwitch(name) && !strings.HasPrefix(args[i+1], "-") {
			i++
			m.refuse(name, args[i])
			continue
		}
		m.settings = append(slices.DeleteFunc(m.settings, func(o setting) bool { return o.name == name }), s)
	}
}

// refuse keeps the mistake of a blank between a switch and its value.
func (m *member) refuse(name, word string) {
	if _, err := strconv.ParseBool(word); err != nil {
		word = omitted
	}
	m.refused = strings.TrimSpace(m.refused + " --" + name + " " + word)
	m.notes.addf("etcd refuses a word after --%s, which takes a value only after \"=\". The unit below keeps that mistake.", name)
}

// takesValue reports whether the word after a flag is its value. A secret may look like a flag.
func takesValue(name, next string) bool {
	if isHarmless(name) {
		return !etcdconf.IsSwitch(name) && !strings.HasPrefix(next, "-")
	}
	return isSecret(name) || !strings.HasPrefix(next, "--")
}

func isFlagName(name string) bool {
	return name != "" && len(name) < 80 && name[0] != '.' && name[0] != '_' && cmdline.IsName(strings.NewReplacer("-", "_", ".", "_").Replace(name))
}

// medium returns how etcd is configured. A configuration file silences the rest.
func (m *member) medium() medium {
	has := func(medium medium) bool {
		return slices.ContainsFunc(m.settings, func(s setting) bool { return s.medium == medium })
	}
	switch {
	case has(inFile):
		return inFile
	case has(asVariable) && !has(asFlag):
		return asVariable
	}
	return asFlag
}

// find returns the setting that etcd would obey, or nil.
func (m *member) find(name string) *setting {
	file := m.medium() == inFile
	for i, s := range m.settings {
		if s.name == name && file == (s.medium == inFile) {
			return &m.settings[i]
		}
	}
	return nil
}

func (m *member) get(name string) string {
	if s := m.find(name); s != nil {
		return s.value
	}
	return ""
}

// set changes a setting, or adds it in the member's own style.
func (m *member) set(name, value string) {
	if s := m.find(name); s != nil {
		s.value, s.bare = value, false
		return
	}
	s := setting{medium: m.medium(), name: name, key: name, value: value}
	if s.medium == asVariable {
		s.key = etcdconf.EnvName(name)
	}
	m.settings = append(m.settings, s)
}

// drop removes settings, and reports whether one of them had a value.
func (m *member) drop(names ...string) (had bool) {
	m.settings = slices.DeleteFunc(m.settings, func(s setting) bool {
		match := slices.Contains(names, s.name)
		had = had || match && s.value != ""
		return match
	})
	return had
}

func (m *member) name() string { return cmp.Or(m.get("name"), etcdconf.DefaultName) }

// urls returns the TCP URLs in some settings.
func (m *member) urls(names ...string) []*url.URL {
	var urls []*url.URL
	for _, name := range names {
		urls = append(urls, parseURLs(strings.Split(m.get(name), ","))...)
	}
	return urls
}

// parseURLs returns the TCP URLs that name a host.
func parseURLs(texts []string) []*url.URL {
	urls := etcdconf.ParseURLs(strings.Join(texts, ","))
	return slices.DeleteFunc(urls, func(u *url.URL) bool { return u.Hostname() == "" })
}

// A peer is what others say about a member.
type peer struct {
	name       string
	peerURLs   []string
	clientURLs []string
}

// initialCluster returns the entries of --initial-cluster, one for each name.
func (m *member) initialCluster() []peer {
	var peers []peer
	for _, entry := range etcdconf.ParseInitialCluster(m.get("initial-cluster")) {
		if i := slices.IndexFunc(peers, func(p peer) bool { return p.name == entry.Name }); i >= 0 {
			peers[i].peerURLs = append(peers[i].peerURLs, entry.URL)
		} else if len(peers) <= maxMembers {
			peers = append(peers, peer{name: entry.Name, peerURLs: []string{entry.URL}})
		}
	}
	return peers
}

func (m *member) clone() *member {
	twin := *m
	twin.settings, twin.notes = slices.Clone(m.settings), slices.Clone(m.notes)
	return &twin
}
