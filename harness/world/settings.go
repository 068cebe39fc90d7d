package world

import (
	"cmp"
	"net/url"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/etcdsim/etcdsim/internal/textfile"
)

// launch is what a program is started with.
type launch struct {
	flags, env words
	dir        string
}

// settings is a launch of etcd as etcd will read it.
type settings struct {
	launch
	fromFile bool
	file     words // the configuration file, as flags
}

func envName(flag string) string {
	return "ETCD_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// get returns the value of a flag, named without dashes, from wherever it is set.
func (s settings) get(flag string) string {
	if s.fromFile { // etcd then ignores flags and variables
		value, _ := s.file.get("--" + flag)
		return value
	}
	if value, ok := s.flags.get("--" + flag); ok {
		return value
	}
	value, _ := s.env.get(envName(flag))
	return value
}

func (s settings) name() string { return cmp.Or(s.get("name"), "default") }

func (s settings) dataDir() string { return cmp.Or(s.get("data-dir"), s.name()+".etcd") }

func (s settings) walDir() string { return cmp.Or(s.get("wal-dir"), s.dataDir()+"/member/wal") }

// port is one of etcd's two services.
type port struct{ name, listen, advertise, fallback string }

func clientPort() port {
	return port{"client", "listen-client-urls", "advertise-client-urls", "http://localhost:2379"}
}

func peerPort() port {
	return port{"peer", "listen-peer-urls", "initial-advertise-peer-urls", "http://localhost:2380"}
}

func (s settings) listenURLs(p port) []*url.URL {
	return parseURLs(cmp.Or(s.get(p.listen), p.fallback))
}

func (s settings) advertisedURLs(p port) []*url.URL {
	return parseURLs(cmp.Or(s.get(p.advertise), p.fallback))
}

// parseURLs leaves out Unix sockets, and what etcd will refuse by itself.
func parseURLs(list string) []*url.URL {
	var urls []*url.URL
	for text := range strings.SplitSeq(list, ",") {
		if u, err := url.Parse(strings.TrimSpace(text)); err == nil && (u.Scheme == "http" || u.Scheme == "https") {
			urls = append(urls, u)
		}
	}
	return urls
}

// readSettings reads the configuration file of l, if it names one. A file that is
// missing or malformed sets nothing: etcd will say what is wrong with it.
func (w *World) readSettings(h *host, l launch) settings {
	s := settings{launch: l}
	if name := s.get("config-file"); name != "" {
		data, _ := w.ReadFile(hostFile(h, l.dir, name))
		s.fromFile, s.file = true, fileFlags(data)
	}
	return s
}

// launchSettings returns what the service's process would start with now.
func (w *World) launchSettings(s *service) settings {
	w.mu.Lock()
	l := s.launch
	for _, flag := range s.overrides {
		l.flags = l.flags.with(flag)
	}
	w.mu.Unlock()
	return w.readSettings(s.host, l)
}

// nextSettings returns what etcd would start with now. An embedder is taken to repeat itself.
func (w *World) nextSettings(s *service) settings {
	w.mu.Lock()
	embedded := s.embedded
	w.mu.Unlock()
	if embedded != nil {
		return *embedded
	}
	return w.launchSettings(s)
}

// settingsOf returns what etcd runs with, or else would start with.
func (w *World) settingsOf(s *service) settings {
	if r := w.liveRun(s); r != nil {
		return r.settings
	}
	return w.nextSettings(s)
}

type transportSecurity struct {
	Cert      string   `json:"cert-file"`
	Key       string   `json:"key-file"`
	CA        string   `json:"trusted-ca-file"`
	CNs       []string `json:"allowed-cn"`
	Hostnames []string `json:"allowed-hostname"`
}

// fileFlags translates the parts of etcd's YAML that the harness needs.
func fileFlags(data []byte) words {
	var file struct {
		Name            string            `json:"name"`
		DataDir         string            `json:"data-dir"`
		WALDir          string            `json:"wal-dir"`
		ListenClient    string            `json:"listen-client-urls"`
		ListenPeer      string            `json:"listen-peer-urls"`
		AdvertiseClient string            `json:"advertise-client-urls"`
		AdvertisePeer   string            `json:"initial-advertise-peer-urls"`
		SRV             string            `json:"discovery-srv"`
		Client          transportSecurity `json:"client-transport-security"`
		Peer            transportSecurity `json:"peer-transport-security"`
	}
	_ = yaml.Unmarshal([]byte(textfile.Clean(data)), &file) // keep the fields that did parse
	return words{
		"--name=" + file.Name,
		"--data-dir=" + file.DataDir,
		"--wal-dir=" + file.WALDir,
		"--listen-client-urls=" + file.ListenClient,
		"--listen-peer-urls=" + file.ListenPeer,
		"--advertise-client-urls=" + file.AdvertiseClient,
		"--initial-advertise-peer-urls=" + file.AdvertisePeer,
		"--discovery-srv=" + file.SRV,
		"--cert-file=" + file.Client.Cert,
		"--key-file=" + file.Client.Key,
		"--trusted-ca-file=" + file.Client.CA,
		"--client-cert-allowed-hostname=" + strings.Join(file.Client.Hostnames, ","),
		"--peer-cert-file=" + file.Peer.Cert,
		"--peer-key-file=" + file.Peer.Key,
		"--peer-trusted-ca-file=" + file.Peer.CA,
		"--peer-cert-allowed-cn=" + strings.Join(file.Peer.CNs, ","),
		"--peer-cert-allowed-hostname=" + strings.Join(file.Peer.Hostnames, ","),
	}
}

// set gives a flag a value, through its variable if that is in use: etcd refuses both at once.
func (l *launch) set(flag, value string) {
	if _, ok := l.env.get(envName(flag)); ok {
		l.env = l.env.with(envName(flag) + "=" + value)
		return
	}
	l.flags = l.flags.with("--" + flag + "=" + value)
}

// setDefault gives a flag a value unless it has one.
func (l *launch) setDefault(flag, value string) {
	if l.flags.index("--"+flag) < 0 && l.env.index(envName(flag)) < 0 {
		l.set(flag, value)
	}
}

func (l *launch) unset(flag string) {
	l.flags, l.env = l.flags.without("--"+flag), l.env.without(envName(flag))
}
