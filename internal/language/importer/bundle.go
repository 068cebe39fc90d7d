package importer

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
)

// A bundle is a file that sets up a whole machine, such as one for Ignition or cloud-init.
// It is unpacked into a copy of the host's tree, which the other readers then take.
type bundle struct {
	from     *source
	hostname string
	release  release
	files    []bundled
	notes    notes // about its members
	size     int
}

type bundled struct{ path, text string }

// These stand for what the platform gives a machine, until fillInPlatform knows better.
const (
	platformAddr = "198.51.100.254"
	platformName = "platform-hostname"
)

var (
	platformAddrs = regexp.MustCompile(`\$\{?(private|public)_ipv4\}?|\$\{(COREOS|AFTERBURN)_\w*IP\w*\}|\{(PRIVATE|PUBLIC)_IPV4\}|` +
		`\{\{ *ds\.meta_data\.(local|public)[_-]ipv4 *\}\}`)
	platformNames = regexp.MustCompile(`\$\{(COREOS|AFTERBURN)_\w*HOSTNAME\}|\B\{HOSTNAME\}|\{\{ *(v1|ds\.meta_data)\.(local_)?hostname *\}\}`)
)

// unpack returns the files that s holds, or s itself if it is no bundle.
func (c *cluster) unpack(s *source) ([]*source, error) {
	read := bundleReader(s.text)
	if read == nil || regexp.MustCompile(`\.(j2|jinja2?|erb|tftpl|tpl|tmpl|tf)$`).MatchString(s.path) {
		return []*source{s}, nil
	}
	if !strings.Contains(s.text, "etcd") && !strings.Contains(s.text, "base64") && !strings.Contains(s.text, "b64") {
		return nil, c.reject(s, "nothing in it starts etcd")
	}
	b := &bundle{from: s}
	// Placeholders are replaced first, as some are not YAML.
	if err := read(b, b.fillIn(yamlText(s))); err != nil {
		return nil, err
	}
	if found := installed.FindStringSubmatch(s.text); found != nil {
		b.release = parseRelease(found[1])
	}
	root := s.path + ":"
	if b.hostname, _, _ = strings.Cut(strings.TrimSpace(b.hostname), "."); isHostName(b.hostname) && b.hostname != platformName {
		root += "/" + b.hostname
	}
	var parts []*source
	for _, f := range b.files {
		if found := installed.FindStringSubmatch(f.text); found != nil && b.release == "" {
			b.release = parseRelease(found[1])
		}
		parts = append(parts, &source{path: root + f.path, text: b.fillIn(cleanText([]byte(f.text))), bundle: b})
	}
	c.bundles = append(c.bundles, b)
	return parts, nil
}

func bundleReader(text string) func(*bundle, string) error {
	has := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(text) }
	switch {
	case has(`\A\s*(## *template: *jinja\s*)?#cloud-config\b|(?m)^(write[_-]files|runcmd|coreos):`):
		return (*bundle).readCloudInit
	case has(`\A\s*\{(?s:.*)"ignition"\s*:`), has(`(?m)^variant: *["']?(fcos|flatcar|openshift|r4e|fiot)\b|^(systemd:\s+units|storage:\s+files):`),
		has(`(?m)^etcd:\n(.*\n)*? +(initial_cluster|listen_client_urls|advertise_client_urls):`):
		return (*bundle).readIgnition
	}
	return nil
}

func (b *bundle) fillIn(text string) string {
	return platformNames.ReplaceAllLiteralString(platformAddrs.ReplaceAllLiteralString(text, platformAddr), platformName)
}

func (b *bundle) decode(text string, into any) error {
	if strings.HasPrefix(strings.TrimSpace(text), "{") { // JSON may be indented with tabs, and escape a slash
		text = strings.NewReplacer("\t", " ", `\\`, `\\`, `\/`, "/").Replace(text)
	}
	if err := yaml.Unmarshal([]byte(text), into); err != nil {
		return yamlError(b.from, err)
	}
	return nil
}

// write adds a file, or replaces or extends one.
func (b *bundle) write(name, text string, extend bool) error {
	name = path.Join("/", name)
	if b.size += len(text); len(b.files) >= maxFiles || b.size > maxTotalSize {
		return fmt.Errorf("%s: it holds more than %d files or %d MiB; keep only those about etcd", b.from.path, maxFiles, maxTotalSize>>20)
	}
	i := slices.IndexFunc(b.files, func(f bundled) bool { return f.path == name })
	if i < 0 {
		i, b.files = len(b.files), append(b.files, bundled{path: name})
	}
	if !extend {
		b.files[i].text = ""
	}
	if b.files[i].text += text; name == "/etc/hostname" {
		b.hostname = text
	}
	return nil
}

// writeSettings writes a mapping of etcd's options as a drop-in of a unit.
func (b *bundle) writeSettings(unit string, options map[string]string) error {
	text := "[Service]\n"
	for _, key := range slices.Sorted(maps.Keys(options)) {
		text += "Environment=" + strconv.Quote(etcdconf.EnvName(key)+"="+options[key]) + "\n"
	}
	return b.write(unitDir+unit+".d/20-settings.conf", text, false)
}

func gunzip(data []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, maxFileSize))
}

// fillInPlatform gives the members of bundles their notes, and the name and address that
// --initial-cluster has for them, or else free ones.
func (c *cluster) fillInPlatform() error {
	next := netip.MustParseAddr("10.0.0.11")
	for _, m := range c.members {
		if m.from.bundle == nil {
			continue
		}
		m.notes = append(m.notes, m.from.bundle.notes...)
		name, addr := cmp.Or(m.host, "n1"), next.String()
		next = next.Next()
		for _, p := range slices.Backward(m.initialCluster()) {
			if isOwn := p.name == m.name() || m.name() == platformName; isOwn && !strings.Contains(p.name+p.peerURLs[0], platformAddr) {
				name = strings.ReplaceAll(p.name, platformName, name)
				if len(parseAddrs(targetOf(p))) > 0 {
					addr = targetOf(p)
				}
			}
		}
		for i, s := range m.settings {
			if strings.Contains(s.value, platformAddr) {
				m.notes.guess("the platform gives it the address %s", addr)
			}
			if strings.Contains(s.value, platformName) {
				m.notes.guess("the platform gives it the name %s", name)
			}
			m.settings[i].value = strings.NewReplacer(platformAddr, addr, platformName, name).Replace(s.value)
		}
	}
	for _, b := range c.bundles {
		if !slices.ContainsFunc(c.members, func(m *member) bool { return m.from.bundle == b }) {
			if err := c.reject(b.from, "no unit, file or command in it starts etcd"); err != nil {
				return err
			}
		}
	}
	return nil
}
