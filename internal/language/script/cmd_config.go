package script

import (
	"strings"

	"github.com/etcdsim/etcdsim/harness/world"
)

func configCommands() []command {
	return []command{{
		name: "flags", args: "HOSTS --flag=value...",
		options: []option{programOption(), {name: "unset", help: "Drop the named flags."}},
		summary: "Sets or replaces flags for etcd's next start.",
		detail:  "`--flag value` and a lone `--flag` work too. With `-program`, words before the first flag are the program's subcommand.",
		parse:   parseFlags,
	}, {
		name: "setenv", args: "HOSTS KEY=VALUE...",
		options: []option{programOption(), {name: "unset", help: "Drop the variables; each argument is a KEY."}},
		summary: "Sets environment variables for etcd's next start.",
		parse:   parseSetenv,
	}, {
		name: "entrypoint", args: "HOSTS WORD...", dashedArgs: true, needs: shellFeature(),
		summary: "Makes a command line, such as a script, what etcd's service runs.",
		detail: "It applies from the next start. It gets the service's environment, and its flags as further arguments. " +
			"The etcd that it turns into or starts is the host's member. See [the shell](shell.md).",
		parse: func(p *parser) action {
			hosts, first := p.next("HOSTS").hosts(), p.next("WORD").string()
			words := append([]string{first}, p.verbatim()...)
			return p.onEachHost(hosts, func(w *world.World, host string) error { return w.Entrypoint(host, words...) })
		},
	}, {
		name: "service", args: "HOSTS",
		options: []option{
			programOption(),
			{name: "restart", value: "no|on-failure|always", help: "When etcd starts again by itself. At first, `no`."},
			{name: "restart-sec", value: "D", help: "The wait before that. At first, `100ms`."},
			{name: "dir", value: "PATH", help: "The working directory on the host. At first, `/`."},
		},
		summary: "Sets etcd's restart policy and working directory, as in systemd.",
		detail: "What is left out stays as it is. `-restart` has no start limit, and lifts that of a unit. " +
			"With `-program`, that program also starts whenever its host does, and `reboot` stops it before etcd.",
		parse: func(p *parser) action {
			opts := world.ServiceOptions{
				Restart:    world.Restart(p.option("restart").oneOf("no", "on-failure", "always")),
				RestartSec: p.option("restart-sec").duration(),
				Dir:        p.option("dir").hostPath(),
			}
			return onHosts(p.lastHosts(), func(w *world.World, hosts ...string) error { return w.Service(opts, hosts...) })
		},
	}, {
		name: "unit", args: "HOSTS PATH",
		summary: "Takes etcd's flags, environment and restart policy from a systemd unit.",
		detail: "PATH is the unit's path on each host, such as `/etc/systemd/system/etcd.service`, or just its name. " +
			"Its drop-ins and environment files are read now. What it says replaces all that was set before, " +
			"and later `flags`, `setenv` and `service` lines change it. " +
			"The unit's start limit, timeouts and directories apply too. What systemd would ignore, or is ignored here, goes to `stderr`.",
		parse: func(p *parser) action {
			hosts, unit := p.next("HOSTS").hosts(), p.next("PATH").notHost().string()
			return func(s *step) error {
				return onHosts(hosts, func(w *world.World, hosts ...string) error {
					warnings, err := w.Unit(unit, hosts...)
					s.print("", strings.Join(append(warnings, ""), "\n"))
					return err
				})(s)
			}
		},
	}, {
		name: "cert", args: "HOSTS",
		options: []option{
			{name: "san", value: "A,B", help: "Its names and addresses, in place of those that `cluster -tls` gives."},
			{name: "valid", value: "D", help: "How long from now it is valid, in place of ten years. If negative, it has expired."},
			{name: "usage", value: "server|client", help: "Limit it to one usage."},
			{name: "ca", value: "NAME", fallback: "ca", help: "The authority that signs it, which is made on first use."},
			{name: "cert-file", value: "PATHS", help: "Also write the certificate to these paths on the host, now and at each later `cert`."},
			{name: "key-file", value: "PATHS", help: "The same for the key. A path in both lists gets both."},
		},
		summary: "Writes /etc/etcd/server.crt and server.key.",
		parse: func(p *parser) action {
			opts := p.certOptions()
			opts.CertFiles, opts.KeyFiles = p.option("cert-file").list(), p.option("key-file").list()
			return onHosts(p.lastHosts(), func(w *world.World, hosts ...string) error { return w.Cert(opts, hosts...) })
		},
	}, {
		name: "trust", args: "HOSTS [CA...]",
		options: []option{
			{name: "system", help: "Write the host's system roots instead."},
			{name: "file", value: "PATHS", help: "Also write them to these paths on the host, now and at each later `trust`."},
		},
		summary: "Writes the authorities' certificates to /etc/etcd/ca.crt.",
		detail:  "The default authority is `ca`. Others are made on first use.",
		parse: func(p *parser) action {
			hosts, opts := p.next("HOSTS").hosts(), world.TrustOptions{System: p.has("system"), Files: p.option("file").list()}
			for p.more() {
				opts.CAs = append(opts.CAs, p.next("CA").notHost().list()...)
			}
			return onHosts(hosts, func(w *world.World, hosts ...string) error { return w.Trust(opts, hosts...) })
		},
	}}
}

func (p *parser) certOptions() world.CertOptions {
	opts := world.CertOptions{
		SANs:  p.option("san").list(),
		Valid: p.option("valid").offset(),
		Usage: world.Usage(p.option("usage").oneOf("server", "client")),
		CA:    p.option("ca").string(),
	}
	if opts.Valid == 0 && !p.failed() {
		p.option("valid").wrong("a duration other than zero")
	}
	return opts
}

func parseFlags(p *parser) action {
	hosts, unset := p.next("HOSTS").hosts(), p.has("unset")
	var args []string
	takesValue, inSubcommand := false, p.has("program") && !unset
	for _, v := range p.all("--flag") {
		isFlag := strings.HasPrefix(v.text, "-")
		if inSubcommand = inSubcommand && !isFlag; inSubcommand {
			v.notHost()
		} else if !isFlag && !takesValue {
			if v.notHost(); !p.failed() {
				p.problemf("%s is neither a flag nor the value of one; write --flag=value, in single quotes if it has spaces", show(v.text))
			}
		}
		takesValue = isFlag && !unset && !strings.Contains(v.text, "=")
		args = append(args, v.text)
	}
	if unset {
		return p.onEachHost(hosts, func(w *world.World, host string) error { return w.UnsetFlags(host, args...) })
	}
	return p.onEachHost(hosts, func(w *world.World, host string) error { return w.SetFlags(host, args...) })
}

func parseSetenv(p *parser) action {
	hosts := p.next("HOSTS").hosts()
	var args []string
	if p.has("unset") {
		for _, v := range p.all("KEY") {
			args = append(args, v.notHost().text)
		}
		return p.onEachHost(hosts, func(w *world.World, host string) error { return w.Unsetenv(host, args...) })
	}
	for _, v := range p.all("KEY=VALUE") {
		if v.notHost(); !p.failed() {
			v.assignment()
		}
		args = append(args, v.text)
	}
	return p.onEachHost(hosts, func(w *world.World, host string) error { return w.Setenv(host, args...) })
}
