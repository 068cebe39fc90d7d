package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"
)

// A Pod is one host's worth of containers.
type Pod struct {
	Header `yaml:",inline"`
	Spec   PodSpec `yaml:"spec"`
	Status struct {
		PodIP  string `yaml:"podIP,omitempty"`
		HostIP string `yaml:"hostIP,omitempty"`
	} `yaml:"status,omitempty"`
}

// A PodSpec says what a pod runs.
type PodSpec struct {
	Hostname      string `yaml:"hostname,omitempty"`
	Subdomain     string `yaml:"subdomain,omitempty"`
	FullHostname  bool   `yaml:"setHostnameAsFQDN,omitempty"`
	NodeName      string `yaml:"nodeName,omitempty"`
	HostNetwork   bool   `yaml:"hostNetwork,omitempty"`
	RestartPolicy string `yaml:"restartPolicy,omitempty"`
	GraceSeconds  *int32 `yaml:"terminationGracePeriodSeconds,omitempty"`
	ServiceLinks  *bool  `yaml:"enableServiceLinks,omitempty"`
	DNSPolicy     string `yaml:"dnsPolicy,omitempty"`
	DNSConfig     struct {
		Nameservers []string `yaml:"nameservers,omitempty"`
		Searches    []string `yaml:"searches,omitempty"`
		Options     []struct {
			Name  string `yaml:"name"`
			Value string `yaml:"value,omitempty"`
		} `yaml:"options,omitempty"`
	} `yaml:"dnsConfig,omitempty"`
	HostAliases []struct {
		IP        string   `yaml:"ip"`
		Hostnames []string `yaml:"hostnames"`
	} `yaml:"hostAliases,omitempty"`
	InitContainers []*Container `yaml:"initContainers,omitempty"`
	Containers     []*Container `yaml:"containers"`
	Volumes        []Volume     `yaml:"volumes,omitempty"`
	Rest           Rest         `yaml:",inline"`
}

// AllContainers returns the init containers, and then the others.
func (s *PodSpec) AllContainers() []*Container { return slices.Concat(s.InitContainers, s.Containers) }

// Grace returns the time that a container has to end.
func (s *PodSpec) Grace() time.Duration {
	if s.GraceSeconds == nil {
		return 30 * time.Second
	}
	return Seconds(*s.GraceSeconds)
}

// Seconds converts a field that counts seconds.
func Seconds(n int32) time.Duration { return time.Duration(max(n, 0)) * time.Second }

// A Container is one program of a pod.
type Container struct {
	Name       string    `yaml:"name,omitempty"`
	Image      string    `yaml:"image,omitempty"`
	Command    []string  `yaml:"command,omitempty"`
	Args       []string  `yaml:"args,omitempty"`
	WorkingDir string    `yaml:"workingDir,omitempty"`
	EnvFrom    []EnvFrom `yaml:"envFrom,omitempty"`
	Env        []EnvVar  `yaml:"env,omitempty"`
	Ports      []struct {
		Name     string `yaml:"name,omitempty"`
		Port     uint16 `yaml:"containerPort"`
		HostPort uint16 `yaml:"hostPort,omitempty"`
	} `yaml:"ports,omitempty"`
	Mounts    []Mount `yaml:"volumeMounts,omitempty"`
	Startup   *Probe  `yaml:"startupProbe,omitempty"`
	Readiness *Probe  `yaml:"readinessProbe,omitempty"`
	Liveness  *Probe  `yaml:"livenessProbe,omitempty"`
	Lifecycle struct {
		PostStart *Action `yaml:"postStart,omitempty"`
		PreStop   *Action `yaml:"preStop,omitempty"`
	} `yaml:"lifecycle,omitempty"`
	// RestartPolicy makes an init container a sidecar.
	RestartPolicy string `yaml:"restartPolicy,omitempty"`
	Rest          Rest   `yaml:",inline"`
}

// IsSidecar reports whether an init container keeps running beside the others.
func (c *Container) IsSidecar() bool { return c.RestartPolicy != "" }

// Probes returns those of the three that the container has.
func (c *Container) Probes() []*Probe {
	return slices.DeleteFunc([]*Probe{c.Startup, c.Readiness, c.Liveness}, func(p *Probe) bool { return p == nil })
}

// Actions returns those of the container's probes and hooks.
func (c *Container) Actions() []*Action {
	all := []*Action{c.Lifecycle.PostStart, c.Lifecycle.PreStop}
	for _, p := range c.Probes() {
		all = append(all, &p.Action)
	}
	return slices.DeleteFunc(all, func(a *Action) bool { return a == nil })
}

// A Port is a number, or the name of one of a container's ports.
type Port string

// MarshalYAML writes a number as one.
func (p Port) MarshalYAML() (any, error) {
	if n, err := strconv.Atoi(string(p)); err == nil {
		return n, nil
	}
	return string(p), nil
}

// Number returns what a port stands for in the container.
func (c *Container) Number(port Port) (uint16, bool) {
	for _, p := range c.Ports {
		if p.Name == string(port) && port != "" {
			return p.Port, true
		}
	}
	n, err := strconv.ParseUint(string(port), 10, 16)
	return uint16(n), err == nil && n > 0
}

// An Action is what a probe or a hook does. One field is set.
type Action struct {
	Exec *struct {
		Command []string `yaml:"command"`
	} `yaml:"exec,omitempty"`
	HTTP  *Target `yaml:"httpGet,omitempty"`
	TCP   *Target `yaml:"tcpSocket,omitempty"`
	GRPC  *Target `yaml:"grpc,omitempty"`
	Sleep *struct {
		Seconds int32 `yaml:"seconds"`
	} `yaml:"sleep,omitempty"`
}

// A Target is where an action connects.
type Target struct {
	Scheme  string `yaml:"scheme,omitempty"`
	Host    string `yaml:"host,omitempty"`
	Port    Port   `yaml:"port"`
	Path    string `yaml:"path,omitempty"`
	Service string `yaml:"service,omitempty"`
}

// A Probe is an action that is repeated. A zero field stands for its default.
type Probe struct {
	Action         `yaml:",inline"`
	DelaySeconds   int32 `yaml:"initialDelaySeconds,omitempty"`
	PeriodSeconds  int32 `yaml:"periodSeconds,omitempty"`
	TimeoutSeconds int32 `yaml:"timeoutSeconds,omitempty"`
	Successes      int32 `yaml:"successThreshold,omitempty"`
	Failures       int32 `yaml:"failureThreshold,omitempty"`
	GraceSeconds   int32 `yaml:"terminationGracePeriodSeconds,omitempty"`
}

// Period returns the time from one try to the next.
func (p *Probe) Period() time.Duration { return cmp.Or(Seconds(p.PeriodSeconds), 10*time.Second) }

// Timeout returns the time that one try has.
func (p *Probe) Timeout() time.Duration { return cmp.Or(Seconds(p.TimeoutSeconds), time.Second) }

// Threshold returns how many tries in a row make the probe pass, or fail.
func (p *Probe) Threshold(pass bool) int {
	if pass {
		return int(cmp.Or(p.Successes, 1))
	}
	return int(cmp.Or(p.Failures, 3))
}

// Text is a string that YAML must not read as a number or a truth value, which the API server refuses.
type Text string

// UnmarshalYAML refuses what the API server does.
func (t *Text) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind != yaml.ScalarNode || slices.Contains([]string{"!!int", "!!bool", "!!float"}, n.ShortTag()) {
		return fmt.Errorf("line %d: Kubernetes wants a string here; put the value in quotes", n.Line)
	}
	*t = Text(n.Value)
	return nil
}
