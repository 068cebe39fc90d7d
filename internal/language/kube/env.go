package kube

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxWord is Linux's limit for one argument or variable. It also ends variables that double each other.
const maxWord = 128 << 10

// An EnvVar is one variable of a container.
type EnvVar struct {
	Name  string `yaml:"name"`
	Value Text   `yaml:"value,omitempty"`
	From  *struct {
		Field     *FieldRef `yaml:"fieldRef,omitempty"`
		ConfigMap *KeyRef   `yaml:"configMapKeyRef,omitempty"`
		Secret    *KeyRef   `yaml:"secretKeyRef,omitempty"`
		Rest      Rest      `yaml:",inline"`
	} `yaml:"valueFrom,omitempty"`
}

// A FieldRef names a field of the pod.
type FieldRef struct {
	Path string `yaml:"fieldPath"`
}

// A KeyRef names a store, or one of its keys.
type KeyRef struct {
	Name     string `yaml:"name"`
	Key      string `yaml:"key,omitempty"`
	Optional bool   `yaml:"optional,omitempty"`
}

// EnvFrom makes a variable of each key of a store.
type EnvFrom struct {
	Prefix    string  `yaml:"prefix,omitempty"`
	ConfigMap *KeyRef `yaml:"configMapRef,omitempty"`
	Secret    *KeyRef `yaml:"secretRef,omitempty"`
}

// Source returns the store that the variables come from, or nil.
func (e EnvFrom) Source(namespace string) (*KeyRef, Ref) {
	return pick(e.ConfigMap, e.Secret, namespace)
}

// Source returns the key that the value comes from, or nil.
func (e EnvVar) Source(namespace string) (*KeyRef, Ref) {
	if e.From == nil {
		return nil, Ref{}
	}
	return pick(e.From.ConfigMap, e.From.Secret, namespace)
}

func pick(configMap, secret *KeyRef, namespace string) (*KeyRef, Ref) {
	switch {
	case configMap != nil:
		return configMap, Ref{KindConfigMap, namespace, configMap.Name}
	case secret != nil:
		return secret, Ref{KindSecret, namespace, secret.Name}
	}
	return nil, Ref{}
}

// Missing is the error for a store, or a key of one, that a pod needs.
type Missing struct {
	Ref Ref
	Key string // "" if the store is missing
}

func (m Missing) Error() string {
	if m.Key == "" {
		return fmt.Sprintf("there is no %s in the namespace %s", m.Ref, m.Ref.Namespace)
	}
	return fmt.Sprintf("the %s has no key %s", m.Ref, m.Key)
}

// Where is a pod with what is around it.
type Where struct {
	Pod   *Pod
	Store func(Ref) *Store // nil for one that does not exist
	Links []string         // the variables that tell of Services
}

func (w Where) key(ref Ref, key string) (string, error) {
	store := w.Store(ref)
	if store == nil {
		return "", Missing{Ref: ref}
	}
	value, ok := store.Data[key]
	if !ok {
		return "", Missing{ref, key}
	}
	return value, nil
}

// Node returns the name of the pod's node. Each pod has its own.
func (p *Pod) Node() string { return cmp.Or(p.Spec.NodeName, "node-"+p.Meta.Name) }

// Hostname returns the short name that the pod's programs take for their machine's.
func (p *Pod) Hostname() string {
	if p.Spec.HostNetwork {
		return p.Node()
	}
	return cmp.Or(p.Spec.Hostname, p.Meta.Name)
}

func (w Where) field(path string) string {
	p := w.Pod
	name, key, _ := strings.Cut(strings.TrimSuffix(path, "']"), "['")
	switch name {
	case "metadata.name":
		return p.Meta.Name
	case "metadata.namespace":
		return p.Meta.Space()
	case "metadata.uid":
		id := sha256.Sum256([]byte(p.Meta.Name + p.Status.PodIP))
		return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
	case "metadata.labels":
		return entry(p.Meta.Labels, key)
	case "metadata.annotations":
		return entry(p.Meta.Annotations, key)
	case "spec.nodeName":
		return p.Node()
	case "spec.serviceAccountName":
		return "default"
	case "status.podIP", "status.podIPs", "status.hostIP", "status.hostIPs":
		return p.Status.PodIP
	}
	return ""
}

// entry returns one value, or without a key all of them as a file.
func entry(values map[string]string, key string) string {
	if key != "" {
		return values[key]
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, fmt.Sprintf("%s=%q", key, values[key]))
	}
	return strings.Join(lines, "\n")
}

// An Env is variables as KEY=VALUE. Each key occurs once.
type Env []string

// Get returns a variable's value.
func (e Env) Get(key string) (string, bool) {
	for _, v := range e {
		if value, ok := strings.CutPrefix(v, key+"="); ok {
			return value, true
		}
	}
	return "", false
}

// Set adds or replaces a variable.
func (e *Env) Set(key, value string) {
	*e = append(slices.DeleteFunc(*e, func(v string) bool { return strings.HasPrefix(v, key+"=") }), key+"="+value)
}

// Expand replaces each $(NAME) that is set, and each $$ by one dollar, as the kubelet does.
func (e Env) Expand(text string) string {
	var b strings.Builder
	for b.Len() <= maxWord {
		before, after, found := strings.Cut(text, "$")
		b.WriteString(before)
		if !found {
			break
		}
		text = after
		end := -1
		if strings.HasPrefix(text, "(") {
			end = strings.IndexByte(text, ')')
		}
		if end < 0 {
			b.WriteByte('$')
			text = strings.TrimPrefix(text, "$")
			continue
		}
		value, ok := e.Get(text[1:end])
		if !ok {
			value = "$" + text[:end+1]
		}
		b.WriteString(value)
		text = text[end+1:]
	}
	return b.String()
}

// ExpandAll expands each word.
func (e Env) ExpandAll(words []string) []string {
	words = slices.Clone(words)
	for i := range words {
		words[i] = e.Expand(words[i])
	}
	return words
}

// Env returns the variables that Kubernetes gives a container. A value sees only the variables before it.
func (w Where) Env(c *Container) (Env, error) {
	env, space := Env(slices.Clone(w.Links)), w.Pod.Meta.Space()
	for _, from := range c.EnvFrom {
		source, ref := from.Source(space)
		if store := w.Store(ref); store != nil {
			for _, key := range slices.Sorted(maps.Keys(store.Data)) {
				env.Set(from.Prefix+key, store.Data[key])
			}
		} else if source != nil && !source.Optional {
			return nil, Missing{Ref: ref}
		}
	}
	for _, v := range c.Env {
		value := env.Expand(string(v.Value))
		switch source, ref := v.Source(space); {
		case source != nil:
			var err error
			if value, err = w.key(ref, source.Key); err != nil && source.Optional {
				continue
			} else if err != nil {
				return nil, err
			}
		case v.From != nil && v.From.Field != nil:
			value = w.field(v.From.Field.Path)
		}
		if len(value) > maxWord {
			return nil, fmt.Errorf("the variable %s is longer than Linux's limit of %d KiB", v.Name, maxWord>>10)
		}
		env.Set(v.Name, value)
	}
	return env, nil
}

// Argv returns the container's command line. An image is taken to be like etcd's own:
// it has no entrypoint, and its command is etcd.
func (c *Container) Argv(env Env) []string {
	if len(c.Command)+len(c.Args) == 0 {
		return []string{"etcd"}
	}
	return env.ExpandAll(slices.Concat(c.Command, c.Args))
}

// WithRuntime adds the variables that the runtime gives every container, unless they are set.
func (w Where) WithRuntime(env Env) Env {
	all := Env{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOSTNAME=" + w.Pod.Hostname(), "HOME=/root"}
	for _, v := range env {
		key, value, _ := strings.Cut(v, "=")
		all.Set(key, value)
	}
	return all
}

// Literals returns the variables that the kubelet expands in the command of a probe: each with its value as written.
func (c *Container) Literals() (env Env) {
	for _, v := range c.Env {
		env.Set(v.Name, string(v.Value))
	}
	return env
}
