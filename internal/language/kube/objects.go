// Package kube reads the Kubernetes objects that run etcd, as "helm template" and
// "kubectl get -o yaml" print them.
//
// Its types hold only the fields that decide whether a cluster forms. Other fields
// are kept by name in Rest, so that [Manifest.Gaps] can say what is not modelled.
// The package runs nothing, and knows nothing of worlds or scenarios.
package kube

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The kinds that are modelled.
const (
	KindService     = "Service"
	KindConfigMap   = "ConfigMap"
	KindSecret      = "Secret"
	KindStatefulSet = "StatefulSet"
	KindDeployment  = "Deployment"
	KindPod         = "Pod"
)

// DefaultDomain is the usual domain of a cluster's DNS.
const DefaultDomain = "cluster.local"

// A Manifest is the objects of one or more files.
type Manifest struct {
	Services     []*Service
	Stores       []*Store
	Sets         []*Set
	Pods         []*Pod
	Certificates []*Certificate
	Others       []*Header // of kinds that are not modelled
}

// Rest is the fields of a mapping that have no place in its type.
type Rest map[string]yaml.Node

// A Header is what every object has.
type Header struct {
	APIVersion string `yaml:"apiVersion,omitempty"`
	Kind       string `yaml:"kind"`
	Meta       Meta   `yaml:"metadata"`
	File       string `yaml:"-"`
	Line       int    `yaml:"-"`
}

func (h *Header) String() string { return strings.TrimSpace(h.Kind + " " + h.Meta.Name) }

// Meta is an object's metadata.
type Meta struct {
	Name        string            `yaml:"name,omitempty"`
	Namespace   string            `yaml:"namespace,omitempty"`
	Labels      map[string]string `yaml:"labels,omitempty"`
	Annotations map[string]string `yaml:"annotations,omitempty"`
}

// Space returns the object's namespace.
func (m Meta) Space() string { return cmp.Or(m.Namespace, "default") }

// A Service gives names in DNS to the pods that it selects.
type Service struct {
	Header `yaml:",inline"`
	Spec   struct {
		ClusterIP       string            `yaml:"clusterIP,omitempty"`
		ExternalName    string            `yaml:"externalName,omitempty"`
		PublishNotReady bool              `yaml:"publishNotReadyAddresses,omitempty"`
		Selector        map[string]string `yaml:"selector,omitempty"`
		Ports           []ServicePort     `yaml:"ports,omitempty"`
		Rest            Rest              `yaml:",inline"`
	} `yaml:"spec"`
}

// A ServicePort is a port of a Service.
type ServicePort struct {
	Name       string `yaml:"name,omitempty"`
	Port       uint16 `yaml:"port"`
	TargetPort Port   `yaml:"targetPort,omitempty"`
}

// IsHeadless reports whether the Service has no address of its own.
func (s *Service) IsHeadless() bool { return s.Spec.ClusterIP == "None" }

// Selects reports whether a pod with that metadata is one of the Service's.
func (s *Service) Selects(pod Meta) bool {
	return len(s.Spec.Selector) > 0 && s.Meta.Space() == pod.Space() && hasLabels(pod, s.Spec.Selector)
}

func hasLabels(m Meta, want map[string]string) bool {
	for key, value := range want {
		if got, ok := m.Labels[key]; !ok || got != value {
			return false
		}
	}
	return true
}

// A Store is a ConfigMap or a Secret, with its values decoded.
type Store struct {
	Header
	Data map[string]string
}

// A Ref names a Store.
type Ref struct{ Kind, Namespace, Name string }

func (r Ref) String() string { return r.Kind + " " + r.Name }

// Ref returns the name by which pods find the store.
func (s *Store) Ref() Ref { return Ref{s.Kind, s.Meta.Space(), s.Meta.Name} }

// With returns a copy in which some keys are set.
func (s *Store) With(values map[string]string) *Store {
	changed := &Store{Header: s.Header, Data: map[string]string{}}
	maps.Copy(changed.Data, s.Data)
	maps.Copy(changed.Data, values)
	return changed
}

// Store returns the store of that name, or nil.
func (m *Manifest) Store(ref Ref) *Store {
	for _, s := range m.Stores {
		if s.Ref() == ref {
			return s
		}
	}
	return nil
}

// A Certificate asks cert-manager to fill a Secret.
type Certificate struct {
	Header `yaml:",inline"`
	Spec   struct {
		SecretName  string   `yaml:"secretName"`
		CommonName  string   `yaml:"commonName"`
		DNSNames    []string `yaml:"dnsNames"`
		IPAddresses []string `yaml:"ipAddresses"`
		Usages      []string `yaml:"usages"`
	} `yaml:"spec"`
}

// A Set is a StatefulSet or a Deployment.
type Set struct {
	Header `yaml:",inline"`
	Spec   struct {
		ServiceName string `yaml:"serviceName,omitempty"`
		Replicas    *int   `yaml:"replicas,omitempty"`
		Ordinals    struct {
			Start int `yaml:"start,omitempty"`
		} `yaml:"ordinals,omitempty"`
		Policy          string `yaml:"podManagementPolicy,omitempty"`
		MinReadySeconds int32  `yaml:"minReadySeconds,omitempty"`
		Update          struct {
			Type    string `yaml:"type,omitempty"`
			Rolling struct {
				Partition int  `yaml:"partition,omitempty"`
				Rest      Rest `yaml:",inline"`
			} `yaml:"rollingUpdate,omitempty"`
		} `yaml:"updateStrategy,omitempty"`
		Retention struct {
			WhenScaled string `yaml:"whenScaled,omitempty"`
		} `yaml:"persistentVolumeClaimRetentionPolicy,omitempty"`
		Selector struct {
			MatchLabels map[string]string `yaml:"matchLabels,omitempty"`
		} `yaml:"selector,omitempty"`
		Template Template `yaml:"template"`
		Claims   []struct {
			Meta struct {
				Name string `yaml:"name"`
			} `yaml:"metadata"`
		} `yaml:"volumeClaimTemplates,omitempty"`
		Rest Rest `yaml:",inline"`
	} `yaml:"spec"`
}

// A Template is a pod without its name.
type Template struct {
	Meta Meta    `yaml:"metadata,omitempty"`
	Spec PodSpec `yaml:"spec"`
}

// Size returns how many pods the set wants.
func (s *Set) Size() int {
	if s.Spec.Replicas == nil {
		return 1
	}
	return *s.Spec.Replicas
}

// IsOrdered reports whether each pod waits until those before it are ready.
func (s *Set) IsOrdered() bool { return s.Kind == KindStatefulSet && s.Spec.Policy != "Parallel" }

// Revision returns a text that changes whenever the set's pods must be replaced.
func (s *Set) Revision() (string, error) {
	text, err := yaml.Marshal(s.Spec.Template)
	return string(text), err
}

// Host returns the name of the host of the set's i-th pod, counted from 0.
func (s *Set) Host(i int) string { return fmt.Sprint(s.Meta.Name, "-", s.Spec.Ordinals.Start+i) }

// Hosts returns the hosts of the set's first n pods.
func (s *Set) Hosts(n int) []string {
	hosts := make([]string, n)
	for i := range hosts {
		hosts[i] = s.Host(i)
	}
	return hosts
}

// Pod returns the set's i-th pod, as its controller would make it. It shares memory with the set.
func (s *Set) Pod(i int) *Pod {
	t := s.Spec.Template
	p := &Pod{Header: Header{Kind: KindPod, Meta: t.Meta, File: s.File, Line: s.Line}, Spec: t.Spec}
	p.Meta.Name, p.Meta.Namespace = s.Host(i), s.Meta.Namespace
	if s.Kind != KindStatefulSet {
		return p
	}
	p.Meta.Labels = map[string]string{
		"statefulset.kubernetes.io/pod-name": p.Meta.Name,
		"apps.kubernetes.io/pod-index":       fmt.Sprint(s.Spec.Ordinals.Start + i),
	}
	for key, value := range t.Meta.Labels {
		p.Meta.Labels[key] = cmp.Or(p.Meta.Labels[key], value)
	}
	p.Spec.Hostname, p.Spec.Subdomain, p.Spec.Volumes = p.Meta.Name, s.Spec.ServiceName, nil
	for _, claim := range s.Spec.Claims {
		p.Spec.Volumes = append(p.Spec.Volumes, Volume{Name: claim.Meta.Name, Claim: &Claim{Name: claim.Meta.Name + "-" + p.Meta.Name}})
	}
	for _, v := range t.Spec.Volumes {
		if p.Spec.Volume(v.Name) == nil {
			p.Spec.Volumes = append(p.Spec.Volumes, v)
		}
	}
	return p
}

// AllPods returns the pods of each set, and then the others.
func (m *Manifest) AllPods() []*Pod {
	var pods []*Pod
	for _, s := range m.Sets {
		for i := range s.Size() {
			pods = append(pods, s.Pod(i))
		}
	}
	return append(pods, m.Pods...)
}

// Metas returns the metadata of every object that is modelled, and of every template.
func (m *Manifest) Metas() (all []*Meta) {
	for _, s := range m.Services {
		all = append(all, &s.Meta)
	}
	for _, s := range m.Stores {
		all = append(all, &s.Meta)
	}
	for _, s := range m.Sets {
		all = append(all, &s.Meta, &s.Spec.Template.Meta)
	}
	for _, p := range m.Pods {
		all = append(all, &p.Meta)
	}
	return all
}
