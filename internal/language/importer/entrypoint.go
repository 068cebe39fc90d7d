package importer

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

// entryPath is where a host gets the script that starts its etcd.
const entryPath = "/entrypoint.sh"

// An entrypoint is a container's script, which the scenario runs in place of flags.
type entrypoint struct {
	text  string
	shell []string // with its options
	args  []string
	env   cmdline.Env
}

// entrypointOf returns nil unless a service starts etcd by a script that is at hand, and that must be run to be understood.
func (p *project) entrypointOf(s types.ServiceConfig, env cmdline.Env) *entrypoint {
	words, e := slices.Concat(s.Entrypoint, s.Command), &entrypoint{shell: []string{"bash"}, env: env}
	inline := false
	if len(words) > 1 && listed("sh bash ash dash", path.Base(words[0])) {
		for words = words[1:]; len(words) > 1 && strings.HasPrefix(words[0], "-"); words = words[1:] {
			inline = inline || strings.Contains(words[0], "c")
			if option := strings.ReplaceAll(words[0], "c", ""); option != "-" {
				e.shell = append(e.shell, option)
			}
		}
	}
	if len(words) == 0 || parseImage(s.Image).noShell {
		return nil
	}
	file := p.mountedScript(s, words[0])
	switch {
	case file != nil:
		e.text, e.args = file.text, words[1:]
	case inline && cmdline.MustRun(words[0]) && !strings.Contains(words[0], bitnamiDir):
		e.text, e.args = words[0], words[min(2, len(words)):]
	default:
		return nil
	}
	if _, err := cmdline.FindEtcd([]string{"sh", "-c", e.text}, env); errors.Is(err, cmdline.ErrNotEtcd) {
		return nil
	}
	if file != nil {
		file.used = true
		if file.crlf {
			p.c.notes.guess("%s is given plain line ends before it is used; with its CRLF, a real shell fails", file.path)
		}
	}
	e.text = scrub(e.text)
	return e
}

func (p *project) mountedScript(s types.ServiceConfig, name string) *source {
	for _, v := range s.Volumes {
		if rest, ok := strings.CutPrefix(name+"/", path.Clean(v.Target)+"/"); ok && v.Type == types.VolumeTypeBind {
			all := p.c.ofKind(kindCommands)
			if i := slices.IndexFunc(all, func(f *source) bool { return path.Base(f.path) == path.Base(path.Join(v.Source, rest)) }); i >= 0 {
				return all[i]
			}
		}
	}
	return nil
}

// foresee returns the settings from which names, peers and certificates are guessed.
func (e *entrypoint) foresee(env cmdline.Env) cmdline.Etcd {
	etcd, _ := cmdline.FindEtcd([]string{"sh", "-c", e.text}, env) // the run reports a mistake in the script
	etcd.Args = slices.DeleteFunc(etcd.Args, func(arg string) bool { return strings.Contains(arg, "$(") && strings.HasPrefix(arg, "-") })
	return etcd
}

func (e *entrypoint) render(p *page, m *member) {
	var variables []string
	if m.container.hostname != "" && m.container.hostname != m.host {
		variables = append(variables, quote("HOSTNAME="+m.container.hostname))
	}
	for _, variable := range e.env {
		key, value, _ := strings.Cut(variable, "=")
		if value, ok := publicValue(key, value, e.text); ok && cmdline.IsName(key) {
			variables = append(variables, quote(key+"="+value))
		}
	}
	p.comment(scriptsWarning)
	p.wrap("setenv "+m.host, "setenv "+m.host, variables)
	line := slices.Concat([]string{"entrypoint", m.host}, e.shell, []string{entryPath})
	p.command(append(line, scrubWords(e.args)...)...)
}
