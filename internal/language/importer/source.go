package importer

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/textfile"
)

const formats = "a systemd unit or drop-in, an environment file, etcd's YAML, Kubernetes objects, a Compose file, " +
	"a Quadlet, Butane, Ignition or cloud-init file, a command line, a zone file, dig's output or a member table"

type kind int

const (
	kindUnknown kind = iota
	kindPEM
	kindUnit
	kindManifest
	kindCompose
	kindConfig
	kindCommands
	kindEnv
	kindZone
	kindTable
	kindHosts
)

// A source is a file whose format is known.
type source struct {
	path  string
	text  string
	kind  kind
	named bool
	crlf  bool // its lines ended so before it was cleaned
	used  bool // a member has taken it

	bundle *bundle // the file that holds this one, if any
}

// signs tell the formats apart by content, since names say little. The first that
// matches decides.
func signs() []sign {
	line := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?im)^[ \t]*` + pattern) }
	const keys = `(data-dir|listen-(peer|client)-urls|advertise-client-urls|initial-[a-z-]+|discovery-srv)`
	return []sign{
		{kindUnit, line(`\[(Service|Container)\][ \t]*$`)},
		{kindCompose, regexp.MustCompile(`(?m)^(\{\s*)?["']?(services|include)["']?[ \t]*:`)},
		{kindManifest, line(`(- )?"?apiVersion"?[ \t]*:`)},
		{kindCompose, line(`"?services"?[ \t]*:|^[\w.-]+:[ \t]*\n([ \t]+.*\n)*?[ \t]{1,4}image:[ \t]*\S*etcd`)},
		{kindConfig, line(`\{?(.*, *)?["']?` + keys + `["']?[ \t]*:`)},
		{kindTable, line(`([0-9a-f]+,[ \t]*)?(un)?started,|^.*[|│][ \t]*(un)?started[ \t]*[|│]|^.*PEER ADDRS|^.*\bpeerURLs?["=]`)},
		{kindCommands, regexp.MustCompile(`(?m)^[^#\n]*etcd\S*(\s|\\)+(\S+(\s|\\)+){0,3}?--?(name|config-file|` + keys + `)\b`)},
		{kindEnv, line(`(export[ \t]+)?ETCD_\w+[ \t]*=`)},
		{kindZone, line(`(\$ORIGIN\b|.*\bdig\b.*\+short|;.*\bDiG\b|;; .*HEADER|\S+([ \t]+(\d\w*|IN)){0,2}[ \t]+((A|AAAA)[ \t]+[0-9a-f]*[.:]|SRV[ \t]+\d|(CNAME|PTR|SOA)[ \t]+\S+\.))`)},
		{kindCommands, line(`.*etcd.*`)},
		{kindPEM, line(`-----BEGIN `)},
		{kindEnv, line(`(export[ \t]+)?[A-Z_]\w*=|#+[ \t]*ETCD_\w+=`)},
	}
}

type sign struct {
	kind    kind
	pattern *regexp.Regexp
}

func (c *cluster) classify(files []File) error {
	signs := signs()
	for _, f := range files {
		s := &source{path: f.Path, text: cleanText(f.Data), named: f.Named, crlf: bytes.Contains(f.Data, []byte("\r\n"))}
		if path.Ext(s.path) == ".txtar" && !s.named { // perhaps the last import
			continue
		}
		parts, err := c.unpack(s)
		if err != nil {
			return err
		}
		for _, part := range parts {
			if err := c.add(part, signs); err != nil {
				return err
			}
		}
	}
	return c.convertQuadlets()
}

func cleanText(data []byte) string {
	return textfile.DropColors(strings.ReplaceAll(textfile.Clean(data), "\u00a0", " "))
}

// add tells a file's format, and keeps the file if it is of use.
func (c *cluster) add(s *source, signs []sign) error {
	first := func(after kind) kind {
		if i := slices.IndexFunc(signs, func(sign sign) bool { return sign.kind > after && sign.pattern.MatchString(s.text) }); i >= 0 {
			return signs[i].kind
		}
		return kindUnknown
	}
	switch foreign := foreignFormat(s); {
	case path.Base(s.path) == ".env" || path.Ext(s.path) == ".env" && strings.TrimSpace(s.text) == "":
		s.kind = kindEnv
	case strings.TrimSpace(s.text) == "":
		return c.reject(s, "it is empty")
	case strings.Contains(s.text, "\x00"):
		return c.reject(s, "it holds a NUL byte, so it is not text; save it as UTF-8")
	case strings.HasPrefix(strings.TrimSpace(s.text), "-----BEGIN "):
		s.kind = kindPEM
	case foreign != "":
		return c.rejectForeign(s, foreign)
	case path.Base(s.path) == "hosts":
		s.kind = kindHosts
	default:
		if s.kind = first(kindUnknown); s.kind == kindCommands && !startsEtcd(s.text) {
			s.kind = first(kindCommands)
		}
	}
	switch s.kind {
	case kindPEM:
		if s.bundle == nil {
			c.notes.passOver("%s, like all keys and certificates", s.path)
		}
	case kindUnknown:
		return c.reject(s, "it is not "+formats)
	default:
		c.sources = append(c.sources, s)
	}
	return nil
}

// clarify replaces an error that comes only from reading a whole file as the format of one part.
func (c *cluster) clarify(err error) error {
	i := slices.IndexFunc(c.sources, func(s *source) bool { return strings.HasPrefix(err.Error(), s.path+":") })
	if i < 0 {
		return err
	}
	s := c.sources[i]
	// The first sign of each kind is the sure one.
	holds := func(k kind) bool {
		all := signs()
		return all[slices.IndexFunc(all, func(sign sign) bool { return sign.kind == k })].pattern.MatchString(s.text)
	}
	switch {
	case s.kind != kindCommands && regexp.MustCompile(`(?m)^[^#\n]*\b(cat|tee)\b.*<<-? *['"]?\w`).MatchString(s.text):
		return fmt.Errorf("%s: this script writes a file from a here-document, and import runs nothing; import the file that it writes", s.path)
	case s.kind == kindTable && (holds(kindEnv) || holds(kindCommands) || holds(kindZone)), s.kind != kindTable && holds(kindTable):
		return fmt.Errorf("%s: it holds a member table and something else; each file must hold one format, so split it", s.path)
	}
	return err
}

// reject is an error for a file that was named, and a note for one that was found.
func (c *cluster) reject(s *source, why string) error {
	if s.named {
		return fmt.Errorf("%s: %s", s.path, why)
	}
	if s.bundle == nil {
		c.notes.passOver("%s, which does not configure etcd", s.path)
	} else if strings.Contains(s.text, "etcd") {
		c.notes.leftOut("%s, which mentions etcd and does not start it", s.path)
	}
	return nil
}

func (c *cluster) ofKind(k kind) []*source {
	return slices.DeleteFunc(slices.Clone(c.sources), func(s *source) bool { return s.kind != k })
}

// treeRoot returns the directory that stands for a host's root, if the file is in
// a copy of a host's tree, such as n1/etc/etcd/etcd.conf.
func treeRoot(file string) (string, bool) {
	for _, top := range []string{"/etc/", "/usr/local/lib/systemd/", "/usr/lib/systemd/", "/lib/systemd/", "/run/systemd/", "/run/metadata/"} {
		if i := strings.LastIndex("/"+file, top); i >= 0 {
			return file[:i], true // ends in a slash, or is empty
		}
	}
	return "", false
}

// claim returns the sources that stand for a file which from names. The file itself
// comes first, then files of its name ever further away. Several mean that from is
// the pattern for several members.
func (c *cluster) claim(k kind, from *source, wanted string) []*source {
	root, inTree := treeRoot(from.path)
	sameName := func(s *source) bool { return matches(path.Base(wanted), path.Base(s.path)) }
	for _, fits := range []func(*source) bool{
		func(s *source) bool { return inTree && matches(path.Clean(root+wanted), s.path) },
		func(s *source) bool { return s.path == path.Join(path.Dir(from.path), wanted) },
		func(s *source) bool { return sameName(s) && path.Dir(s.path) == hostDir(from.path) },
		func(s *source) bool {
			other, inOther := treeRoot(s.path)
			return sameName(s) && (!inTree || !inOther || other == root)
		},
	} {
		if found := slices.DeleteFunc(c.ofKind(k), func(s *source) bool { return !fits(s) }); len(found) > 0 {
			for _, s := range found {
				s.used = true
			}
			return found
		}
	}
	return nil
}

func matches(pattern, name string) bool {
	ok, _ := path.Match(pattern, name) // a bad pattern can still be equal
	return ok || pattern == name
}

// hostDir is a file's directory, or the one above a directory of drop-ins.
func hostDir(file string) string {
	dir := path.Dir(file)
	if strings.HasSuffix(dir, ".service.d") {
		return path.Dir(dir)
	}
	return dir
}

// unclaimed returns the sources of a kind that configure etcd and that nobody has taken.
func (c *cluster) unclaimed(k kind) []*source {
	return slices.DeleteFunc(c.ofKind(k), func(s *source) bool {
		return s.used || k == kindEnv && !strings.Contains(s.text, "ETCD_")
	})
}
