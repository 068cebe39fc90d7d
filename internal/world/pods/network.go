package pods

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/etcdsim/etcdsim/internal/language/kube"
	"github.com/etcdsim/etcdsim/internal/world/infra"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// ttl is the one that kubeadm gives CoreDNS.
const ttl = 30

// A service is a Service.
type service struct {
	spec *kube.Service
	addr netip.Addr // if it has one of its own
}

// A record is one that the cluster's DNS serves.
type record struct{ name, kind, data string }

// A route is where one port of a Service leads.
type route struct {
	from    infra.Endpoint
	targets []infra.Endpoint
}

// admitService needs k.outside held.
func (k *Kubernetes) admitService(spec *kube.Service) error {
	var old *service
	k.locked(func() {
		for _, s := range k.services {
			if s.spec.Meta.Name == spec.Meta.Name && s.spec.Meta.Space() == spec.Meta.Space() {
				old = s
			}
		}
	})
	if old != nil {
		if old.addr.IsValid() != (spec.Host() != "") {
			return outcome.Badf("%s cannot gain or lose its address; keep its clusterIP, or use another name", spec)
		}
		k.locked(func() { old.spec = spec })
		return nil
	}
	s := &service{spec: spec}
	if spec.Host() != "" {
		var err error
		if s.addr, err = netip.ParseAddr(spec.Spec.ClusterIP); err != nil {
			s.addr = k.nextAddr(&k.lastProxy)
		}
		if err := k.infra.AddHost(spec.Host(), s.addr); err != nil {
			return err
		}
	}
	k.locked(func() { k.services = append(k.services, s) })
	return nil
}

// publish makes DNS and the Services' forwarders follow the pods.
func (k *Kubernetes) publish() error {
	k.outside.Lock()
	defer k.outside.Unlock()
	if k.sv.Context().Err() != nil {
		return nil
	}
	var records []record
	var routes []route
	k.locked(func() {
		for _, s := range k.services {
			endpoints := k.endpoints(s.spec)
			records, routes = append(records, s.records(k.domain, endpoints)...), append(routes, s.routes(endpoints)...)
		}
		for _, p := range k.pods() {
			if p.addr.IsValid() {
				records = append(records, addressRecord(dashed(p.addr)+"."+p.spec.Meta.Space()+".pod."+k.domain+".", p.addr))
			}
		}
	})
	for _, r := range k.records {
		if !slices.Contains(records, r) {
			_ = k.infra.RemoveRecords(r.name, r.kind, r.data) // the scenario may have done so
		}
	}
	for _, r := range records {
		if !slices.Contains(k.records, r) {
			if err := k.infra.AddRecord(fmt.Sprintf("%s %d IN %s %s", r.name, ttl, r.kind, r.data)); err != nil {
				return err
			}
		}
	}
	k.records = records
	for _, r := range routes {
		if err := k.infra.Forward(infra.ForwardOptions{}, r.from, r.targets); err != nil {
			return err
		}
	}
	return nil
}

// endpoints returns the pods that a Service leads to. It needs k.mu held.
func (k *Kubernetes) endpoints(s *kube.Service) []*pod {
	return slices.DeleteFunc(k.pods(), func(p *pod) bool {
		return !p.addr.IsValid() || !s.Selects(p.spec.Meta) || !s.Spec.PublishNotReady && (!p.ready || p.deleted)
	})
}

// target returns the pod's port for one of a Service.
func (p *pod) target(port kube.ServicePort) (uint16, bool) {
	return p.member.Number(cmp.Or(port.TargetPort, kube.Port(fmt.Sprint(port.Port))))
}

// records follows Kubernetes' specification of DNS-based service discovery.
func (s *service) records(domain string, endpoints []*pod) (all []record) {
	name := s.spec.Name(domain) + "."
	if alias := s.spec.Spec.ExternalName; alias != "" {
		return []record{{name, "CNAME", dns.Fqdn(alias)}}
	}
	locate := func(port kube.ServicePort, number uint16, target string) {
		data := fmt.Sprint("0 100 ", number, " ", target)
		if all = append(all, record{name, "SRV", data}); port.Name != "" {
			all = append(all, record{"_" + port.Name + "._tcp." + name, "SRV", data})
		}
	}
	if s.addr.IsValid() {
		all = append(all, addressRecord(name, s.addr), reverseRecord(name, s.addr))
		for _, port := range s.spec.Spec.Ports {
			locate(port, port.Port, name)
		}
	}
	for _, p := range endpoints {
		own := dashed(p.addr) + "." + name
		if spec := &p.spec.Spec; spec.Hostname != "" && spec.Subdomain == s.spec.Meta.Name {
			own = spec.Hostname + "." + name
		}
		if all = append(all, addressRecord(own, p.addr), reverseRecord(own, p.addr)); s.addr.IsValid() {
			continue
		}
		all = append(all, addressRecord(name, p.addr))
		for _, port := range s.spec.Spec.Ports {
			if number, ok := p.target(port); ok {
				locate(port, number, own)
			}
		}
	}
	return all
}

func dashed(addr netip.Addr) string {
	return strings.NewReplacer(".", "-", ":", "-").Replace(addr.String())
}

func addressRecord(name string, addr netip.Addr) record {
	if addr.Is6() {
		return record{name, "AAAA", addr.String()}
	}
	return record{name, "A", addr.String()}
}

func reverseRecord(name string, addr netip.Addr) record {
	reverse, _ := dns.ReverseAddr(addr.String()) // it is an address
	return record{reverse, "PTR", name}
}

func (s *service) routes(endpoints []*pod) (all []route) {
	if !s.addr.IsValid() {
		return nil
	}
	for _, port := range s.spec.Spec.Ports {
		r := route{from: infra.Endpoint{Host: s.spec.Host(), Port: port.Port}}
		for _, p := range endpoints {
			if number, ok := p.target(port); ok {
				r.targets = append(r.targets, infra.Endpoint{Host: p.addr.String(), Port: number})
			}
		}
		if len(r.targets) == 0 { // a port of its own host at which nothing listens, so that connections are reset
			r.targets = []infra.Endpoint{{Host: "127.0.0.1", Port: 1}}
		}
		all = append(all, r)
	}
	return all
}

// links returns the variables that tell a pod of the Services with an address. It needs k.mu held.
func (k *Kubernetes) links(p *kube.Pod) (env []string) {
	for _, s := range k.services {
		if on := p.Spec.ServiceLinks; (on == nil || *on) && s.addr.IsValid() && s.spec.Meta.Space() == p.Meta.Space() {
			env = append(env, s.spec.Links(s.addr)...)
		}
	}
	return env
}

// writeResolverFiles gives the pod its name, its own line in /etc/hosts, and its search domains.
func (p *pod) writeResolverFiles() error {
	var domain string
	p.k.locked(func() { domain = p.k.domain })
	h, files := p.slot.host, p.k.sv.Files
	return cmp.Or(
		files.Generate(h.Name+"/etc/hostname", []byte(p.spec.Hostname()+"\n")),
		files.Generate(h.Name+"/etc/hosts", []byte(p.spec.HostsFile(domain, h.Addrs()[0]))),
		files.Generate(h.Name+"/etc/resolv.conf", []byte(p.spec.ResolvConf(domain, p.k.infra.DNSServer()))))
}
