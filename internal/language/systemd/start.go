package systemd

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

// readEnvFile adds the files that match a pattern to env.
func (l *loader) readEnvFile(env *cmdline.Env, at Position, pattern string) error {
	pattern, optional := strings.CutPrefix(pattern, "-")
	if !path.IsAbs(pattern) {
		return at.errorf("the environment file %s is not an absolute path, so systemd would ignore it", pattern)
	}
	files, _ := fs.Glob(l.host.FS, fsName(pattern)) // a bad pattern matches nothing
	if len(files) == 0 && !optional {
		return &MissingFileError{at, pattern}
	} else if len(files) == 0 {
		l.Absent = append(l.Absent, pattern)
	}
	for _, file := range files {
		file = "/" + file
		text, err := l.host.read(file)
		if err != nil && optional {
			continue
		} else if err != nil {
			return at.errorf("cannot read the environment file %s: %v", file, err)
		}
		more, ignored, err := ParseEnvFile(file, text)
		if err != nil {
			return err
		}
		if env.Set(more...); len(*env) > maxVariables {
			return at.errorf("more than %d variables", maxVariables)
		}
		l.Files = append(l.Files, file)
		for _, line := range ignored {
			l.warn(Skipped, line.Position, "%v", line.Err)
		}
	}
	return nil
}

// IgnoredOptions begins the warning about the options of a container.
const IgnoredOptions = "these options of"

// finish does what systemd does as it starts the service.
func (l *loader) finish() error {
	l.settleDirectories()
	// Files win over Environment=, wherever they are named.
	for _, s := range l.envFiles {
		if err := l.readEnvFile(&l.env, s.Position, s.value); err != nil {
			return err
		}
	}
	l.env = slices.DeleteFunc(l.env, func(kv string) bool {
		key, _, _ := strings.Cut(kv, "=")
		return slices.Contains(l.unsetEnv, key) || slices.Contains(l.unsetEnv, kv)
	})
	if len(l.commands) == 0 {
		l.Env = l.env
		return l.settleReadiness(cmdline.Etcd{})
	}
	start := l.commands[0]
	etcd, err := l.command(start.value)
	if errors.Is(err, cmdline.ErrNotEtcd) {
		return start.errorf("%w; ExecStart= may run etcd, etcd-wrapper, sh -c, or a container of etcd", err)
	} else if err != nil {
		return start.errorf("ExecStart=: %w", err)
	}
	var env cmdline.Env
	for _, file := range etcd.EnvFiles {
		if !path.IsAbs(file) {
			file = path.Join(l.Dir, file)
		}
		more, err := l.readContainerEnv(etcd.Container, start.Position, file)
		if err != nil {
			return err
		}
		env.Set(more...)
	}
	env.Set(etcd.Env...)
	l.Args, l.Env, l.Image, l.Container = etcd.Args, env, etcd.Image, etcd.Container
	c := etcd.Container
	l.Rules.Exits.InContainer = c.Runtime != ""
	if len(c.Ignored) > 0 {
		l.warn(Unsimulated, start.Position, IgnoredOptions+" %s are ignored here: %s", c.Runtime, strings.Join(c.Ignored, ", "))
	}
	if c.Detached && c.Runtime != "podman" || l.inBackground {
		l.warn(Unsimulated, start.Position, "this command leaves etcd in the background, but here systemd watches etcd itself")
	}
	return l.settleReadiness(etcd)
}

// readContainerEnv reads an --env-file, by the rules of the container's runtime.
func (l *loader) readContainerEnv(c cmdline.Container, at Position, file string) (cmdline.Env, error) {
	text, err := l.host.read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &MissingFileError{at, file}
	} else if err != nil {
		return nil, at.errorf("cannot read the environment file %s: %v", file, err)
	}
	l.Files = append(l.Files, path.Clean(file))
	env, err := c.ParseEnvFile(text)
	if syntax := new(cmdline.SyntaxError); errors.As(err, &syntax) {
		return nil, Position{file, syntax.Line}.errorf("%s", syntax.Reason)
	}
	if slices.ContainsFunc(env, looksDecorated) {
		l.warn(Doomed, Position{File: file}, "%s keeps the quotes, trailing blanks and comments in an --env-file as part of a value", c.Runtime)
	}
	return env, err
}

func (l *loader) command(value string) (cmdline.Etcd, error) {
	words, err := l.words(value)
	if err != nil {
		return cmdline.Etcd{}, err
	}
	program := strings.TrimLeft(words[0], "-@:+!|")
	prefixes, args := strings.TrimSuffix(words[0], program), words[1:]
	l.program, l.Rules.Exits.IgnoreFailure = program, strings.Contains(prefixes, "-")
	l.inBackground = !cmdline.IsEtcd(program) && strings.HasSuffix(strings.TrimSpace(words[len(words)-1]), "&")
	if strings.Contains(prefixes, "@") && len(args) > 0 {
		args = args[1:]
	}
	if !strings.Contains(prefixes, ":") {
		if args, err = expandVariables(args, l.lookup); err != nil {
			return cmdline.Etcd{}, err
		}
	}
	etcd, err := cmdline.FindEtcd(append([]string{program}, args...), l.env)
	if err != nil || cmdline.IsEtcd(program) {
		return etcd, err
	}
	// A shell would have run these.
	hostname := strings.NewReplacer("$(hostname)", l.host.Name, "$(hostname -f)", l.host.Name, "$(hostname -s)", l.specifiers['l'])
	for i, arg := range etcd.Args {
		if etcd.Args[i] = hostname.Replace(arg); strings.Contains(etcd.Args[i], "$(") {
			return etcd, errors.New("a flag takes its value from $(...), which cannot be run here; write the value")
		}
	}
	for i, kv := range etcd.Env {
		etcd.Env[i] = hostname.Replace(kv)
	}
	etcd.Env = slices.DeleteFunc(etcd.Env, func(kv string) bool { return strings.HasPrefix(kv, "GOMAXPROCS=$(") })
	return etcd, nil
}

func (l *loader) lookup(name string) string {
	value, ok := l.env.Lookup(name)
	if !ok && len(l.Unset) < maxVariables && !slices.Contains(l.Unset, name) {
		l.Unset = append(l.Unset, name)
	}
	return value
}

// looksDecorated reports whether an assignment holds what a shell would have dropped.
func looksDecorated(kv string) bool {
	return strings.TrimRight(kv, "\"' \t") != kv || strings.Contains(kv, " #")
}
