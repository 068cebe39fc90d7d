package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

type composeService struct {
	Image               string
	ContainerName       string `yaml:"container_name"`
	Hostname, Restart   string
	Entrypoint, Command yaml.Node // a string or a list
	Environment         layers    // mappings or lists
	EnvFile             layers    `yaml:"env_file"`
	Networks            layers
}

// layers are the values of a key that an override file adds to, in order.
type layers []yaml.Node

func (l *layers) UnmarshalYAML(node *yaml.Node) error {
	*l = layers{*node}
	return nil
}

func (l layers) with(more layers) layers {
	switch {
	case len(more) > 0 && more[0].Tag == "!reset":
		return nil
	case len(more) > 0 && more[0].Tag == "!override":
		return more
	}
	return slices.Concat(l, more)
}

// with merges the service of an override file into s.
func (s composeService) with(o composeService) composeService {
	s.Image, s.ContainerName = cmp.Or(o.Image, s.Image), cmp.Or(o.ContainerName, s.ContainerName)
	s.Hostname, s.Restart = cmp.Or(o.Hostname, s.Hostname), cmp.Or(o.Restart, s.Restart)
	if !o.Entrypoint.IsZero() {
		s.Entrypoint = o.Entrypoint
	}
	if !o.Command.IsZero() {
		s.Command = o.Command
	}
	s.Environment, s.EnvFile, s.Networks = s.Environment.with(o.Environment), s.EnvFile.with(o.EnvFile), s.Networks.with(o.Networks)
	return s
}

// overrides reports whether Compose merges s into main, as it does compose.override.yml into compose.yml.
func overrides(s, main *source) bool {
	stem := func(s *source) string { return strings.TrimSuffix(s.path, path.Ext(s.path)) }
	return stem(s) == stem(main)+".override"
}

func (c *cluster) readCompose(s *source, services map[string]composeService) error {
	if len(services) == 0 {
		return nil
	}
	files := s.path
	for _, override := range c.ofKind(kindManifest) {
		if !overrides(override, s) {
			continue
		}
		docs, err := decodeManifests(override)
		if err != nil {
			return err
		}
		files += ", " + override.path
		for _, doc := range docs {
			for name, service := range doc.Services {
				services[name] = services[name].with(service)
			}
		}
		// Whoever looks for a secret in the file's text must see both.
		s = &source{path: s.path, text: s.text + "\n" + override.text}
	}
	var project interpolator
	for _, dotEnv := range c.ofKind(kindEnv) {
		if dotEnv.path == path.Join(path.Dir(s.path), ".env") {
			var err error
			if project.env, err = project.dotEnv(dotEnv); err != nil {
				return err
			}
			dotEnv.used = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(services)) {
		if err := c.readService(s, files+", service "+name, name, services[name], &interpolator{env: project.env}); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) readService(s *source, origin, name string, service composeService, vars *interpolator) error {
	entrypoint, err := vars.command(service.Entrypoint)
	command, commandErr := vars.command(service.Command)
	if err := cmp.Or(err, commandErr); err != nil {
		return fmt.Errorf("%s: in the command, %w", origin, err)
	}
	command = append(entrypoint, command...)
	image, env := vars.expand(service.Image), vars.environment(service.Environment)
	etcd, err := memberIn(image, command, env)
	// Only its name tells what a service without an image runs.
	guessed := errors.Is(err, cmdline.ErrNotEtcd) && image == "" && strings.Contains(name, "etcd")
	if guessed {
		etcd, err = memberIn("etcd", command, env)
	}
	if errors.Is(err, cmdline.ErrNotEtcd) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	etcd.EnvFiles = vars.envFiles(service.EnvFile)
	m, err := c.newContainer(s, origin, etcd, vars.dotEnv)
	if err != nil {
		return err
	}
	if guessed {
		if !slices.ContainsFunc(m.settings, func(s setting) bool { return isHarmless(s.name) }) && !regexp.MustCompile(`^etcd[-_]?\d*$`).MatchString(name) {
			c.members = c.members[:len(c.members)-1]
			c.notes.leftOut("%s, which has no image and none of etcd's settings", origin)
			return nil
		}
		m.notes.guess("this service, which has no image, runs etcd")
	}
	if m.aliases = []string{name, vars.expand(service.ContainerName), vars.expand(service.Hostname)}; isHostName(name) {
		m.host = name
	}
	m.joinNetworks(service.Networks, vars)
	policy, _, _ := strings.Cut(service.Restart, ":")
	m.restart = map[string]string{"always": "always", "unless-stopped": "always", "on-failure": "on-failure"}[policy]
	m.noteUnset(vars.unset)
	return nil
}

func (m *member) joinNetworks(nodes layers, vars *interpolator) {
	type network struct {
		Aliases []string
		IPv4    string `yaml:"ipv4_address"`
		IPv6    string `yaml:"ipv6_address"`
	}
	networks := map[string]network{}
	for _, node := range nodes {
		var layer map[string]network
		_ = node.Decode(&layer) // a plain list of names says nothing more
		for key, n := range layer {
			old := networks[key]
			networks[key] = network{append(old.Aliases, n.Aliases...), cmp.Or(n.IPv4, old.IPv4), cmp.Or(n.IPv6, old.IPv6)}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(networks)) {
		m.aliases = append(m.aliases, networks[key].Aliases...)
		for _, text := range []string{networks[key].IPv4, networks[key].IPv6} {
			if addr, err := netip.ParseAddr(vars.expand(text)); err == nil {
				m.addrs = append(m.addrs, addr)
			}
		}
	}
}
