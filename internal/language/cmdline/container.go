package cmdline

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A Container is how "run" of a container runtime was called. It is zero if etcd runs in none.
type Container struct {
	Runtime  string // "docker", "podman", "nerdctl" or "rkt"
	Outer    Env    // the environment of the runtime's command
	Detached bool
	Notify   string   // podman's --sdnotify
	Ignored  []string // the options that could matter, and that nothing here acts on
	Options  []Option // all, in order
	Command  []string // what follows the image
}

// An Option is one option of "run", as it is spelled. A switch has no value.
type Option struct{ Name, Value string }

// note records an option of "run" other than those for variables and names.
func (c *Container) note(option, value string) {
	source, rest, _ := strings.Cut(value, ":")
	target, _, _ := strings.Cut(rest, ":")
	isShort := !strings.HasPrefix(option, "--")
	switch {
	case option == "--detach" || isShort && strings.Trim(option, "-dit") == "" && strings.Contains(option, "d"):
		c.Detached = value != "false"
	case option == "--sdnotify":
		c.Notify = value
	case isShort && strings.Trim(option, "-itq") == "":
	case slices.Contains([]string{"--rm", "--replace", "--tty", "--interactive", "--quiet", "--label", "-l", "--pull", "--cidfile"}, option):
	case (option == "--net" || option == "--network") && value == "host":
	case slices.Contains([]string{"-v", "--volume", "-p", "--publish"}, option) && source == target && !strings.HasSuffix(value, ":ro"):
	case !slices.Contains(c.Ignored, option):
		c.Ignored = append(c.Ignored, option)
	}
}

// maxFileVariables is far above what any real file holds.
const maxFileVariables = 2000

// ParseEnvFile reads an --env-file as the runtime does. A value is all that follows "=",
// with its quotes, backslashes, blanks and "#". A name alone passes on that variable of
// the runtime's own. The error is a [*SyntaxError], and quotes nothing.
func (c Container) ParseEnvFile(text string) (Env, error) {
	var env Env
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimLeftFunc(strings.TrimSuffix(line, "\r"), unicode.IsSpace)
		name, _, hasValue := strings.Cut(line, "=")
		refuse := func(reason string) error { return &SyntaxError{Line: i + 1, Reason: reason} }
		switch {
		case line == "" || line[0] == '#':
		case name == "":
			return nil, refuse(c.Runtime + " refuses a line without a name; write NAME=VALUE")
		case strings.ContainsAny(name, " \t") && c.Runtime == "docker":
			return nil, refuse(`docker refuses a blank in a variable's name; write NAME=VALUE, with no "export" and no blank before "="`)
		case !hasValue:
			env.Set(c.passedOn(name)...)
		case IsName(name): // etcd reads no other
			env.Set(line)
		}
		if len(env) > maxFileVariables {
			return nil, refuse(fmt.Sprintf("more than %d variables", maxFileVariables))
		}
	}
	return env, nil
}

// passedOn returns the runtime's variables that a bare name stands for. For podman it may end in "*".
func (c Container) passedOn(name string) Env {
	prefix, isPattern := strings.CutSuffix(name, "*")
	if !isPattern || c.Runtime != "podman" {
		prefix = name + "="
	}
	return slices.DeleteFunc(slices.Clone(c.Outer), func(kv string) bool { return !strings.HasPrefix(kv, prefix) })
}
