package script

import (
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
)

func fuzzCommands() []command {
	return []command{{
		name: "anytime", args: "CMD...", keepsOutput: true, place: timer,
		options: []option{{name: "within", value: "D", fallback: "5s", help: "The longest delay."}},
		summary: "Runs the command at a moment that the seed picks, and returns at once.",
		detail:  "In all else it is like `after`, which takes its place in a finding.",
		parse: func(p *parser) action {
			if p.under("anytime") {
				p.problemf("a line takes one anytime; give this one the sum of both as -within")
			}
			p.result.anytime = [2]int{len(p.words) + len(p.options) + 1, len(p.words)}
			within, later := p.option("within").duration(), p.concurrent()
			return func(s *step) error {
				label, f := later(s)
				s.claimChoice()
				return s.world.Anytime(within, label, f)
			}
		},
	}, {
		name: "chaos", asserts: true, place: alone,
		options: []option{
			{name: "for", value: "D", fallback: "30s", help: "No step begins later than this."},
			{name: "faults", value: "KINDS", help: "Some of `process`, `power`, `network`, `dns`, `disk`, `membership`, `recovery`, `code`, `maintenance`, `links`, `resources` and `resolver`, " +
				"with commas, or `all`. The first five by default. `damage` and `versions` must be named, also beside `all`."},
			{name: "versions", value: "VERSIONS", help: "The releases between which the kind `versions` moves members, beside those that they have. " +
				"By default, those of earlier `version` lines, and `default` if that makes only one."},
			{name: "hosts", value: "HOSTS", help: "Also cut off these hosts of clients, cut their power, and pause, kill and restart their services."},
			{name: "programs", value: "NAMES", help: "Also pause, kill and restart these services wherever they run, and cut off their hosts."},
			{name: "at-once", value: "N", help: "Let at most N faults be in force together. A power loss of all hosts is one, and a stall counts only if it ends the member."},
			{name: "keep-settings", help: "Leave the members' flags and variables as they are."},
			{name: "background", help: "Schedule the faults and their ends as concurrent steps, and return at once. Only for the first five kinds."},
		},
		summary: "Injects faults that the seed picks, then heals and restarts everything.",
		detail: "It implies `oracles`. It may leave members of its own in the cluster, and flags such as `--snapshot-count` on the others. " +
			"With `code` or `maintenance` it varies more settings, turns on etcd's own assertions, makes losses of power stricter, and implies `oracles -shutdowns`.",
		parse: parseChaos,
	}, {
		name: "oracles", asserts: true, place: alone, keepsOutput: true,
		options: []option{{name: "shutdowns", help: "Also want each member to end within 90 seconds of being told to."}},
		summary: "Turns on the fuzzer's checks for the rest of the scenario.",
		detail: "They want no exit that nothing asked for, a member table that follows what etcd acknowledged, one cluster ID, " +
			"one leader in a term, no lost revision, and equal data. They look once more at the end, where a breach fails the scenario.",
		parse: func(p *parser) action {
			shutdowns := p.has("shutdowns")
			return func(s *step) error {
				if shutdowns {
					s.world.DemandShutdowns()
				}
				return s.world.Oracles()
			}
		},
	}, {
		name: "converged", asserts: true, negatable: true,
		summary: "Checks that every member is running and healthy, and that they agree.",
		detail: "They must hold one cluster ID and one member table, the same revision, keys, leases, users and roles, and no alarm. " +
			"The members are the rows of the table, and every running etcd that was not removed.",
		parse: withWorld((*world.World).Converged),
	}}
}

func withWorld(method func(*world.World) error) func(*parser) action {
	return func(*parser) action { return func(s *step) error { return method(s.world) } }
}

func parseChaos(p *parser) action {
	opts := world.ChaosOptions{For: p.option("for").duration(), Background: p.has("background"), KeepSettings: p.has("keep-settings")}
	opts.AtOnce = p.option("at-once").number(1, maxHosts)
	const all = "all"
	names := []string{all}
	for _, kind := range faults.EveryKind() {
		names = append(names, string(kind))
	}
	kinds, hasAll := p.option("faults"), false
	for _, name := range kinds.list() {
		kind := faults.Kind(kinds.part("the kind", name).oneOf(names...))
		if opts.Background && kind != "" && !slices.Contains(faults.DefaultKinds(), kind) {
			p.problemf("%s follows what etcd does, so it cannot run in the background; give it a chaos line of its own", kind)
		}
		if kind == all {
			opts.Kinds = append(faults.Kinds(), slices.DeleteFunc(opts.Kinds, func(k faults.Kind) bool { return slices.Contains(faults.Kinds(), k) })...)
			hasAll = true
		} else if !hasAll || !slices.Contains(opts.Kinds, kind) {
			opts.Kinds = append(opts.Kinds, kind)
		}
	}
	if len(opts.Kinds) == 0 {
		kinds.wrong(either(names))
	}
	if len(p.hosts) == 0 {
		p.problemf("there is no host yet; put %q on an earlier line", "cluster")
	}
	p.chaosVictims(&opts)
	return func(s *step) error {
		s.claimChoice()
		return s.world.Chaos(opts)
	}
}

// chaosVictims reads the options that say what chaos acts on, and with which releases.
func (p *parser) chaosVictims(opts *world.ChaosOptions) {
	versions, hosts, programs := p.option("versions"), p.option("hosts"), p.option("programs")
	for _, name := range versions.list() {
		opts.Versions = append(opts.Versions, versions.part("the release", name).version())
	}
	switch {
	case len(opts.Versions) == 0:
		versions.wrong("releases with commas, such as v3.6.18,default")
	case !slices.Contains(opts.Kinds, faults.KindVersions):
		p.problemf("-versions is for the kind versions; add that to -faults")
	}
	opts.Hosts = hosts.hosts()
	if slices.ContainsFunc(opts.Hosts, func(host string) bool { return strings.HasPrefix(host, "@") }) {
		p.problemf("chaos acts on every member anyway; give -hosts the hosts of clients")
	}
	for _, name := range programs.list() {
		opts.Programs = append(opts.Programs, programs.part("the program", name).program(engine.Proxies()...))
	}
	if len(opts.Programs) == 0 {
		programs.wrong("names of programs with commas")
	}
}

// claimChoice marks the world's next choice as that of this line.
func (s *step) claimChoice() {
	if s.opts.Chooser != nil {
		s.opts.Chooser.At(s.line.Number)
	}
}

// WithAfter returns the words of a line that has "anytime", with "after" in its place.
func (l Line) WithAfter(d time.Duration) []string {
	from, to := len(l.Words)-l.anytime[0], len(l.Words)-l.anytime[1]
	return slices.Concat(l.Words[:from], []string{"after", d.String()}, l.Words[to:])
}
