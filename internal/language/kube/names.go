package kube

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Name returns the Service's full name in DNS.
func (s *Service) Name(domain string) string {
	return s.Meta.Name + "." + s.Meta.Space() + ".svc." + domain
}

// Host returns the name of the host that has the Service's address, or "" if it has none.
func (s *Service) Host() string {
	if s.IsHeadless() || s.Spec.ExternalName != "" {
		return ""
	}
	return s.Meta.Name[:min(len(s.Meta.Name), 59)] + ".svc"
}

// Links returns the variables by which Kubernetes tells a container of the Service.
func (s *Service) Links(addr netip.Addr) []string {
	upper := func(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "-", "_")) }
	prefix := upper(s.Meta.Name)
	env := []string{fmt.Sprintf("%s_SERVICE_HOST=%v", prefix, addr)}
	for i, port := range s.Spec.Ports {
		if i == 0 {
			env = append(env, fmt.Sprintf("%s_SERVICE_PORT=%d", prefix, port.Port),
				fmt.Sprintf("%s_PORT=tcp://%v", prefix, netip.AddrPortFrom(addr, port.Port)))
		}
		if port.Name != "" {
			env = append(env, fmt.Sprintf("%s_SERVICE_PORT_%s=%d", prefix, upper(port.Name), port.Port))
		}
	}
	return env
}

// UsualNames returns the names for a certificate that fits the Services and all their pods.
func UsualNames(services []*Service, domain string) []string {
	var names []string
	for _, s := range services {
		space := s.Meta.Name + "." + s.Meta.Space()
		for _, name := range []string{s.Meta.Name, space, space + ".svc", s.Name(domain)} {
			names = append(names, name, "*."+name)
		}
	}
	return append(names, "localhost", "127.0.0.1")
}

// HostsFile returns the pod's /etc/hosts.
func (p *Pod) HostsFile(domain string, addr netip.Addr) string {
	own := p.Hostname()
	if p.Spec.Subdomain != "" && !p.Spec.HostNetwork {
		own = fmt.Sprintf("%s.%s.%s.svc.%s %[1]s", own, p.Spec.Subdomain, p.Meta.Space(), domain)
	}
	text := fmt.Sprintf("127.0.0.1 localhost\n::1 localhost\n%v %s\n", addr, own)
	for _, alias := range p.Spec.HostAliases {
		text += alias.IP + " " + strings.Join(alias.Hostnames, " ") + "\n"
	}
	return text
}

// usesClusterDNS reports whether the pod has the cluster's search domains.
func (s *PodSpec) usesClusterDNS() bool {
	return s.DNSPolicy == "ClusterFirstWithHostNet" || !s.HostNetwork && (s.DNSPolicy == "" || s.DNSPolicy == "ClusterFirst")
}

// ResolvConf returns the pod's /etc/resolv.conf. It names the world's one server, whatever the pod asks for.
func (p *Pod) ResolvConf(domain string, server netip.Addr) string {
	var search, options []string
	if p.Spec.usesClusterDNS() {
		search, options = []string{p.Meta.Space() + ".svc." + domain, "svc." + domain, domain}, []string{"ndots:5"}
	}
	search = slices.Concat(search, p.Spec.DNSConfig.Searches)
	for _, option := range p.Spec.DNSConfig.Options {
		options = append(options, strings.TrimSuffix(option.Name+":"+option.Value, ":"))
	}
	text := fmt.Sprintf("nameserver %v\n", server)
	if len(search) > 0 {
		text += "search " + strings.Join(search, " ") + "\n"
	}
	if len(options) > 0 {
		text += "options " + strings.Join(options, " ") + "\n"
	}
	return text
}

// Hosts returns those of the pods, and then those of the Services.
func (m *Manifest) Hosts() (hosts []string) {
	for _, p := range m.AllPods() {
		hosts = append(hosts, p.Meta.Name)
	}
	for _, s := range m.Services {
		if s.Host() != "" {
			hosts = append(hosts, s.Host())
		}
	}
	return hosts
}
