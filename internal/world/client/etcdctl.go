package client

import (
	"net"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/pki"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// access is what a client on a host has at hand. A path is "" if there is no such file.
type access struct{ endpoint, cert, key, cacert string }

// accessOf returns the host's own endpoint, and its certificates: those of
// /etc/etcd, or else those that its etcd uses.
func (r *Runner) accessOf(s *supervise.Service) access {
	cfg, h := s.Config(), s.Host
	find := func(standard, flag string) string {
		for _, file := range []string{standard, cfg.Get(flag)} {
			if name := h.File(cfg.Dir, file); file != "" && r.sv.Files.Has(name) {
				return path.Join("/", strings.TrimPrefix(name, h.Name))
			}
		}
		return ""
	}
	a := access{cert: find(pki.CertFile, "cert-file"), key: find(pki.KeyFile, "key-file"), cacert: find(pki.CAFile, "trusted-ca-file")}
	if a.cert == "" || a.key == "" {
		a.cert, a.key = "", ""
	}
	served, _ := r.sv.Files.ReadFile(h.File(cfg.Dir, cfg.Get("cert-file"))) // without it, any name will do
	a.endpoint = ownEndpoint(cfg, h.Addrs()[0], served)
	return a
}

// ownEndpoint goes by where etcd listens, because what it advertises may be the
// very mistake under test. Where it listens everywhere, it prefers a name or
// address that etcd's certificate covers.
func ownEndpoint(cfg etcdconf.Config, own netip.Addr, certPEM []byte) string {
	urls := cfg.ListenURLs(etcdconf.Client)
	if len(urls) == 0 {
		first, _, _ := strings.Cut(cfg.Get(etcdconf.Client.ListenFlag()), ",")
		return first
	}
	u := urls[0]
	if addr, err := netip.ParseAddr(u.Hostname()); err != nil || !addr.IsUnspecified() {
		return u.Scheme + "://" + u.Host
	}
	names := []string{own.String(), "127.0.0.1", "localhost"}
	for _, advertised := range cfg.AdvertisedURLs(etcdconf.Client) {
		names = append(names, advertised.Hostname())
	}
	at := max(0, slices.IndexFunc(names, func(name string) bool { return pki.Covers(certPEM, name) }))
	return u.Scheme + "://" + net.JoinHostPort(names[at], u.Port())
}

// equipEtcdctl adds what the command leaves open. etcdctl refuses a setting that
// comes as both a flag and a variable, so either one counts.
func (r *Runner) equipEtcdctl(s *supervise.Service, cmd Command) (Command, error) {
	api, chosen := etcdconf.Words(cmd.Env).Get("ETCDCTL_API")
	if !chosen {
		old, err := r.defaultsToV2(s.Host)
		if err != nil {
			return cmd, err
		}
		if old {
			cmd.Env = etcdconf.Words(cmd.Env).With("ETCDCTL_API=3")
		}
	}
	cmd.Args = append(etcdctlDefaults(cmd, r.accessOf(s), api == "2"), cmd.Args...)
	return cmd, nil
}

func etcdctlDefaults(cmd Command, a access, v2 bool) (flags []string) {
	args := cmd.Args
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	names := func(flags ...string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool {
			variable := "ETCDCTL" + strings.TrimPrefix(etcdconf.EnvName(strings.TrimLeft(flag, "-")), "ETCD")
			return etcdconf.Words(args).Has(flag) || etcdconf.Words(cmd.Env).Has(variable)
		})
	}
	cert, key, cacert := "--cert", "--key", "--cacert"
	if v2 {
		cert, key, cacert = "--cert-file", "--key-file", "--ca-file"
	}
	if !names("--endpoints", "--discovery-srv", "-d", "--endpoint", "--peers", "-C", "-D") {
		flags = append(flags, "--endpoints="+a.endpoint)
		if strings.HasPrefix(a.endpoint, "http://") {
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
func (r *Runner) defaultsToV2(h *supervise.Host) (bool, error) {
	version := h.Version()
	if version.IsRelease() {
		return version.Before(4), nil
	}
	r.mu.Lock()
	old, known := r.speaksV2[version]
	r.mu.Unlock()
	if known {
		return old, nil
	}
	// The version is the path of a binary. Only the v3 etcdctl has this command.
	out, err := r.execute(h, Command{Program: engine.Etcdctl, Args: []string{"version"}})
	if err != nil && (outcome.Fatal(err) || out == Output{}) {
		return false, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.speaksV2[version] = err != nil
	return err != nil, nil
}
