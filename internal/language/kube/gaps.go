package kube

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The fields that cannot change whether a cluster forms, once its pods have nodes and images.
const (
	harmlessInService = `type sessionAffinity sessionAffinityConfig clusterIPs ipFamilies ipFamilyPolicy internalTrafficPolicy
		externalTrafficPolicy loadBalancerIP loadBalancerClass loadBalancerSourceRanges allocateLoadBalancerNodePorts
		healthCheckNodePort trafficDistribution`
	harmlessInSet = `revisionHistoryLimit progressDeadlineSeconds strategy`
	harmlessInPod = `affinity tolerations nodeSelector topologySpreadConstraints priority priorityClassName preemptionPolicy
		schedulerName serviceAccount serviceAccountName automountServiceAccountToken imagePullSecrets runtimeClassName os
		overhead shareProcessNamespace hostPID hostIPC hostUsers securityContext`
	harmlessInContainer = `imagePullPolicy terminationMessagePath terminationMessagePolicy stdin stdinOnce tty resizePolicy
		resources securityContext`
)

// tolerateUnready is what publishNotReadyAddresses replaced.
const tolerateUnready = "service.alpha.kubernetes.io/tolerate-unready-endpoints"

type gaps []string

func (g *gaps) addf(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(*g, text) {
		*g = append(*g, text)
	}
}

func (g *gaps) rest(of string, rest Rest, harmless string) {
	for _, field := range slices.Sorted(maps.Keys(rest)) {
		if !slices.Contains(strings.Fields(harmless), field) {
			g.addf("the field %s of %s is ignored", field, of)
		}
	}
}

// Gaps says what the manifest has that may matter and is not modelled, or is modelled loosely.
func (m *Manifest) Gaps() []string {
	var g gaps
	for _, s := range m.Services {
		g.service(s)
	}
	for _, s := range m.Sets {
		g.rest(s.String(), s.Spec.Rest, harmlessInSet)
		g.rest(s.String(), s.Spec.Update.Rolling.Rest, "")
		g.pod(s.String(), m.Where(s.Pod(0)))
		for _, v := range s.Spec.Template.Spec.Volumes {
			if v.Claim != nil && s.Size() > 1 && s.Pod(0).Spec.Volume(v.Name).Claim == v.Claim {
				g.addf("each pod of %s has its own copy of the claim %s, which Kubernetes would have them share", s, v.Claim.Name)
			}
		}
	}
	for _, p := range m.Pods {
		g.pod(p.String(), m.Where(p))
	}
	for _, other := range m.Others {
		switch kind := other.Kind; {
		case strings.HasSuffix(kind, "NetworkPolicy") || kind == "PeerAuthentication" || kind == "AuthorizationPolicy":
			g.addf("%s is ignored, so every pod reaches every other", other)
		case slices.Contains([]string{"Job", "CronJob", "DaemonSet", "ReplicaSet", "ReplicationController", "Endpoints"}, kind):
			g.addf("%s is ignored", other)
		}
	}
	return g
}

func (g *gaps) service(s *Service) {
	g.rest(s.String(), s.Spec.Rest, harmlessInService)
	if s.Meta.Annotations[tolerateUnready] == "true" && !s.Spec.PublishNotReady {
		g.addf("the annotation tolerate-unready-endpoints of %s does nothing, as on Kubernetes 1.24 and later; "+
			"publishNotReadyAddresses has taken its place", s)
	}
	if families := s.Spec.Rest["ipFamilies"]; len(families.Content) > 0 && families.Content[0].Value == "IPv6" {
		g.addf("the pods of %s have IPv4 addresses, though it asks for IPv6", s)
	}
}

// security is the part of a securityContext that can keep etcd from its files.
type security struct {
	User     int64  `yaml:"runAsUser"`
	Group    *int64 `yaml:"fsGroup"`
	ReadOnly bool   `yaml:"readOnlyRootFilesystem"`
}

func (g *gaps) pod(of string, w Where) {
	spec, member := &w.Pod.Spec, w.Member()
	if member == nil {
		g.addf("%s is not run, as none of its containers runs etcd", of)
		return
	}
	g.rest(of, spec.Rest, harmlessInPod)
	for _, c := range spec.AllContainers() {
		if c != member && (c.RestartPolicy != "" || slices.Contains(spec.Containers, c)) {
			g.addf("the container %s of %s is not run, and counts as ready", c.Name, of)
		} else {
			g.container(of, spec, c)
		}
	}
	for _, v := range spec.Volumes {
		for _, kind := range slices.Sorted(maps.Keys(v.Rest)) {
			g.addf("the %s volume %s of %s starts empty", kind, v.Name, of)
		}
		if v.HostPath != nil {
			g.addf("each pod of %s has a node of its own, and comes back to it and to the hostPath %s", of, v.HostPath.Path)
		}
	}
	var sec security
	for _, rest := range []Rest{spec.Rest, member.Rest} {
		if node, ok := rest["securityContext"]; ok {
			_ = node.Decode(&sec) // what does not fit is not warned of
		}
	}
	if sec.User != 0 && sec.Group == nil && slices.ContainsFunc(spec.Volumes, func(v Volume) bool { return v.Lasts() }) {
		g.addf("the user %d of %s may write to its volumes, though it has no fsGroup", sec.User, of)
	}
	if sec.ReadOnly {
		g.addf("%s may write outside its volumes, though it has readOnlyRootFilesystem", of)
	}
}

func (g *gaps) container(of string, spec *PodSpec, c *Container) {
	g.rest(fmt.Sprintf("the container %s of %s", c.Name, of), c.Rest, harmlessInContainer)
	var resources struct{ Limits struct{ Memory string } }
	if node, ok := c.Rest["resources"]; ok && node.Decode(&resources) == nil && resources.Limits.Memory != "" && slices.Contains(spec.Containers, c) {
		g.addf("etcd in %s stays within its limit of %s of memory", of, resources.Limits.Memory)
	}
	for _, v := range c.Env {
		switch {
		case v.From == nil:
		case len(v.From.Rest) > 0:
			g.addf("the variable %s of %s is empty, as its source is not modelled", v.Name, of)
		case v.From.Field != nil && strings.HasPrefix(v.From.Field.Path, "status.hostIP") && !spec.HostNetwork:
			g.addf("the variable %s of %s holds the pod's address in place of its node's", v.Name, of)
		}
	}
	for _, port := range c.Ports {
		if port.HostPort != 0 && port.HostPort != port.Port {
			g.addf("nothing forwards the hostPort %d of %s", port.HostPort, of)
		}
	}
}

// DropRest forgets the fields that are not modelled. A volume of such a kind becomes a claim or an emptyDir.
func (m *Manifest) DropRest() {
	var specs []*PodSpec
	for _, s := range m.Services {
		s.Spec.Rest = nil
	}
	for _, s := range m.Sets {
		s.Spec.Rest, s.Spec.Update.Rolling.Rest = nil, nil
		specs = append(specs, &s.Spec.Template.Spec)
	}
	for _, p := range m.Pods {
		specs = append(specs, &p.Spec)
	}
	for _, spec := range specs {
		spec.Rest = nil
		for i, v := range spec.Volumes {
			if len(v.Rest) > 0 && v.Lasts() {
				spec.Volumes[i].Claim = &Claim{Name: v.Name}
			}
			spec.Volumes[i].Rest = nil
		}
		for _, c := range spec.AllContainers() {
			c.Rest = nil
			for i, v := range c.Env {
				if v.From != nil && len(v.From.Rest) > 0 {
					c.Env[i].From = nil
				}
			}
		}
	}
}
