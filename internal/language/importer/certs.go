package importer

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// The files that the commands cert and trust always write.
const (
	certPath = "/etc/etcd/server.crt"
	keyPath  = "/etc/etcd/server.key"
	caPath   = "/etc/etcd/ca.crt"
)

// standIn returns the usual file for a setting that names a certificate or a key, or "".
func standIn(name string) string {
	switch strings.TrimPrefix(strings.TrimPrefix(name, "peer-"), "client-") {
	case "cert-file":
		return certPath
	case "key-file":
		return keyPath
	case "trusted-ca-file", "ca-file":
		return caPath
	}
	return ""
}

var (
	pathPattern = regexp.MustCompile(`^(/[\w.@+-]+|[\w.@+-]+(/[\w.@+-]+)*\.\w{3,4}$)(/+[\w.@+-]+)*$`)
	keyName     = regexp.MustCompile(`(?i)(\.key|key\.pem)$`)
	certName    = regexp.MustCompile(`(?i)\.(crt|cer|cert)$`)
)

// isPath tells a file's path from a key that was put in its place.
func isPath(value string) bool { return len(value) < 200 && pathPattern.MatchString(value) }

// certFiles returns the member's paths by the usual file that each is a copy of. The name of
// a file says more than the setting that names it, so a certificate and key that are swapped stay so.
func (m *member) certFiles() map[string][]string {
	named := slices.Clone(m.settings)
	if m.awaited {
		for _, name := range []string{"cert-file", "key-file", "trusted-ca-file"} {
			named = append(named, setting{name: name, value: m.probe().files[name]})
		}
	}
	files := map[string][]string{}
	for _, s := range named {
		usual := standIn(s.name)
		if usual == "" || s.value == "" {
			continue
		}
		// One file may hold both, whatever its name.
		paired := m.get(strings.Replace(s.name, "cert-file", "key-file", 1)) == m.get(strings.Replace(s.name, "key-file", "cert-file", 1)) && m.find(s.name) != nil
		switch base := path.Base(s.value); {
		case m.lacks(s.value):
			m.notes.guess("%s does not exist, as nothing is mounted there and the image has no such file", s.value)
			continue
		case keyName.MatchString(base):
			usual = keyPath
		case certName.MatchString(base) && usual == keyPath && !paired:
			usual = certPath
		}
		if file := m.abs(s.value); !slices.Contains(files[usual], file) {
			files[usual] = append(files[usual], file)
		}
	}
	return files
}

// renderCerts writes the lines that put stand-ins where the member has its certificates.
func (m *member) renderCerts(p *page, files map[string][]string, sans []string) {
	option := func(name, usual string) []string {
		if more := slices.DeleteFunc(slices.Clone(files[usual]), func(file string) bool { return file == usual }); len(more) > 0 {
			return []string{"-" + name + "=" + strings.Join(more, ",")}
		}
		return nil
	}
	if len(files[certPath])+len(files[keyPath]) > 0 {
		p.guess(m.host, "its certificate is valid, has these names, and comes from an authority that all trust")
		p.command(slices.Concat([]string{"cert", "-san=" + strings.Join(sans, ",")}, option("cert-file", certPath), option("key-file", keyPath), []string{m.host})...)
	}
	if len(files[caPath]) > 0 {
		p.command(slices.Concat([]string{"trust"}, option("file", caPath), []string{m.host})...)
	}
	if m.get("peer-cert-file") != "" && m.get("peer-trusted-ca-file") == "" {
		p.command("trust", "-system", m.host)
	}
}

// sans returns the names that a certificate needs to work for a member.
func (c *cluster) sans(m *member) []string {
	sans := append([]string{m.host}, m.names()...)
	for _, name := range []string{"discovery-srv", "peer-cert-allowed-hostname", "client-cert-allowed-hostname"} {
		for value := range strings.SplitSeq(m.get(name), ",") {
			if isDNSName(value) {
				sans = append(sans, plain(value))
			}
		}
	}
	addrs := slices.Clone(m.addrs)
	// A peer sees a forwarded connection come from its own machine, where Docker would show the sender's.
	for _, mc := range c.machines {
		addrs = append(addrs, mc.addrs...)
	}
	for _, addr := range addrs {
		sans = append(sans, addr.String())
	}
	var unique []string
	for _, san := range append(sans, "localhost", "127.0.0.1") {
		if !slices.Contains(unique, san) {
			unique = append(unique, san)
		}
	}
	return unique
}
