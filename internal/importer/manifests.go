package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/etcdsim/etcdsim/internal/cmdline"
)

// kubeletBackoff is the first wait before a container starts again.
const kubeletBackoff = 10 * time.Second

// A manifest is a Kubernetes object or a Compose file.
type manifest struct {
	Kind  string
	Items []manifest
	Spec  struct {
		NodeName   string `yaml:"nodeName"`
		Containers []struct {
			Image         string
			Command, Args []string
			Env           []struct{ Name, Value string }
		}
	}
	Services map[string]composeService
}

type composeService struct {
	Image               string
	ContainerName       string `yaml:"container_name"`
	Hostname, Restart   string
	Entrypoint, Command yaml.Node // a string or a list
	Environment         yaml.Node // a mapping or a list
	EnvFile             yaml.Node `yaml:"env_file"`
	Networks            yaml.Node
}

func (c *cluster) readManifests() error {
	for _, s := range c.ofKind(kindManifest) {
		before := len(c.members)
		for decoder := yaml.NewDecoder(strings.NewReader(yamlText(s))); ; {
			var doc manifest
			err := decoder.Decode(&doc)
			if errors.Is(err, io.EOF) || err != nil && !s.named && !strings.Contains(s.text, "etcd") {
				break
			} else if err != nil {
				return yamlError(s, err)
			}
			for _, pod := range append(doc.Items, doc) {
				if err := c.readPod(s, pod); err != nil {
					return err
				}
			}
			for _, name := range slices.Sorted(maps.Keys(doc.Services)) {
				if err := c.readService(s, name, doc.Services[name]); err != nil {
					return err
				}
			}
		}
		if len(c.members) == before {
			if err := c.reject(s, "no Pod and no Compose service in it runs etcd"); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *cluster) readPod(s *source, pod manifest) error {
	for _, container := range pod.Spec.Containers {
		var env cmdline.Env
		var references []string
		for _, v := range container.Env {
			env.Set(v.Name + "=" + v.Value)
			if v.Value != "" && len(v.Value) < 4096 {
				references = append(references, "$("+v.Name+")", v.Value)
			}
		}
		command := slices.Concat(container.Command, container.Args)
		expand := strings.NewReplacer(references...)
		for i := range command[:min(len(command), 1000)] {
			command[i] = expand.Replace(command[i])
		}
		etcd, err := cmdline.InImage(container.Image, command, env)
		if errors.Is(err, cmdline.ErrNotEtcd) {
			continue
		} else if err != nil {
			return fmt.Errorf("%s: %w", s.path, err)
		}
		m, err := c.newContainer(s, s.path, etcd)
		if err != nil {
			return err
		}
		if m.restart, m.restartDelay = "always", kubeletBackoff; isHostName(pod.Spec.NodeName) {
			m.host = pod.Spec.NodeName
		}
	}
	return nil
}

func (c *cluster) readService(s *source, name string, service composeService) error {
	vars := &interpolator{}
	for _, dotEnv := range c.ofKind(kindEnv) {
		if dotEnv.path == path.Join(path.Dir(s.path), ".env") {
			var err error
			if vars.env, err = readEnv(dotEnv); err != nil {
				return err
			}
			dotEnv.used = true
		}
	}
	origin := fmt.Sprintf("%s, service %s", s.path, name)
	entrypoint, err := vars.command(service.Entrypoint)
	command, commandErr := vars.command(service.Command)
	if err := cmp.Or(err, commandErr); err != nil {
		return fmt.Errorf("%s: in the command, %w", origin, err)
	}
	image := vars.expand(service.Image)
	if image == "" && strings.Contains(name, "etcd") {
		image = "etcd" // built on the spot
	}
	etcd, err := cmdline.InImage(image, append(entrypoint, command...), vars.environment(service.Environment))
	if errors.Is(err, cmdline.ErrNotEtcd) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	etcd.EnvFiles = vars.list(service.EnvFile)
	m, err := c.newContainer(s, origin, etcd)
	if err != nil {
		return err
	}
	if m.aliases = []string{name, vars.expand(service.ContainerName), vars.expand(service.Hostname)}; isHostName(name) {
		m.host = name
	}
	var networks map[string]struct {
		Aliases []string
		IPv4    string `yaml:"ipv4_address"`
		IPv6    string `yaml:"ipv6_address"`
	}
	_ = service.Networks.Decode(&networks) // a plain list of names says nothing more
	for _, key := range slices.Sorted(maps.Keys(networks)) {
		m.aliases = append(m.aliases, networks[key].Aliases...)
		for _, text := range []string{networks[key].IPv4, networks[key].IPv6} {
			if addr, err := netip.ParseAddr(vars.expand(text)); err == nil {
				m.addrs = append(m.addrs, addr)
			}
		}
	}
	policy, _, _ := strings.Cut(service.Restart, ":")
	m.restart = map[string]string{"always": "always", "unless-stopped": "always", "on-failure": "on-failure"}[policy]
	m.noteUnset(vars.unset)
	return nil
}

// An interpolator replaces variables as Compose does.
type interpolator struct {
	env   cmdline.Env
	unset []string
	size  int
}

func (in *interpolator) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	reference := regexp.MustCompile(`\$(?:\$|(\w+)|\{(\w+)(?:(:?[-?])([^}]*))?\})`)
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		m := reference.FindStringSubmatch(match)
		value, set := in.env.Lookup(m[1] + m[2])
		switch in.size += len(value); {
		case match == "$$":
			return "$"
		case in.size > maxFileSize:
			return match
		case m[3] == "-" && !set || m[3] == ":-" && value == "":
			return m[4]
		case !set:
			in.unset = append(in.unset, m[1]+m[2])
		}
		return value
	})
}

// list reads a list of strings, or one string.
func (in *interpolator) list(node yaml.Node) []string {
	var items []string
	if one := ""; node.Decode(&items) != nil && node.Decode(&one) == nil {
		items = []string{one}
	}
	for i := range items {
		items[i] = in.expand(items[i])
	}
	return items
}

func (in *interpolator) command(node yaml.Node) ([]string, error) {
	var line string
	if node.IsZero() || node.Decode(&line) != nil {
		return in.list(node), nil
	}
	// Compose splits words like a shell, but the variables that remain are the container's.
	const dollar = "\x00"
	commands, err := cmdline.Split("etcd "+strings.NewReplacer("$", dollar, "\\\n", " ", "\n", " ").Replace(in.expand(line)), nil)
	if err != nil {
		return nil, err
	}
	words := commands[0].Args[1:]
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], dollar, "$")
	}
	return words, nil
}

func (in *interpolator) environment(node yaml.Node) (env cmdline.Env) {
	var mapping map[string]string
	if node.IsZero() || node.Decode(&mapping) != nil {
		env.Set(slices.DeleteFunc(in.list(node), func(kv string) bool { return !cmdline.IsAssignment(kv) })...)
	}
	for _, key := range slices.Sorted(maps.Keys(mapping)) {
		env.Set(key + "=" + in.expand(mapping[key]))
	}
	return env
}
