// Package systemd works out how a systemd unit would start etcd. It reads files
// through an fs.FS and starts nothing.
package systemd

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

// A Host is the machine that a unit is on.
type Host struct {
	FS        fs.FS  // its root directory
	Name      string // %H
	MachineID string // %m unless /etc/machine-id exists; if empty, one is made from Name
}

// A Service is how etcd is to run.
type Service struct {
	Args       []string      // etcd's own, without the program and what wraps it
	Env        []string      // KEY=VALUE
	Restart    string        // as Restart= spells it
	RestartSec time.Duration //nolint:staticcheck // the name that systemd gives it
	Dir        string        // the working directory
	Rules      Rules

	Image     string            // the container image, if etcd runs in one
	Container cmdline.Container // how that is run

	Files    []string // all that were read, as paths on the host
	Absent   []string // optional environment files that do not exist
	Unset    []string // variables that ExecStart= uses and nothing sets
	Warnings []Warning
}

// A MissingFileError is an environment file that a unit needs and the host lacks.
type MissingFileError struct {
	Position // where it is named
	Path     string
}

// Error says what to do about it.
func (e *MissingFileError) Error() string {
	return e.errorf("the environment file %s does not exist; add it to the host, or make it optional with a - before its name", e.Path).Error()
}

const defaultRestartDelay = 100 * time.Millisecond

// Load reads a unit with its drop-ins and environment files. The target is a unit's
// name or its path on the host. A directory of drop-ins, or a drop-in inside one,
// stands for its whole unit, whose main file may be missing. Any other file is read
// alone. Errors are of type [*Error] or [*MissingFileError].
func Load(host Host, target string) (*Service, error) {
	u, err := host.find(target)
	if err != nil {
		return nil, err
	}
	l := &loader{host: host, specifiers: host.specifiers(u), directories: directorySets(), preserve: PreserveNo}
	l.Service = Service{Restart: "no", RestartSec: defaultRestartDelay, Dir: "/", Rules: defaultRules(), Files: slices.Clone(u.files)}
	seen := 0
	for _, file := range u.files {
		text, err := host.read(file)
		if err != nil {
			return nil, Position{File: file}.errorf("cannot read it: %v", err)
		}
		settings, err := parseUnit(file, text)
		if err != nil {
			return nil, err
		}
		for _, s := range settings {
			if err := l.apply(s); err != nil {
				return nil, s.errorf("%s=: %v", s.key, err)
			}
			if s.key != "" && (s.section == "[Service]" || s.section == "[Unit]") {
				seen++
			}
		}
	}
	switch {
	case len(l.commands) > 1:
		return nil, l.commands[1].errorf("a second ExecStart=, which systemd refuses; put an empty ExecStart= before it")
	case len(l.commands) == 0 && u.hasMain:
		return nil, Position{File: u.files[0]}.errorf("the unit has no ExecStart=")
	case seen == 0:
		return nil, Position{File: u.files[0]}.errorf("not a unit or a drop-in: nothing under [Service] configures etcd")
	}
	if err := l.finish(); err != nil {
		return nil, err
	}
	return &l.Service, nil
}

type loader struct {
	Service
	host       Host
	specifiers map[byte]string
	env        cmdline.Env
	unsetEnv   []string
	envFiles   []setting
	commands   []setting

	program      string // the first word of ExecStart=
	inBackground bool   // ExecStart= is a shell's command that ends in "&"

	serviceType     string
	typeAt          Position
	notifyAccess    string
	hasStartTimeout bool
	directories     []directorySet
	preserve        Preserve
}

func (l *loader) apply(s setting) (err error) {
	if continues(s.value) {
		l.warn(Skipped, s.Position, blankAfterBackslash)
	}
	switch s.key {
	case "":
		l.warn(Skipped, s.Position, "systemd ignores this line, which is not KEY=VALUE")
	case "Environment":
		return l.environment(s)
	case "UnsetEnvironment":
		var names []string
		names, err = l.words(s.value)
		l.unsetEnv = extend(l.unsetEnv, s, names...)
	case "EnvironmentFile":
		s.value, err = l.specify(s.value)
		l.envFiles = extend(l.envFiles, s, s)
	case "ExecStart":
		l.commands = extend(l.commands, s, s)
	case "Restart":
		return l.restart(s)
	case "RestartSec":
		if s.value != "" {
			l.RestartSec, err = parseSpan(s.value)
		}
	case "WorkingDirectory":
		return l.workingDirectory(strings.TrimPrefix(s.value, "-"))
	default:
		if err := l.applyRule(s); errors.Is(err, errNoRule) {
			l.ignore(s)
		} else if err != nil {
			l.warn(Skipped, s.Position, "systemd ignores a bad value of %s=: %v", s.key, err)
		}
	}
	return err
}

// extend adds to a list, which an empty assignment resets.
func extend[T any](list []T, s setting, more ...T) []T {
	if s.value == "" {
		return nil
	}
	return append(list, more...)
}

func (l *loader) environment(s setting) error {
	if s.value == "" {
		l.env = nil
	}
	words, err := l.words(s.value)
	for i, word := range words {
		if cmdline.IsAssignment(word) {
			l.env.Set(word)
		} else {
			l.warn(Skipped, s.Position, "systemd ignores word %d of this Environment=, which is not NAME=VALUE; quote a value with spaces", i+1)
		}
		if len(l.env) > maxVariables {
			return fmt.Errorf("more than %d variables", maxVariables)
		}
	}
	return err
}

func (l *loader) restart(s setting) error {
	policies := []string{"no", "always", "on-success", "on-failure", "on-abnormal", "on-abort", "on-watchdog"}
	switch {
	case s.value == "":
		l.warn(Skipped, s.Position, "systemd ignores an empty Restart=; write Restart=no")
	case !slices.Contains(policies, s.value):
		return fmt.Errorf("%q is no policy; use one of %s", s.value, strings.Join(policies, ", "))
	default:
		l.Restart = s.value
	}
	return nil
}

func (l *loader) workingDirectory(value string) error {
	dir, err := l.specify(value)
	switch {
	case err != nil:
		return err
	case dir == "~":
		dir = l.specifiers['h']
	case dir != "" && !path.IsAbs(dir):
		return fmt.Errorf("%q is not an absolute path", dir)
	}
	l.Dir = path.Clean("/" + dir)
	return nil
}

// specify replaces % codes. As in systemd, a % before punctuation stays.
func (l *loader) specify(text string) (string, error) {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, "%")
		if !found || after == "" {
			return b.String() + text, nil
		}
		value, ok := l.specifiers[after[0]]
		if !ok {
			if value = "%" + after[:1]; after[0] != '_' && cmdline.IsName("_"+after[:1]) {
				return "", fmt.Errorf("the specifier %s is not known here; write its value, or %%%% for a percent sign", value)
			}
		}
		b.WriteString(before + value)
		if text = after[1:]; b.Len() > maxFileSize {
			return "", fmt.Errorf("specifiers expand to more than %d MiB", maxFileSize>>20)
		}
	}
}

func (l *loader) words(text string) ([]string, error) {
	words, err := splitWords(text)
	for i := 0; i < len(words) && err == nil; i++ {
		words[i], err = l.specify(words[i])
	}
	return words, err
}
