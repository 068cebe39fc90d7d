package kube

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The limits of one manifest.
const (
	MaxPods      = 50
	maxVariables = 1000 // of a container, and keys of a store
)

// IsLabel reports whether name can be one label of a name in the cluster's DNS.
func IsLabel(name string) bool {
	return name != "" && len(name) <= 63 && strings.Trim(name, "-") == name &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// IsDomain reports whether name is labels with dots between.
func IsDomain(name string) bool {
	return len(name) <= 253 && !slices.ContainsFunc(strings.Split(name, "."), func(label string) bool { return !IsLabel(label) })
}

// IsKey reports whether a store can have that key.
func IsKey(key string) bool {
	return regexp.MustCompile(`^[-._a-zA-Z0-9]{1,253}$`).MatchString(key) && key != "." && !strings.HasPrefix(key, "..")
}

const wantLabel = "use up to 63 lower-case letters, digits and '-', and fill in any placeholder"

// Check refuses what the API server would, as far as it bears on what is modelled.
func (m *Manifest) Check() error {
	var problems []error
	for _, s := range m.Services {
		problems = append(problems, s.check())
	}
	for _, s := range m.Stores {
		problems = append(problems, s.check())
	}
	for _, p := range m.Pods {
		problems = append(problems, p.checkName())
	}
	if err := cmp.Or(append(problems, m.CheckPods())...); err != nil {
		return err
	}
	taken := map[string]bool{}
	for _, p := range m.AllPods() {
		switch {
		case taken[p.Meta.Name]:
			return p.errorf("there is another pod of that name; take one cluster at a time")
		case len(taken) == MaxPods:
			return p.errorf("there are more than %d pods; take one cluster at a time", MaxPods)
		}
		taken[p.Meta.Name] = true
	}
	return nil
}

// CheckPods is the part of Check that makes it safe to list the pods and their containers.
func (m *Manifest) CheckPods() error {
	var problems []error
	for _, s := range m.Sets {
		problems = append(problems, s.check())
	}
	for _, p := range m.Pods {
		problems = append(problems, p.wrap(p.Spec.check()))
	}
	return cmp.Or(problems...)
}

func (h *Header) wrap(err error) error {
	if err == nil {
		return nil
	}
	return h.errorf("%v", err)
}

func (h *Header) checkName() error {
	switch {
	case !IsDomain(h.Meta.Name) || len(h.Meta.Name) > 63 || h.Kind == KindService && !IsLabel(h.Meta.Name):
		return h.errorf("Kubernetes refuses the name %q; %s", h.Meta.Name, wantLabel)
	case !IsLabel(h.Meta.Space()):
		return h.errorf("Kubernetes refuses the namespace %q; %s", h.Meta.Namespace, wantLabel)
	}
	return nil
}

func (s *Service) check() error {
	if name := strings.TrimSuffix(s.Spec.ExternalName, "."); name != "" && !IsDomain(name) {
		return s.errorf("externalName is %q; want a DNS name", name)
	}
	for _, port := range s.Spec.Ports {
		if port.Port == 0 {
			return s.errorf("a port has no number; give it one from 1 to 65535")
		}
		if port.Name != "" && !IsLabel(port.Name) {
			return s.errorf("Kubernetes refuses the port name %q; %s", port.Name, wantLabel)
		}
	}
	return s.checkName()
}

func (s *Store) check() error {
	if len(s.Data) > maxVariables {
		return s.errorf("it has more than the limit of %d keys; keep those that etcd needs", maxVariables)
	}
	for _, key := range slices.Sorted(maps.Keys(s.Data)) {
		if !IsKey(key) {
			return s.errorf("Kubernetes refuses the key %q; use letters, digits, '-', '_' and '.'", key)
		}
	}
	return nil
}

func (s *Set) check() error {
	spec := &s.Spec
	switch {
	case s.Size() < 0 || s.Size() > MaxPods:
		return s.errorf("replicas is %d; want 0 to %d", s.Size(), MaxPods)
	case spec.Ordinals.Start < 0 || spec.Ordinals.Start > 1e6 || len(s.Host(MaxPods)) > 63:
		return s.errorf("its pods would have names such as %s; use a shorter name, and ordinals from 0 to a million", s.Host(0))
	case !hasLabels(spec.Template.Meta, spec.Selector.MatchLabels):
		return s.errorf("Kubernetes refuses a selector that the template's labels do not match; give the template those labels")
	}
	return cmp.Or(s.checkName(), s.wrap(cmp.Or(
		oneOf("podManagementPolicy", spec.Policy, "OrderedReady", "Parallel"),
		oneOf("updateStrategy.type", spec.Update.Type, "RollingUpdate", "OnDelete"),
		oneOf("restartPolicy", spec.Template.Spec.RestartPolicy, "Always"),
		s.Pod(0).Spec.check())))
}

func oneOf(field, value string, choices ...string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%s is %q; want %s", field, value, strings.Join(choices, " or "))
}

func (s *PodSpec) check() error {
	problems := []error{
		oneOf("restartPolicy", s.RestartPolicy, "Always", "OnFailure", "Never"),
		oneOf("dnsPolicy", s.DNSPolicy, "ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"),
	}
	if len(s.Containers) == 0 || slices.Contains(s.AllContainers(), nil) {
		return errors.New("it has no container, or an empty one; check the indentation")
	}
	for _, name := range []string{s.Hostname, s.Subdomain} {
		if name != "" && !IsLabel(name) {
			return fmt.Errorf("Kubernetes refuses %q as a hostname, subdomain or serviceName; %s", name, wantLabel) //nolint:staticcheck // a name
		}
	}
	for _, alias := range s.HostAliases {
		if _, err := netip.ParseAddr(alias.IP); err != nil {
			return fmt.Errorf("hostAliases has the address %q; want one such as 10.0.0.11", alias.IP)
		}
	}
	for _, v := range s.Volumes {
		if !IsLabel(v.Name) {
			return fmt.Errorf("a volume is called %q; %s", v.Name, wantLabel)
		}
		for _, p := range v.Projections("") {
			if slices.ContainsFunc(p.Items, func(item Item) bool { return !filepath.IsLocal(item.Path) }) {
				return fmt.Errorf("an item of the volume %s has a path that leaves it; use a relative one without '..'", v.Name)
			}
		}
	}
	for _, c := range s.AllContainers() {
		if err := s.checkContainer(c); err != nil {
			problems = append(problems, fmt.Errorf("container %s: %w", c.Name, err))
		}
	}
	return cmp.Or(problems...)
}

func (s *PodSpec) checkContainer(c *Container) error {
	if len(c.Env)+len(c.EnvFrom) > maxVariables || len(c.Command)+len(c.Args) > maxVariables {
		return fmt.Errorf("it has more than the limit of %d variables or arguments; use fewer", maxVariables)
	}
	for _, v := range c.Env {
		if v.Name == "" || strings.Contains(v.Name, "=") {
			return errors.New("a variable has no name, or one with '='; give it a name and a value")
		}
		if v.From != nil && v.From.Field != nil && !isField(v.From.Field.Path) {
			return fmt.Errorf("the fieldPath of %s is %q; want one such as metadata.name or status.podIP", v.Name, v.From.Field.Path)
		}
	}
	for _, mount := range c.Mounts {
		switch {
		case s.Volume(mount.Name) == nil:
			return fmt.Errorf("it mounts %q, which is no volume of the pod; add it to volumes or volumeClaimTemplates", mount.Name)
		case path.Join("/", mount.Path) == "/" || !filepath.IsLocal(cmp.Or(mount.SubPath, ".")):
			return fmt.Errorf("the mount of %s needs a mountPath below /, and a subPath that stays inside the volume", mount.Name)
		}
	}
	for _, a := range c.Actions() {
		targets := slices.DeleteFunc([]*Target{a.HTTP, a.TCP, a.GRPC}, func(t *Target) bool { return t == nil })
		if a.Exec != nil && len(a.Exec.Command) > 0 {
			targets = append(targets, nil)
		}
		if a.Sleep != nil {
			targets = append(targets, nil)
		}
		if len(targets) != 1 {
			return errors.New("a probe or hook needs exactly one of exec, httpGet, tcpSocket, grpc and sleep")
		}
	}
	return nil
}

func isField(path string) bool {
	return regexp.MustCompile(`^(metadata\.(name|namespace|uid|(labels|annotations)\['.+'\])|` +
		`spec\.(nodeName|serviceAccountName)|status\.(pod|host)IPs?)$`).MatchString(path)
}
