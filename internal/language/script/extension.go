package script

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// A Dialect is the language with what a user has added. The zero value adds nothing.
type Dialect struct {
	Programs []string
	Commands map[string]func(w *world.World, args []string) error
	// HasOracles says that the user has oracles, which may read any file of the archive.
	HasOracles bool
	// Open says that more lines may follow. The script need not assert anything, and its run stops after
	// its last line. It passes if the lines do, with what has gone wrong unasked as its message.
	Open bool
}

// WithPrograms returns the dialect with more programs.
func (d Dialect) WithPrograms(names ...string) Dialect {
	d.Programs = slices.Concat(d.Programs, names)
	return d
}

// Check refuses names that a script could not spell, or that are taken.
func (d Dialect) Check() error {
	check := func(kind string, names, taken []string) error {
		for i, name := range names {
			if slices.Contains(names[:i], name) {
				return fmt.Errorf("two %ss are called %q; rename one", kind, name)
			}
			if name == "" || name[0] == '-' || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
				return fmt.Errorf("%q cannot name a %s; use lower-case letters, digits, '-' and '_'", name, kind)
			}
			if slices.Contains(taken, name) {
				return fmt.Errorf("etcdsim has a %s %q of its own; choose another name", kind, name)
			}
		}
		return nil
	}
	if err := check("program", d.Programs, append(engine.Commands(), "client")); err != nil {
		return err
	}
	// A user's command wins over a built-in one, so that a new built-in breaks nobody.
	return check("command", slices.Sorted(maps.Keys(d.Commands)), nil)
}

func (d Dialect) table() table {
	var all table
	for _, name := range slices.Sorted(maps.Keys(d.Commands)) {
		all = append(all, command{
			name: name, args: "ARGS...", asserts: true, negatable: true, dashedArgs: true,
			parse: func(p *parser) action {
				args := p.verbatim()
				p.result.readsAny = true
				return func(s *step) error { return outcome.InUsersWords(name, d.Commands[name](s.world, args)) }
			},
		})
	}
	return append(all, builtins()...)
}

// programOption goes on the commands that act on a host's etcd as a process.
func programOption() option {
	return option{name: "program", value: "NAME", help: "Act on this service in place of etcd: `gateway`, `grpc-proxy`, or a program of your own."}
}

// program reads the name of a program that may be one of also, or the user's.
func (v value) program(also ...string) string {
	known := slices.Concat(also, v.p.dialect.Programs)
	if name := strings.ToLower(v.text); v.present && !slices.Contains(known, name) {
		v.p.problemf("unknown program %s; %s", show(v.text),
			suggest(name, known, "want "+either(known)+"; add your own with --program NAME=DIR, or in a Go test with Params.Programs or harness.Main"))
		return ""
	}
	return v.oneOf(known...)
}

// forProgram makes the hosts that act resolves stand for the program that -program names.
func (p *parser) forProgram(act action) action {
	if !p.has("program") {
		return act
	}
	program := p.option("program").program(append(engine.Proxies(), engine.Etcd)...)
	return func(s *step) error {
		s.program = "/" + program
		defer func() { s.program = "" }()
		return act(s)
	}
}
