package importer

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

// A container is what Docker or podman puts around a member.
type container struct {
	image    image
	hostname string
	hostNet  bool // it has the network of its machine, and no endpoints or ports
	links    []endpoint
	ports    []port
	mounts   []mount
	readOnly bool     // its own files are
	user     bool     // it runs as a user of the files' choice
	ownDNS   bool     // it asks a DNS server of the files' choice
	ignored  []string // options that could matter, and that nothing simulates
	check    *healthCheck
}

// An endpoint is a container's place on one network.
type endpoint struct {
	network string // the same for all who share it
	open    bool   // the files do not show all that is on it
	subnets []netip.Prefix
	addrs   []netip.Addr // fixed ones
	names   []string     // what the runtime's DNS resolves to it there
}

// holds reports whether an address is in one of the network's subnets.
func (e endpoint) holds(addr netip.Addr) bool {
	return slices.ContainsFunc(e.subnets, func(subnet netip.Prefix) bool { return subnet.Contains(addr) })
}

// defaultBridge is the network of a container that names none. It has no DNS.
const defaultBridge = "bridge"

// A port is a TCP port that a container publishes on its machine.
type port struct {
	bind              netip.Addr // zero for all addresses
	published, target int
}

// A mount is a file or directory that a container gets from outside.
type mount struct {
	source   string // a path on the machine, or a volume's name; "" if it is the container's alone
	target   string
	bind     bool // source is a path
	volatile bool // it is emptied whenever the container stops
	readOnly bool
}

// bridged reports whether the member has a network stack that is not its machine's.
func (m *member) bridged() bool { return m.container != nil && !m.container.hostNet }

// mountOf returns the innermost mount that holds a path, and the path below it.
func (ct *container) mountOf(file string) (found mount, below string, ok bool) {
	for _, mt := range ct.mounts {
		target := strings.TrimSuffix(path.Join("/", mt.target), "/")
		if rest, inside := strings.CutPrefix(file+"/", target+"/"); inside && len(mt.target) >= len(found.target) {
			found, below, ok = mt, rest, true
		}
	}
	return found, below, ok
}

// abs returns a path of the member's settings as an absolute one.
func (m *member) abs(file string) string {
	if path.IsAbs(file) {
		return path.Clean(file)
	}
	return path.Join("/", m.dir, file)
}

// outside returns where the machine has a path of the member, or "" if only its container has it.
func (m *member) outside(file string) string {
	if m.container == nil {
		return m.abs(file)
	}
	if mt, below, ok := m.container.mountOf(m.abs(file)); ok && mt.source != "" {
		return path.Join(mt.source, below)
	}
	return ""
}

// lacks reports whether a file surely does not exist in the member's container.
func (m *member) lacks(file string) bool {
	if m.container == nil || m.container.image.kind != etcdsImage && m.container.image.kind != bitnamiImage {
		return false
	}
	_, _, mounted := m.container.mountOf(m.abs(file))
	return !mounted && !strings.HasPrefix(file, "/etc/ssl/certs/ca-")
}

func (m *member) dataDir() string { return m.abs(cmp.Or(m.get("data-dir"), m.name()+".etcd")) }

// stop makes the member's container fail to start. The first reason counts.
func (m *member) stop(format string, args ...any) {
	m.obstacle = cmp.Or(m.obstacle, fmt.Sprintf(format, args...))
}

// contain puts the member into a container. entrypoint is nil unless it replaces the image's.
func (m *member) contain(ct *container, entrypoint, command []string) {
	m.container, m.image, m.aliases, m.addrs = ct, ct.image.ref, nil, nil
	for _, link := range ct.links {
		m.aliases, m.addrs = append(m.aliases, link.names...), append(m.addrs, link.addrs...)
	}
	if !ct.hostNet && ct.hostname != "" {
		m.aliases = append(m.aliases, ct.hostname)
	}
	line := ct.image.commandLine(entrypoint, command, &m.notes)
	if len(line) > 0 && ct.image.kind != namedImage && ct.image.kind != otherImage {
		m.checkProgram(line[0])
	}
	if ct.image.kind == bitnamiImage {
		m.enterBitnami(line)
	}
	if len(ct.ignored) > 0 {
		m.notes.leftOut("what is not simulated of its container: %s", strings.Join(ct.ignored, ", "))
	}
}

// checkProgram stops a container whose image is known not to have what it is told to run.
func (m *member) checkProgram(program string) {
	img, base := m.container.image, path.Base(program)
	switch {
	case strings.HasPrefix(program, "-"):
		m.stop("its command begins with a flag, and the image %s has no entrypoint; begin the command with etcd", img.ref)
	case strings.ContainsAny(program, " \t\n"):
		m.stop("the first word of its command holds blanks, and no such program exists; give each argument an item of its own")
	case img.kind != etcdsImage || path.IsAbs(program) && !m.lacks(program) || img.release.before("v3.0.0"):
	case img.noShell && (base == "sh" || base == "bash"):
		m.stop("the image %s has no shell; run etcd itself", img.ref)
	case base == "etcd" && program != "etcd" && m.abs(program) != "/usr/local/bin/etcd":
		m.stop("the image %s has no %s; run /usr/local/bin/etcd", img.ref, program)
	}
}

// settleStorage models, or notes, what the container's mounts mean for the data directory.
func (m *member) settleStorage() {
	if m.container == nil {
		return
	}
	mt, _, mounted := m.container.mountOf(m.dataDir())
	switch {
	case mounted && mt.readOnly, !mounted && m.container.readOnly:
		m.dataReadOnly = true
	case mt.volatile && m.entry == nil && m.unitText() == "" && m.dataDir() != "/":
		m.dataVolatile = true
	case mt.volatile:
		m.notes.leftOut("that %s is a tmpfs, which loses the data whenever the container stops; `wipe` does that here", m.dataDir())
	case !mounted:
		m.notes.addf("No volume holds %s, so a new container loses the data; `wipe` does that here.", m.dataDir())
	case mt.bind && (m.container.user || m.container.image.kind == bitnamiImage):
		m.notes.guess("the container's user, who is not root, may write to the directory that is mounted at %s", mt.target)
	}
}

// memberIn finds the member that a container runs. A proxy is none.
func memberIn(image string, command []string, env cmdline.Env) (cmdline.Etcd, error) {
	etcd, err := cmdline.InImage(image, withoutImageScripts(command), env)
	if err == nil && len(etcd.Args) > 0 && (etcd.Args[0] == "grpc-proxy" || etcd.Args[0] == "gateway") {
		return etcd, cmdline.ErrNotEtcd
	}
	return etcd, err
}

// withoutImageScripts puts etcd in place of the scripts that start it in Bitnami's image.
func withoutImageScripts(command []string) []string {
	const scripts = "/opt/bitnami/scripts/etcd/"
	command = slices.DeleteFunc(slices.Clone(command), func(word string) bool { return word == scripts+"entrypoint.sh" })
	for i := range command {
		command[i] = strings.ReplaceAll(command[i], scripts+"run.sh", "etcd")
	}
	return command
}
