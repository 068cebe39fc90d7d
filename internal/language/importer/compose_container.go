package importer

import (
	"cmp"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/compose-spec/compose-go/v2/types"
)

// container returns the container of a service, and gives the member what else the service says.
func (p *project) container(s types.ServiceConfig, m *member, replica int) *container {
	ct := &container{
		image: parseImage(s.Image), hostname: s.Hostname, readOnly: s.ReadOnly, user: !isRoot(s.User),
		ownDNS: len(s.DNS) > 0, ignored: unsimulated(s), check: healthCheckOf(s.HealthCheck), mounts: p.mounts(s, 0),
	}
	m.group = p.group(s)
	m.setRestart(s.Restart)
	if s.Deploy != nil && s.Deploy.RestartPolicy != nil {
		m.setRestart(cmp.Or(s.Deploy.RestartPolicy.Condition, "any") + map[bool]string{true: ":some"}[s.Deploy.RestartPolicy.MaxAttempts != nil])
	}
	// It may live in the network stack of another service.
	if other, ok := p.Services[strings.TrimPrefix(s.NetworkMode, types.NetworkModeServicePrefix)]; ok && strings.Contains(s.NetworkMode, ":") {
		s = other
	}
	for _, name := range slices.Sorted(maps.Keys(s.ExtraHosts)) {
		for _, addr := range s.ExtraHosts[name] {
			m.addHost(name, addr)
		}
	}
	for _, text := range slices.Concat(s.Links, s.ExternalLinks) {
		name, alias, _ := strings.Cut(text, ":")
		m.linked = append(m.linked, link{name, cmp.Or(alias, name)})
	}
	switch mode, _, _ := strings.Cut(s.NetworkMode, ":"); mode {
	case "host":
		ct.hostNet = true
		return ct
	case "container":
		ct.hostNet, ct.ignored = true, append(ct.ignored, "the network of another container, in place of which it has the machine's")
		return ct
	case "none":
		return ct
	case "":
		ct.links = p.endpoints(s, replica)
	case defaultBridge, "default":
		ct.links = []endpoint{{network: defaultBridge}}
	default:
		ct.links = []endpoint{{network: mode, open: true, names: p.names(s, replica)}}
	}
	ct.ports = publishedPorts(s.Ports)
	return ct
}

func (p *project) endpoints(s types.ServiceConfig, replica int) (all []endpoint) {
	for _, key := range slices.Sorted(maps.Keys(s.Networks)) {
		network := p.Networks[key]
		e := endpoint{network: network.Name, names: p.names(s, replica)}
		e.open = bool(network.External) || network.Driver == "macvlan" || network.Driver == "ipvlan"
		suffix := network.Name
		if network.Name == "" || network.Name == "project_"+key { // the library's name for the project
			e.network, suffix = p.source.path+"/"+key, "*_"+key
		}
		for _, pool := range network.Ipam.Config {
			if subnet, err := netip.ParsePrefix(pool.Subnet); err == nil {
				e.subnets = append(e.subnets, subnet)
			}
		}
		if own := s.Networks[key]; own != nil {
			e.names, e.addrs = append(e.names, own.Aliases...), parseAddrs(own.Ipv4Address, own.Ipv6Address)
		}
		for _, name := range e.names {
			e.names = append(e.names, name+"."+suffix)
		}
		all = append(all, e)
	}
	return all
}

func (p *project) mounts(s types.ServiceConfig, depth int) (all []mount) {
	for _, from := range s.VolumesFrom {
		name, _, _ := strings.Cut(from, ":")
		if other, ok := p.Services[name]; ok && depth < 2 {
			for _, mt := range p.mounts(other, depth+1) {
				mt.source = cmp.Or(mt.source, "the volume "+mt.target+" of "+name)
				all = append(all, mt)
			}
		} else {
			all = append(all, mount{target: "/"}) // any file may come from there
		}
	}
	for _, v := range s.Volumes {
		mt := mount{target: v.Target, readOnly: v.ReadOnly, volatile: v.Type == types.VolumeTypeTmpfs, bind: v.Type == types.VolumeTypeBind}
		switch declared := p.Volumes[v.Source]; {
		case mt.bind:
			mt.source = p.onMachine(v.Source)
		case declared.DriverOpts["type"] == "tmpfs":
			mt.volatile = true
		case declared.DriverOpts["device"] != "":
			mt.source = p.onMachine(declared.DriverOpts["device"])
		case v.Source != "":
			mt.source = "the volume " + strings.TrimPrefix(cmp.Or(declared.Name, v.Source), "project_")
		}
		if v.Volume != nil && mt.source != "" {
			mt.source = path.Join(mt.source, v.Volume.Subpath)
		}
		if strings.Contains(v.Source, "{{") { // Swarm gives each task its own
			mt.source = ""
		}
		all = append(all, mt)
	}
	for _, text := range s.Tmpfs {
		target, _, _ := strings.Cut(text, ":")
		all = append(all, mount{target: target, volatile: true})
	}
	for _, config := range s.Configs {
		all = append(all, p.fileMount(types.FileObjectConfig(p.Configs[config.Source]), types.FileReferenceConfig(config), "/"))
	}
	for _, secret := range s.Secrets {
		all = append(all, p.fileMount(types.FileObjectConfig(p.Secrets[secret.Source]), types.FileReferenceConfig(secret), "/run/secrets"))
	}
	return all
}

// fileMount mounts a config or a secret. One whose content is in the Compose file becomes a source.
func (p *project) fileMount(object types.FileObjectConfig, use types.FileReferenceConfig, dir string) mount {
	mt := mount{source: p.onMachine(object.File), target: cmp.Or(use.Target, use.Source), readOnly: true}
	if !path.IsAbs(mt.target) {
		mt.target = path.Join(dir, mt.target)
	}
	if object.File == "" {
		mt.source = p.source.path + ":/configs/" + use.Source
	}
	if object.Content != "" && p.c.source(mt.source) == nil {
		p.c.sources = append(p.c.sources, &source{path: mt.source, text: object.Content, kind: kindConfig, used: true})
	}
	return mt
}

func (p *project) onMachine(file string) string {
	if path.IsAbs(file) {
		return path.Clean(file)
	}
	return path.Join(p.Dir, file)
}

// unsimulated returns the keys of a service that could matter, and that nothing acts on.
func unsimulated(s types.ServiceConfig) (keys []string) {
	for key, set := range map[string]bool{
		"mem_limit": s.MemLimit != 0, "cpus": s.CPUS != 0 || s.CPUQuota != 0, "pids_limit": s.PidsLimit != 0,
		"ulimits": len(s.Ulimits) > 0, "sysctls": len(s.Sysctls) > 0, "blkio_config": s.BlkioConfig != nil, "storage_opt": len(s.StorageOpt) > 0,
		"dns": len(s.DNS) > 0, "dns_search": len(s.DNSSearch) > 0, "dns_opt": len(s.DNSOpts) > 0,
		"stop_signal": s.StopSignal != "", "stop_grace_period": s.StopGracePeriod != nil,
		"post_start": len(s.PostStart) > 0, "pre_stop": len(s.PreStop) > 0,
		"build":                   s.Build != nil && s.Image != "",
		"deploy.resources.limits": s.Deploy != nil && s.Deploy.Resources.Limits != nil,
		"deploy.mode":             s.Deploy != nil && s.Deploy.Mode == "global",
	} {
		if set {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func healthCheckOf(config *types.HealthCheckConfig) *healthCheck {
	if config == nil || config.Disable || len(config.Test) < 2 {
		return nil
	}
	or := func(d *types.Duration, usual time.Duration) time.Duration {
		if d == nil || *d <= 0 {
			return usual
		}
		return min(time.Duration(*d), time.Hour)
	}
	retries := uint64(3)
	if config.Retries != nil && *config.Retries > 0 {
		retries = min(*config.Retries, 1000)
	}
	return &healthCheck{
		command: config.Test[1:], inShell: config.Test[0] == "CMD-SHELL",
		patience: or(config.StartPeriod, 0) + time.Duration(retries)*or(config.Interval, 30*time.Second),
	}
}
