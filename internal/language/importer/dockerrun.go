package importer

import (
	"cmp"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

// readContainer reads the options of "docker run" and its like. group names the file that has them.
func (m *member) readContainer(run cmdline.Container, group string) {
	if run.Runtime == "" || run.Runtime == "rkt" {
		return
	}
	r := &runOptions{container: container{image: parseImage(m.image)}}
	for _, option := range run.Options {
		r.read(option, m)
	}
	if len(r.links) == 0 && !r.hostNet {
		r.links = []endpoint{{network: defaultBridge}}
	}
	for i := range r.links {
		if r.links[i].network != defaultBridge {
			r.links[i].names, m.group = r.names, group
		}
	}
	if len(r.links) > 0 {
		r.links[0].addrs = r.addrs
	}
	m.contain(&r.container, r.entrypoint, run.Command)
}

// runOptions are the options of "run" that have been read so far.
type runOptions struct {
	container
	names      []string
	addrs      []netip.Addr
	entrypoint []string
}

// harmlessOptions cannot change what etcd does, or are read elsewhere.
const harmlessOptions = `--detach --rm --replace --tty --interactive --quiet --label -l --pull --cidfile --env -e --env-file
	--sdnotify --init --privileged --expose --log-driver --log-opt --platform --cgroups --conmon-pidfile --cap-add --security-opt`

func (r *runOptions) read(option cmdline.Option, m *member) {
	switch value := option.Value; option.Name {
	case "--name", "--network-alias", "--net-alias":
		r.names = append(r.names, value)
	case "--hostname", "-h":
		r.names, r.hostname = append(r.names, value), value
	case "--ip", "--ip6":
		r.addrs = append(r.addrs, parseAddrs(value)...)
	case "--net", "--network":
		r.join(value)
	case "--pod":
		r.hostNet, r.ignored = true, append(r.ignored, "its pod, in place of which it has the machine's network")
	case "-p", "--publish":
		ports, _ := types.ParsePortConfig(value) // one with an unset variable publishes nothing
		r.ports = append(r.ports, publishedPorts(ports)...)
	case "-v", "--volume":
		parts := strings.Split(value, ":")
		if len(parts) == 1 {
			parts = []string{"", value}
		}
		r.mount(parts[0], parts[1], slices.Contains(strings.Split(parts[len(parts)-1], ","), "ro"))
	case "--mount":
		r.readMount(value)
	case "--tmpfs":
		target, _, _ := strings.Cut(value, ":")
		r.mounts = append(r.mounts, mount{target: target, volatile: true})
	case "--volumes-from", "--secret":
		r.mount("", "/", false) // any file may come from there
		r.ignored = append(r.ignored, option.Name)
	case "--read-only":
		r.readOnly = value != "false"
	case "--add-host":
		name, addr, _ := strings.Cut(strings.Replace(value, "=", ":", 1), ":")
		m.addHost(name, addr)
	case "--link":
		name, alias, _ := strings.Cut(value, ":")
		m.linked = append(m.linked, link{name, cmp.Or(alias, name)})
	case "--dns":
		r.ownDNS, r.ignored = true, append(r.ignored, option.Name)
	case "--entrypoint":
		r.entrypoint = strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(`[", ]`, r) })
	case "-w", "--workdir":
		m.dir = path.Join("/", value)
	case "-u", "--user":
		r.user = !isRoot(value)
	case "--restart":
		m.setRestart(value)
	default:
		isShortSwitch := strings.Trim(option.Name, "-ditq") == ""
		if !isShortSwitch && !listed(harmlessOptions, option.Name) && isFlagName(strings.TrimLeft(option.Name, "-")) {
			r.ignored = append(r.ignored, option.Name)
		}
	}
}

func (r *runOptions) join(network string) {
	switch name, _, _ := strings.Cut(network, ":"); name {
	case "host":
		r.hostNet = true
	case "container":
		r.hostNet, r.ignored = true, append(r.ignored, "the network of another container, in place of which it has the machine's")
	case defaultBridge, "default", "none", "pasta", "slirp4netns":
	default:
		r.links = append(r.links, endpoint{network: strings.TrimSuffix(name, ".network"), open: true})
	}
}

func (r *runOptions) mount(source, target string, readOnly bool) {
	r.mounts = append(r.mounts, mount{source: source, target: target, bind: strings.ContainsAny(source, "/$"), readOnly: readOnly})
}

func (r *runOptions) readMount(value string) {
	fields := map[string]string{}
	for field := range strings.SplitSeq(value, ",") {
		key, value, _ := strings.Cut(field, "=")
		fields[key] = cmp.Or(value, "true")
	}
	readOnly, _ := strconv.ParseBool(cmp.Or(fields["readonly"], fields["ro"]))
	r.mount(cmp.Or(fields["source"], fields["src"]), cmp.Or(fields["target"], fields["destination"], fields["dst"]), readOnly)
	r.mounts[len(r.mounts)-1].volatile = fields["type"] == "tmpfs"
}

func isRoot(user string) bool {
	name, _, _ := strings.Cut(user, ":")
	return name == "" || name == "0" || name == "root"
}

func parseAddrs(texts ...string) (addrs []netip.Addr) {
	for _, text := range texts {
		if addr, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
			addrs = append(addrs, addr.Unmap().WithZone(""))
		}
	}
	return addrs
}

// publishedPorts leaves out those for UDP, and those whose number the runtime picks.
func publishedPorts(configs []types.ServicePortConfig) (ports []port) {
	for _, config := range configs {
		published, err := strconv.ParseUint(config.Published, 10, 16)
		if err != nil || published == 0 || config.Target == 0 || config.Protocol == "udp" || len(ports) == maxPorts {
			continue
		}
		p := port{published: int(published), target: int(config.Target)}
		if addrs := parseAddrs(config.HostIP); len(addrs) > 0 && !addrs[0].IsUnspecified() {
			p.bind = addrs[0]
		}
		ports = append(ports, p)
	}
	return ports
}

// maxPorts bounds what a range of ports costs.
const maxPorts = 200

// setRestart takes Docker's restart policy, such as on-failure:5.
func (m *member) setRestart(policy string) {
	policy, limit, _ := strings.Cut(policy, ":")
	m.restart = map[string]string{"always": "always", "unless-stopped": "always", "any": "always", "on-failure": "on-failure"}[policy]
	if m.restart != "" && limit != "" {
		m.notes.leftOut("the limit on its restarts")
	}
}
