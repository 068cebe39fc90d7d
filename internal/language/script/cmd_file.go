package script

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

func fileCommands() []command {
	return []command{{
		name: "mkdir", args: "PATH...", keepsOutput: true,
		summary: "Makes directories, and those above them.",
		parse: func(p *parser) action {
			return p.onEachPath(p.paths(value.target), (*world.World).Mkdir)
		},
	}, {
		name: "rm", args: "PATH...", keepsOutput: true,
		summary: "Removes files, or directories with all that they hold.",
		detail:  "A path that does not exist is no error.",
		parse: func(p *parser) action {
			return p.onEachPath(p.paths(value.file), (*world.World).Remove)
		},
	}, {
		name: "cp", args: "SOURCE... TARGET", keepsOutput: true,
		summary: "Copies files or directories to a new name, or into a directory.",
		detail:  "SOURCE may be `stdout` or `stderr`.",
		parse:   parseCopy,
	}, {
		name: "mv", args: "SOURCE TARGET", keepsOutput: true,
		summary: "Moves a file or directory to a new name, or into a directory.",
		parse: func(p *parser) action {
			from, to := p.next("SOURCE").file(), p.next("TARGET").target()
			return func(s *step) error { return s.world.Rename(from, to) }
		},
	}, {
		name: "chmod", args: "MODE PATH...", keepsOutput: true,
		summary: "Sets permissions, given in octal.",
		detail:  "They bind the hosts' programs, even when etcdsim runs as root, and never the script.",
		parse: func(p *parser) action {
			v := p.next("MODE")
			mode, err := strconv.ParseUint(v.text, 8, 9)
			if err != nil {
				v.wrong("permissions in octal, such as 555")
			}
			return p.onEachPath(p.paths(value.file), func(w *world.World, name string) error { return w.Chmod(name, fs.FileMode(mode)) })
		},
	}, {
		name: "exists", args: "PATH...", asserts: true, negatable: true, keepsOutput: true,
		options: []option{{name: "readonly", help: "Each must also lack write permission."}},
		summary: "Checks that files or directories exist.",
		parse: func(p *parser) action {
			readonly := p.has("readonly")
			return p.onEachPath(p.paths(value.file), func(w *world.World, name string) error {
				mode, err := w.Stat(name)
				if err == nil && readonly && mode&0o222 != 0 {
					return fmt.Errorf("want %s to be read-only, but it is writable", name)
				}
				return err
			})
		},
	}, {
		name: "grep", args: "PATTERN FILE", options: []option{countOption()},
		asserts: true, negatable: true, keepsOutput: true, dashedArgs: true,
		summary: "Checks that a file has a match.",
		detail:  "Even under `!`, the file must exist.",
		parse: func(p *parser) action {
			return parseMatch(p, func() string { return p.next("FILE").source() })
		},
	}}
}

// paths converts the remaining arguments.
func (p *parser) paths(convert func(value) string) []string {
	var names []string
	for _, v := range p.all("PATH") {
		names = append(names, convert(v))
	}
	return names
}

func (p *parser) onEachPath(names []string, method func(w *world.World, name string) error) action {
	return p.forEach(names, func(s *step, name string) error { return method(s.world, name) })
}

func parseCopy(p *parser) action {
	sources := []string{p.next("SOURCE").source()}
	for len(p.words) > 1 {
		sources = append(sources, p.next("SOURCE").source())
	}
	target := p.next("TARGET").target()
	return p.forEach(sources, func(s *step, source string) error {
		mode, err := s.world.Stat(target)
		intoDir := err == nil && mode.IsDir()
		switch {
		case len(sources) > 1 && !intoDir:
			return outcome.Badf("%s is not a directory, so it cannot take %s; make it with mkdir", target, strings.Join(sources, " and "))
		case source != "stdout" && source != "stderr":
			return s.world.Copy(source, target)
		}
		text, err := s.read(source)
		if err != nil {
			return err
		}
		if intoDir {
			return s.world.WriteFile(target+"/"+source, []byte(text))
		}
		return s.world.WriteFile(target, []byte(text))
	})
}
