package world

import (
	"cmp"
	"net"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/pki"
)

// access is what a client on a host has at hand. A path is "" if there is no such file.
type access struct{ endpoint, cert, key, cacert string }

// accessOf returns the host's own endpoint, and its certificates: those of
// /etc/etcd, or else those that its etcd uses.
func (w *World) accessOf(s *service) access {
	cfg, h := w.settingsOf(s), s.host
	find := func(standard, flag string) string {
		for _, file := range []string{standard, cfg.get(flag)} {
			if name := hostFile(h, cfg.dir, file); file != "" && w.has(name) {
				return path.Join("/", strings.TrimPrefix(name, h.name))
			}
		}
		return ""
	}
	a := access{cert: find(certFile, "cert-file"), key: find(keyFile, "key-file"), cacert: find(caFile, "trusted-ca-file")}
	if a.cert == "" || a.key == "" {
		a.cert, a.key = "", ""
	}
	served, _ := w.ReadFile(hostFile(h, cfg.dir, cfg.get("cert-file"))) // without it, any name will do
	a.endpoint = ownEndpoint(cfg, w.addrs(h)[0], served)
	return a
}

// ownEndpoint goes by where etcd listens, because what it advertises may be the
// very mistake under test. Where it listens everywhere, it prefers a name or
// address that etcd's certificate covers.
func ownEndpoint(cfg settings, own netip.Addr, certPEM []byte) string {
	urls := cfg.listenURLs(clientPort())
	if len(urls) == 0 {
		first, _, _ := strings.Cut(cfg.get(clientPort().listen), ",")
		return first
	}
	u := urls[0]
	if addr, err := netip.ParseAddr(u.Hostname()); err != nil || !addr.IsUnspecified() {
		return u.Scheme + "://" + u.Host
	}
	names := []string{own.String(), "127.0.0.1", "localhost"}
	for _, advertised := range cfg.advertisedURLs(clientPort()) {
		names = append(names, advertised.Hostname())
	}
	at := max(0, slices.IndexFunc(names, func(name string) bool { return pki.Covers(certPEM, name) }))
	return u.Scheme + "://" + net.JoinHostPort(names[at], u.Port())
}

// equipEtcdctl adds what the command leaves open. etcdctl refuses a setting that
// comes as both a flag and a variable, so either one counts.
func (w *World) equipEtcdctl(s *service, cmd Command) (Command, error) {
	api, chosen := words(cmd.Env).get("ETCDCTL_API")
	if !chosen {
		old, err := w.defaultsToV2(s.host)
		if err != nil {
			return cmd, err
		} else if old {
			cmd.Env = words(cmd.Env).with("ETCDCTL_API=3")
		}
	}
	cmd.Args = append(etcdctlDefaults(cmd, w.accessOf(s), api == "2"), cmd.Args...)
	return cmd, nil
}

func etcdctlDefaults(cmd Command, a access, v2 bool) (flags []string) {
	args := cmd.Args
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	names := func(flags ...string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool {
			variable := "ETCDCTL" + strings.TrimPrefix(envName(strings.TrimLeft(flag, "-")), "ETCD")
			return words(args).index(flag) >= 0 || words(cmd.Env).index(variable) >= 0
		})
	}
	cert, key, cacert := "--cert", "--key", "--cacert"
	if v2 {
		cert, key, cacert = "--cert-file", "--key-file", "--ca-file"
	}
	if !names("--endpoints", "--discovery-srv", "-d", "--endpoint", "--peers", "-C", "-D") {
		if flags = append(flags, "--endpoints="+a.endpoint); strings.HasPrefix(a.endpoint, "http://") {
			return flags
		}
	}
	if a.cert != "" && !names(cert, key) {
		flags = append(flags, cert+"="+a.cert, key+"="+a.key)
	}
	if a.cacert != "" && !names(cacert) {
		flags = append(flags, cacert+"="+a.cacert)
	}
	return flags
}

// defaultsToV2 reports whether the host's etcdctl is older than 3.4. Newer ones
// warn about the variable that those need.
func (w *World) defaultsToV2(h *host) (bool, error) {
	w.mu.Lock()
	version := cmp.Or(h.version, w.engine.Version())
	old, known := w.speaksV2[version]
	w.mu.Unlock()
	if _, release := minorOf(version); release || w.engine.Kind() == engine.Sim {
		return olderThan(version, 4), nil
	}
	if known {
		return old, nil
	}
	// The version is the path of a binary. Only the v3 etcdctl has this command.
	out, err := w.execute(h, Command{Program: engine.Etcdctl, Args: []string{"version"}})
	if err != nil && (fatal(err) || out == Output{}) {
		return false, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.speaksV2[version] = err != nil
	return err != nil, nil
}
