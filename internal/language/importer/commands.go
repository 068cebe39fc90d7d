package importer

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/language/cmdline"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
)

// shellText returns the commands of a script or a transcript, line for line. In a
// transcript, what follows no prompt is output.
func shellText(text string) string {
	prompt := regexp.MustCompile(`^\s*(\[[^]]*\] ?[$#]|[\w.-]+@[^\s$#%]+( [^\s$#%]+)? ?[$#%]|(ba)?sh-[\d.]+[$#]|[$%❯]|#( +\S*etcd +--))(\s|\b)`)
	lines := strings.Split(text, "\n")
	transcript := slices.ContainsFunc(lines, func(line string) bool {
		m := prompt.FindStringSubmatch(line)
		// "# etcd --name" is a root prompt only at the very top, and $VAR is no prompt.
		return m != nil && (m[4] == "" && m[5] != "" || m[4] != "" && line == lines[0])
	})
	continued := false
	for i, line := range lines {
		switch m := prompt.FindStringSubmatch(line); {
		case continued:
			line = strings.TrimPrefix(line, "> ")
		case strings.HasPrefix(line, "```"):
			line = ""
		case !transcript:
		case m != nil:
			line = m[4] + m[5] + line[len(m[0]):]
		case !strings.Contains(line, "etcd --") || strings.ContainsAny(line, `"'`):
			line = "" // unless it comes from ps
		}
		lines[i], continued = line, strings.HasSuffix(strings.TrimSpace(line), `\`)
	}
	return strings.Join(lines, "\n")
}

// etcdIn also finds etcd in a line of ps.
func etcdIn(command cmdline.Command) (cmdline.Etcd, error) {
	etcd, err := cmdline.FindEtcd(withoutImageScripts(command.Args), command.Env)
	for i := 1; errors.Is(err, cmdline.ErrNotEtcd) && i < len(command.Args)-1; i++ {
		flag, _, _ := strings.Cut(command.Args[i+1], "=")
		if name, ok := strings.CutPrefix(flag, "--"); ok && isHarmless(name) && strings.Contains(command.Args[i-1], ":") && cmdline.IsEtcd(command.Args[i]) {
			return cmdline.FindEtcd(command.Args[i:], command.Env)
		}
	}
	// Neither "etcd --version" nor a sentence that begins with the word starts a member.
	if err == nil && len(etcd.Args) > 0 && (!strings.HasPrefix(etcd.Args[0], "-") || slices.Contains([]string{"--version", "--help", "-h"}, etcd.Args[0])) {
		return etcd, cmdline.ErrNotEtcd
	}
	return etcd, err
}

// startsEtcd is true for broken quoting too if there are flags, so that it gets an error.
func startsEtcd(text string) bool {
	commands, err := cmdline.Split(shellText(text), nil)
	if err != nil {
		return strings.Contains(text, "--listen-") || strings.Contains(text, "--name") || strings.Contains(text, "--initial-")
	}
	return slices.ContainsFunc(commands, func(command cmdline.Command) bool {
		_, err := etcdIn(command)
		return err == nil
	})
}

func splitShell(s *source, text string) ([]cmdline.Command, error) {
	commands, err := cmdline.Split(text, nil)
	if syntax := new(cmdline.SyntaxError); errors.As(err, &syntax) {
		return nil, fmt.Errorf("%s:%d: %s", s.path, syntax.Line, syntax.Reason)
	}
	return commands, err
}

func (c *cluster) readCommands() error {
	for _, s := range c.unclaimed(kindCommands) {
		commands, err := splitShell(s, shellText(s.text))
		if err != nil {
			return err
		}
		for _, command := range commands {
			origin := fmt.Sprintf("%s:%d", s.path, command.Line)
			if len(command.Args) > 0 && strings.HasPrefix(command.Args[0], "--") && isHarmless(strings.SplitN(command.Args[0][2:], "=", 2)[0]) {
				return fmt.Errorf("%s: this flag belongs to no command; end the line before it with a backslash", origin)
			}
			etcd, err := etcdIn(command)
			if errors.Is(err, cmdline.ErrNotEtcd) || err == nil && !s.named && isMention(etcd) {
				continue
			} else if err != nil {
				return fmt.Errorf("%s: %w", origin, err)
			}
			m, err := c.newContainer(s, origin, etcd, func(file *source) (cmdline.Env, error) {
				return readContainerEnv(etcd.Container, file)
			})
			if err != nil {
				return err
			}
			m.noteUnset(command.Unset)
			if isProcfile(s) {
				m.group = s.path
			}
		}
	}
	return nil
}

// isMention reports whether a command gives etcd no setting, as a line of prose that ends in its path does not.
func isMention(etcd cmdline.Etcd) bool {
	return len(etcd.Args)+len(etcd.EnvFiles) == 0 && etcd.Image == "" &&
		!slices.ContainsFunc(etcd.Env, func(kv string) bool { return strings.HasPrefix(kv, "ETCD_") })
}

// isProcfile reports whether a file lists processes that one machine runs together.
func isProcfile(s *source) bool {
	return strings.Contains(path.Base(s.path), "Procfile") || regexp.MustCompile(`(?m)^[\w-]+: +\S*etcd +-`).MatchString(s.text)
}

// newContainer is newMember for an etcd that may have environment files.
func (c *cluster) newContainer(from *source, origin string, etcd cmdline.Etcd, read func(*source) (cmdline.Env, error)) (*member, error) {
	var env cmdline.Env
	var missing []string
	for _, name := range etcd.EnvFiles {
		found := c.claim(kindEnv, from, name)
		if len(found) == 0 {
			missing = append(missing, name)
			continue
		}
		more, err := read(found[0])
		if err != nil {
			return nil, err
		}
		env.Set(more...)
	}
	env.Set(etcd.Env...)
	etcd.Env = env
	m := c.newMember(from, origin, etcd)
	for _, name := range missing {
		m.notes.guess("%s, which was not given, is empty", name)
	}
	return m, c.checkSize()
}

// readContainerEnv reads an --env-file as the container's runtime does.
func readContainerEnv(c cmdline.Container, s *source) (cmdline.Env, error) {
	env, err := c.ParseEnvFile(s.text)
	if syntax := new(cmdline.SyntaxError); errors.As(err, &syntax) {
		return nil, fmt.Errorf("%s:%d: %s", s.path, syntax.Line, syntax.Reason)
	}
	return env, err
}

// readEnv reads an environment file as a shell would if it uses export, and
// otherwise as systemd does.
func readEnv(s *source) (env cmdline.Env, err error) {
	if !regexp.MustCompile(`(?m)^\s*(\$ )?export\s`).MatchString(s.text) {
		env, _, err = systemd.ParseEnvFile(s.path, s.text)
		return env, err
	}
	commands, err := splitShell(s, shellText(s.text))
	for _, command := range commands {
		if len(command.Args) == 0 {
			env.Set(command.Env...)
		}
	}
	return env, err
}

// readEnvFiles makes a member of each environment file that nothing has named.
func (c *cluster) readEnvFiles() error {
	for _, s := range c.ofKind(kindEnv) {
		if s.used {
			continue
		}
		env, err := readEnv(s)
		if err != nil {
			return err
		}
		etcd := cmdline.Etcd{Env: env}
		for _, hook := range []string{"ETCD_OPTS", "DAEMON_ARGS"} {
			if value, ok := env.Lookup(hook); ok {
				if commands, _ := cmdline.Split("etcd "+strings.ReplaceAll(value, "\n", " "), nil); len(commands) > 0 {
					etcd.Args = append(etcd.Args, commands[0].Args[1:]...)
				}
			}
		}
		m := c.newMember(s, s.path, etcd)
		// As a package ships it, the file leaves etcd its defaults.
		isDefault := len(env) == 0 && len(c.members) == 1 && len(c.sources) == 1
		if !isDefault && !slices.ContainsFunc(m.settings, func(s setting) bool { return isHarmless(s.name) && s.name != "image-tag" }) {
			c.members = c.members[:len(c.members)-1]
			if s.bundle == nil {
				c.notes.leftOut("%s, which configures no etcd and which no unit names", s.path)
			}
		}
	}
	return nil
}
