package script

import (
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// A command is all that help, vet and a run know about one command.
type command struct {
	name    string // one word, or two for a family such as "dns add"
	options []option
	args    string // the rest of the synopsis
	summary string // one sentence
	detail  string // Markdown

	asserts   bool    // it is a check, so a scenario that has it checks something
	negatable bool    // it can be false or refused, so ! applies
	needs     feature // what only one engine has, if anything
	place     place

	keepsOutput  bool // the stdout and stderr of the line before stay
	dashedArgs   bool // its first argument may start with a dash
	doubleQuotes bool // its arguments are in a syntax that has double quotes

	// parse reads the options and arguments, and declares what later lines may
	// name. It must not touch a world. After a problem its action never runs.
	parse func(p *parser) action
}

// An action is a parsed command. "eventually" and "always" perform one action many times,
// so it keeps nothing from one time to the next. Under "after" and "when" it runs on another
// goroutine than the main line: there it may use the world and its own step, and the run's
// fields only through locked.
type action func(s *step) error

// An option is a word such as -within=60s before a command's arguments.
type option struct {
	name     string
	value    string // what follows "=" in the synopsis; "" for a switch
	fallback string // the value if the option is left out
	required bool
	repeats  bool
	help     string
}

// A place says which prefixes may stand before a command.
type place int

const (
	anywhere place = iota
	mainLine       // any but after and when: it uses the script's variables or output
	timer          // only after and when: it starts a concurrent step
	alone          // none
)

// A feature is something that only one engine has.
type feature struct {
	name       string
	capability engine.Capability
}

// A topic is one section of the reference.
type topic struct {
	title    string
	commands []command
}

// topics lists every command. A new one joins a list here, or brings its own.
func topics() []topic {
	return []topic{
		{"Hosts and configuration", hostCommands()},
		{"Processes", processCommands()},
		{"Clients", clientCommands()},
		{"Membership", memberCommands()},
		{"Upgrades", versionCommands()},
		{"Assertions", append([]command{membersCommand()}, assertCommands()...)},
		{"Prefixes and time", prefixCommands()},
		{"Concurrent steps", concurrentCommands()},
		{"Points in etcd's code", pointCommands()},
		{"Orderings and fuzzing", fuzzCommands()},
		{"Load", append(loadCommands(), writesCommands()...)},
		{"Kubernetes", kubeCommands()},
		{"DNS", dnsCommands()},
		{"Network, disk and clock", faultCommands()},
		{"Narrow links and forwarders", append(linkCommands(), forwardCommands()...)},
		{"Resources", resourceCommands()},
		{"Damaged files", damageCommands()},
		{"Files", fileCommands()},
		{"Output", append(outputCommands(), factsCommand())},
		{"Variables and the run", controlCommands()},
	}
}

// A table holds commands in the order of the reference.
type table []command

// builtins returns every command of the language.
func builtins() table {
	var all table
	for _, t := range topics() {
		all = append(all, t.commands...)
	}
	return all
}

func (t table) find(name string) *command {
	if i := slices.IndexFunc(t, func(c command) bool { return c.name == name }); i >= 0 {
		return &t[i]
	}
	return nil
}

// family returns the commands whose name is two words, of which this is the first.
func (t table) family(first string) table {
	var members table
	for i := range t {
		if head, _, ok := strings.Cut(t[i].name, " "); ok && head == first {
			members = append(members, t[i])
		}
	}
	return members
}

func (t table) names() []string {
	names := make([]string, len(t))
	for i := range t {
		names[i] = t[i].name
	}
	return names
}

func (c *command) option(name string) *option {
	if i := slices.IndexFunc(c.options, func(o option) bool { return o.name == name }); i >= 0 {
		return &c.options[i]
	}
	return nil
}

func (c *command) synopsis() string {
	words := []string{c.name}
	for _, o := range c.options {
		if o.required {
			words = append(words, o.String())
		} else {
			words = append(words, "["+o.String()+"]")
		}
	}
	return strings.TrimSpace(strings.Join(words, " ") + " " + c.args)
}

func (o option) String() string {
	if o.value == "" {
		return "-" + o.name
	}
	return "-" + o.name + "=" + o.value
}

// habit returns the way out for a word that people bring from testscript, a
// shell or systemd, or "".
func habit(name string) string {
	switch name {
	case "stop":
		return `use "shutdown HOSTS"`
	case "kill":
		return `use "crash HOSTS"`
	case "restart":
		return `use "reboot HOSTS", or "shutdown HOSTS" and then "start HOSTS"`
	case "wait":
		return `use "settle" for concurrent steps, "eventually CMD" for a condition, or "sleep D"`
	case "exec", "sudo", "ssh", "sh", "bash":
		return `a scenario cannot run this machine's programs; use "on HOST PROGRAM ARGS..."`
	case engine.Etcdctl, engine.Etcdutl, engine.Dig, engine.Curl:
		return `use "on HOST ` + name + ` ARGS..."`
	case "etcd", "systemctl":
		return `use "flags HOSTS --flag=value..." and "start HOSTS"`
	case "export":
		return `use "setenv HOSTS KEY=VALUE" for etcd, or "env NAME=VALUE" for the script`
	case "kubectl", "helm":
		return `use "kube apply FILE", "kube delete HOSTS", "kube roll SET" or "kube scale SET N"`
	case "cd":
		return `paths start at the work directory; "service -dir=PATH HOSTS" sets etcd's own`
	case "symlink", "ln":
		return `a scenario cannot make links; use "cp"`
	case "partition", "isolate", "lag", "heal":
		return `use "net ` + name + `"`
	case "not":
		return `use "!"`
	case "--":
		return `a file starts with "-- NAME --" at the very beginning of a line`
	}
	return ""
}
