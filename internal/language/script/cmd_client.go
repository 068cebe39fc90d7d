package script

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/shell"
	"github.com/etcdsim/etcdsim/internal/engine/tools"
	"github.com/etcdsim/etcdsim/internal/world/client"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

func clientCommands() []command {
	return []command{{
		name: "on", args: "HOST PROGRAM ARGS...", asserts: true, negatable: true,
		options: []option{
			{name: "stdout", value: "PATTERN", help: "Its stdout must match. With this, `eventually` can wait for output."},
			{name: "stderr", value: "PATTERN", help: "Its stderr must match."},
			{name: "env", value: "K=V", repeats: true, help: "A variable of its environment."},
			{name: "timeout", value: "D", fallback: "60s", help: "It is killed, and fails, after this long."},
			{name: "bare", help: "`etcdctl` gets neither the host's endpoint nor its certificates."},
		},
		summary: "Runs a program on a host, and checks that it exits with 0.",
		detail: "PROGRAM is `etcdctl`, `etcdutl` or `etcd` with its real arguments and output, a small `dig` or `curl`, or a program of a Go test. " +
			"In the simulator it may also be [`sh`, `bash`, one of their tools](shell.md), or the path of a script on the host. " +
			"`etcdctl` gets the host's own endpoint and certificates unless the line names others, in a script too. " +
			"An option that the small `dig` or `curl` lacks is a mistake in the scenario, and the message lists those that it has. " +
			"Under `!`, a pattern that does not match counts as the failure, but with `-stdout` a program that fails without output does not. " +
			"To check why a program failed, follow `! on` with `stderr`.",
		parse: parseOn,
	}, {
		name: "client open", args: "NAME [ENDPOINT...]", negatable: true,
		options: []option{
			{name: "on", value: "HOST", required: true, help: "The host that it runs on, and dies with."},
			{name: "srv", value: "DOMAIN", help: "Take the endpoints from this domain's SRV records."},
			{name: "autosync", value: "D", help: "Take the endpoints from the member list this often."},
			{name: "keepalive", value: "D", help: "Ping an idle connection this often, and wait as long for the answer. gRPC's minimum is 10s."},
			{name: "require-leader", help: "Requests and watches fail on a member that has no leader."},
			{name: "user", value: "USER:PASSWORD", help: "Log in as this user."},
			{name: "count", value: "N", help: "Open N clients, up to 5000, each with a connection and a watch. It waits up to 5s for them, and prints `M of N served`. Requests go through the first."},
		},
		summary: "Starts a long-lived client/v3.",
		detail:  "It has the host's certificates, if there are any. Without endpoints it talks to the etcd of its own host.",
		parse:   parseClientOpen,
	}, {
		name: "client close", args: "NAME",
		summary: "Ends a client, and its connections.",
		parse: func(p *parser) action {
			return onClient(p.next("NAME").client(), func(_ *step, c *world.Client) error { return c.Close() })
		},
	}, {
		name: "client get", args: "NAME KEY", asserts: true, negatable: true,
		summary: "Prints the value of a key, and fails if there is none.",
		detail:  "Each request of a client has a limit of 5 seconds.",
		parse: func(p *parser) action {
			name, key := p.next("NAME").client(), p.next("KEY").string()
			return onClient(name, func(s *step, c *world.Client) error {
				value, err := c.Get(key)
				if err == nil {
					s.print(value+"\n", "")
				}
				return err
			})
		},
	}, {
		name: "client put", args: "NAME KEY VALUE", asserts: true, negatable: true,
		summary: "Writes a key.",
		parse: func(p *parser) action {
			name, key, value := p.next("NAME").client(), p.next("KEY").string(), p.next("VALUE").string()
			return onClient(name, func(_ *step, c *world.Client) error { return c.Put(key, value) })
		},
	}, {
		name: "client watch", args: "NAME KEY", negatable: true,
		summary: "Starts to watch a key.",
		detail:  "It returns once etcd has the watch.",
		parse: func(p *parser) action {
			name, key := p.next("NAME").client(), p.next("KEY").string()
			p.watching[name] = true
			return onClient(name, func(_ *step, c *world.Client) error { return c.Watch(key) })
		},
	}, {
		name: "client events", args: "NAME [PATTERN]", negatable: true,
		summary: "Prints all that the client has seen.",
		detail: "A line is `PUT key value`, `DELETE key`, `CANCELED key reason` when a watch ends, or `EXPIRED key` when it gives up on a lease. " +
			"With PATTERN the output must match, so that `eventually` can wait for an event.",
		parse: func(p *parser) action {
			name, check := p.next("NAME").client(), p.printing(p.optional("PATTERN"))
			if p.under("!") && !p.watching[name] && !p.under("after", "when", "anytime") && !p.failed() {
				p.problemf("%s watches nothing, so it can have seen nothing; put %q on an earlier line", show(name), "client watch")
			}
			return onClient(name, func(s *step, c *world.Client) error {
				events, err := c.Events()
				if err != nil {
					return err
				}
				return check(s, events)
			})
		},
	}, {
		name: "client keepalive", args: "NAME KEY TTL", negatable: true,
		summary: "Holds a key under a lease that the client keeps renewing.",
		detail:  "The value is `alive`. TTL is a duration, or a number of seconds.",
		parse: func(p *parser) action {
			name, key, v := p.next("NAME").client(), p.next("KEY").string(), p.next("TTL")
			if strings.Trim(v.text, "0123456789") == "" {
				v.text += "s"
			}
			ttl := v.duration()
			p.watching[name] = true
			return onClient(name, func(_ *step, c *world.Client) error { return c.KeepAlive(key, ttl) })
		},
	}, {
		name: "fill", args: "HOST N", asserts: true, negatable: true,
		options: []option{{name: "size", value: "BYTES", fallback: "100", help: "The size of each value."}},
		summary: "Writes N new keys through the member, one after the other.",
		detail:  "They are numbered from `fill-000001` on, across all `fill` lines.",
		parse: func(p *parser) action {
			size := p.option("size").number(0, maxFillBytes)
			name, n := p.next("HOST").host(), p.next("N").number(1, maxFillKeys)
			return onHost(name, func(s *step, host string) error { return s.world.Fill(host, n, size) })
		},
	}, {
		name: "login", args: "USER:PASSWORD", keepsOutput: true,
		summary: "Lets leader, member, fill and the load in once auth is on.",
		detail:  "`on` and `client open` name their own user.",
		parse: func(p *parser) action {
			user, password := p.next("USER:PASSWORD").credentials()
			return func(s *step) error {
				s.world.Login(user, password)
				return nil
			}
		},
	}}
}

// lastAttempt is how long a program may outlast "eventually". It lets etcdctl, which gives up
// after 5 seconds, say why.
const lastAttempt = 6 * time.Second

func shellFeature() feature { return feature{"a shell", engine.Programs} }

func parseOn(p *parser) action {
	cmd := world.Command{
		Stdout: p.option("stdout").pattern(), Stderr: p.option("stderr").pattern(),
		Timeout: p.option("timeout").duration(), Bare: p.has("bare"),
	}
	for _, v := range p.repeated("env") {
		v.assignment()
		cmd.Env = append(cmd.Env, v.text)
	}
	name := p.next("HOST").host()
	if program := p.next("PROGRAM"); shell.Runs(program.text) && !slices.Contains(p.dialect.Programs, program.text) {
		cmd.Program = program.string()
		p.needs(shellFeature())
	} else {
		cmd.Program = program.program(append(engine.Commands(), engine.Sh, engine.Bash)...)
	}
	for _, w := range p.words {
		if p.vetting && !w.quoted && isShellOperator(w.text) {
			p.problemf("there is no shell on this line, so %s would be an argument; write sh -c '...', check the output with -stdout=PATTERN, or quote the word", show(w.text))
		}
	}
	cmd.Args = p.verbatim()
	if !p.failed() {
		p.check(tools.Check(cmd.Program, cmd.Args))
	}
	// Under "eventually !" a kill would pass for the failure that the line waits for.
	bounded := !p.has("timeout") && len(p.outer) > 0 && p.outer[len(p.outer)-1] == "eventually"
	return onHost(name, func(s *step, host string) error {
		cmd := cmd
		cmd.Stdin = s.input
		if bounded {
			cmd.Timeout = min(cmd.Timeout, max(time.Until(s.deadline), 0)+lastAttempt)
		}
		out, err := s.world.On(host, cmd)
		s.print(out.Stdout, out.Stderr)
		return err
	})
}

func parseClientOpen(p *parser) action {
	opts := world.ClientOptions{
		SRV: p.option("srv").string(), AutoSync: p.option("autosync").duration(),
		KeepAlive: p.option("keepalive").duration(), RequireLeader: p.has("require-leader"),
	}
	opts.User, opts.Password = p.option("user").credentials()
	opts.Count = p.option("count").number(1, client.MaxCount)
	on, name := p.option("on").host(), p.next("NAME").string()
	p.clients[name] = true
	for p.more() {
		opts.Endpoints = append(opts.Endpoints, p.next("ENDPOINT").list()...)
	}
	return onHost(on, func(s *step, host string) error {
		c, err := s.world.OpenClient(host, opts)
		if err != nil {
			return err
		}
		s.locked(func() { s.clients[name] = c })
		if opts.Count == 0 {
			return nil
		}
		served, err := c.Served()
		s.print(fmt.Sprintf("%d of %d served\n", served, opts.Count), "")
		return err
	})
}

func (v value) credentials() (user, password string) {
	return v.pair(":", "a user, a colon and a password")
}

func (v value) client() string {
	if v.present && !v.p.clients[v.text] {
		hint := fmt.Sprintf("start it on an earlier line with %q", "client open")
		v.p.problemf("unknown client %s; %s", show(v.text), suggest(v.text, slices.Sorted(maps.Keys(v.p.clients)), hint))
	}
	return v.text
}

func onClient(name string, act func(s *step, c *world.Client) error) action {
	return func(s *step) error {
		var c *world.Client
		s.locked(func() { c = s.clients[name] })
		if c == nil {
			return outcome.Badf("the client %s is not open, because its %q failed or has not run yet", name, "client open")
		}
		return act(s, c)
	}
}

// printing returns a function that prints lines, and checks them if a pattern is given.
func (p *parser) printing(v value) func(s *step, lines []string) error {
	pattern := v.textPattern()
	if v.present {
		p.asserts()
	} else if p.under("!") {
		p.problemf("without a pattern it only prints, so ! does not apply; add a pattern")
	}
	return func(s *step, lines []string) error {
		s.print(strings.Join(append(lines, ""), "\n"), "")
		if pattern == nil {
			return nil
		}
		return s.match(pattern, 0, "the output", s.out.stdout)
	}
}
