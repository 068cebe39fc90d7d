package cmdline

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// ErrNotEtcd is the error for a command that starts something else.
var ErrNotEtcd = errors.New("the command does not start etcd")

// Etcd is what a command hands to etcd.
type Etcd struct {
	Args     []string // without the program
	Env      Env
	EnvFiles []string // a container's --env-file, which Env overrides
	Image    string   // a container's image
	Names    []string // a container's --name and --hostname
	Addr     string   // a container's --ip

	Container Container
}

// FindEtcd looks through what stands in front of etcd's flags: a script such as
// etcd-wrapper, "sh -c", sudo, env, nice and the like, or "run" of docker, podman,
// nerdctl or rkt. The command has env as its environment.
func FindEtcd(args []string, env Env) (Etcd, error) { return findEtcd(args, slices.Clone(env), 0) }

func findEtcd(args []string, env Env, depth int) (Etcd, error) {
	if depth > 4 {
		return Etcd{}, errors.New("the command nests shells too deeply")
	}
	for i, arg := range args {
		program, rest := path.Base(arg), args[i+1:]
		switch {
		case IsAssignment(arg):
			env.Set(arg)
		case strings.HasPrefix(arg, "-") || i > 0 && slices.Contains([]string{"-u", "-g", "--user", "--group"}, args[i-1]):
		case IsEtcd(program):
			return Etcd{Args: rest, Env: env}, nil
		case slices.Contains([]string{"sh", "bash", "dash", "ash"}, program):
			if c := slices.IndexFunc(rest, isShellCommandOption); c >= 0 && c+1 < len(rest) {
				return inShell(rest[c+1], env, depth)
			}
		case slices.Contains([]string{"docker", "podman", "nerdctl", "rkt"}, program):
			if run := slices.Index(rest, "run"); run >= 0 {
				return inContainer(program, rest[run+1:], env, depth)
			}
			return Etcd{}, ErrNotEtcd
		case !isLauncher(program) && (i == 0 || isLauncher(path.Base(args[i-1])) && !takesOperand(args[i-1])):
			return Etcd{}, ErrNotEtcd
		}
	}
	return Etcd{}, ErrNotEtcd
}

// IsEtcd reports whether a program's name is etcd's, or that of a script around it.
func IsEtcd(program string) bool {
	words := strings.FieldsFunc(strings.ToLower(path.Base(program)), func(r rune) bool { return r == '-' || r == '_' || r == '.' })
	found := false
	for _, word := range words {
		switch {
		case strings.TrimRight(word, "23") == "etcd":
			found = true
		case strings.Trim(word, "v0123456789") != "" && !slices.Contains([]string{"wrapper", "start", "run", "server", "member", "sh", "exe"}, word):
			return false
		}
	}
	return found
}

func isLauncher(program string) bool {
	return slices.Contains([]string{
		"sudo", "doas", "env", "exec", "nohup", "nice", "ionice", "chrt", "taskset", "numactl",
		"flock", "setsid", "stdbuf", "time", "timeout", "tini", "dumb-init", "runuser", "gosu", "then", "else", "do",
	}, program)
}

// takesOperand reports whether the word after a launcher is its own, not the program.
func takesOperand(launcher string) bool {
	return slices.Contains([]string{"chrt", "taskset", "flock", "timeout", "gosu"}, path.Base(launcher))
}

func isShellCommandOption(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
}

func inShell(script string, env Env, depth int) (Etcd, error) {
	commands, err := Split(script, env)
	if err != nil {
		return Etcd{}, fmt.Errorf("in the shell's command, %w", err)
	}
	for _, c := range commands {
		if etcd, err := findEtcd(c.Args, c.Env, depth+1); !errors.Is(err, ErrNotEtcd) {
			return etcd, err
		}
	}
	return Etcd{}, ErrNotEtcd
}

// inContainer reads the arguments after "run". The container inherits nothing of outer.
func inContainer(runtime string, args []string, outer Env, depth int) (Etcd, error) {
	c := Etcd{Container: Container{Runtime: runtime, Outer: outer}}
	var entrypoint []string
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		option, value, joined := strings.Cut(args[0], "=")
		if args = args[1:]; !joined && !isSwitch(option) && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		c.Container.Options = append(c.Container.Options, Option{option, value})
		switch option {
		case "--entrypoint":
			entrypoint = strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(`[", ]`, r) }) // podman takes JSON
		case "-e", "--env", "--set-env":
			if IsAssignment(value) {
				c.Env.Set(value)
			} else if !strings.Contains(value, "=") {
				c.Env.Set(c.Container.passedOn(value)...)
			}
		case "--env-file":
			c.EnvFiles = append(c.EnvFiles, value)
		case "--name", "--hostname", "-h":
			c.Names = append(c.Names, value)
		case "--ip":
			c.Addr = value
		default:
			c.Container.note(option, value)
		}
	}
	if len(args) == 0 {
		return Etcd{}, ErrNotEtcd
	}
	command := args[1:]
	if i := slices.Index(command, "--"); i >= 0 {
		command = command[i+1:]
	}
	c.Container.Command = command
	etcd, err := inImage(args[0], slices.Concat(entrypoint, command), c.Env, depth)
	etcd.EnvFiles, etcd.Names, etcd.Addr, etcd.Container = c.EnvFiles, c.Names, c.Addr, c.Container
	return etcd, err
}

// InImage is FindEtcd for the command of a container. In an image of etcd, the
// command may be empty or only flags.
func InImage(image string, command []string, env Env) (Etcd, error) {
	return inImage(image, command, slices.Clone(env), 0)
}

func inImage(image string, command []string, env Env, depth int) (etcd Etcd, err error) {
	name, _, _ := strings.Cut(path.Base(image), ":")
	name, _, _ = strings.Cut(name, "@")
	name = strings.TrimSuffix(strings.TrimSuffix(name, "-amd64"), "-arm64")
	if (name == "etcd" || strings.HasSuffix(name, "-etcd")) && (len(command) == 0 || strings.HasPrefix(command[0], "-")) {
		etcd = Etcd{Args: command, Env: env}
	} else {
		etcd, err = findEtcd(command, env, depth+1)
	}
	etcd.Image = image
	return etcd, err
}

// isSwitch reports whether an option of "run" takes no value.
func isSwitch(option string) bool {
	if !strings.HasPrefix(option, "--") {
		return len(option) > 2 || strings.Trim(option, "-ditPq") == ""
	}
	return slices.Contains([]string{
		"detach", "interactive", "tty", "rm", "privileged", "init", "read-only", "replace", "publish-all", "quiet",
		"no-healthcheck", "oom-kill-disable", "no-hosts", "sig-proxy", "inherit-env", "trust-keys-from-https", "env-host",
	}, option[2:])
}
