package importer

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

// configPath is where a scenario keeps etcd's YAML.
const configPath = "/etc/etcd/etcd.yml"

// yamlError puts the file in front of the library's line number.
func yamlError(s *source, err error) error {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	if mismatch := new(yaml.TypeError); errors.As(err, &mismatch) {
		text = mismatch.Errors[0]
	}
	if strings.Contains(text, "cannot start any token") {
		text += "; YAML is indented with spaces, not tabs"
	}
	if rest, ok := strings.CutPrefix(text, "line "); ok {
		return fmt.Errorf("%s:%s", s.path, rest)
	}
	return fmt.Errorf("%s: %s", s.path, text)
}

// yamlText blanks the prompts and fences around pasted YAML.
func yamlText(s *source) string {
	lines := strings.Split(s.text, "\n")
	for i, line := range lines {
		words := strings.Fields(line)
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "$ ") ||
			i == 0 && slices.Contains(words, "cat") && !strings.Contains(line, ": ") {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

// mountedAnywhere finds a relative path in a container whose working directory only its image knows.
func (c *cluster) mountedAnywhere(ct *container, file string) []*source {
	for _, s := range c.ofKind(kindConfig) {
		for _, mt := range ct.mounts {
			below, inside := strings.CutPrefix(path.Clean(s.path)+"/", mt.source+"/")
			if inside && mt.bind && strings.HasSuffix(path.Join(mt.target, below), path.Join("/", file)) {
				return []*source{s}
			}
		}
	}
	return nil
}

// readConfigFiles gives members the files that they name, and makes a member of
// each file that is left.
func (c *cluster) readConfigFiles() error {
	wanting := slices.DeleteFunc(slices.Clone(c.members), func(m *member) bool { return m.get("config-file") == "" })
	for _, m := range wanting {
		var found []*source
		if mounted := m.outside(m.get("config-file")); m.container != nil && c.source(mounted) != nil {
			found = []*source{c.source(mounted)}
		} else if m.container != nil && mounted != "" {
			found = c.claim(kindConfig, m.from, mounted)
		}
		if len(found) == 0 && m.container != nil {
			found = c.mountedAnywhere(m.container, m.get("config-file"))
		}
		if len(found) == 0 {
			found = c.claim(kindConfig, m.from, m.get("config-file"))
		}
		if len(found) == 0 && len(wanting) == 1 {
			found = c.unclaimed(kindConfig)
		}
		if len(found) == 0 {
			return fmt.Errorf("%s: etcd takes all its settings from %s; import that file too", m.origin, m.get("config-file"))
		}
		pattern := m.clone()
		for i, s := range found {
			if i > 0 {
				m = pattern.clone()
				m.host = ""
				c.members = append(c.members, m)
			}
			m.origin += ", " + s.path
			if err := m.readConfig(s); err != nil {
				return err
			}
		}
	}
	for _, s := range c.unclaimed(kindConfig) {
		if err := c.newMember(s, s.path, cmdline.Etcd{}).readConfig(s); err != nil {
			return err
		}
	}
	return nil
}

func (m *member) readConfig(s *source) error {
	s.used = true
	entries, err := etcdconf.ParseFile(yamlText(s))
	if errors.Is(err, etcdconf.ErrNotMapping) {
		return fmt.Errorf("%s:1: %w", s.path, err)
	}
	if err != nil {
		return yamlError(s, err)
	}
	m.set("config-file", configPath)
	m.addEntries(entries, "")
	return nil
}

func (m *member) addEntries(entries []etcdconf.Entry, section string) {
	for _, e := range entries {
		switch {
		case !isFlagName(e.Key):
		case e.Shape != etcdconf.Section:
			m.settings = append(m.settings, setting{
				medium: inFile, name: e.Flag, key: e.Key, section: section, value: e.Value,
				bare: e.Shape == etcdconf.Plain, list: e.Shape == etcdconf.List,
			})
		case section == "" && etcdconf.IsSecuritySection(e.Key):
			m.addEntries(e.Entries, e.Key)
		default:
			m.notes.leftOut("the section %s", e.Key)
		}
	}
}

// configText writes the settings that came from a file, or returns "".
func (m *member) configText() string {
	sections := []string{""}
	for _, s := range m.settings {
		if !slices.Contains(sections, s.section) {
			sections = append(sections, s.section)
		}
	}
	var b strings.Builder
	for _, section := range sections {
		indent := ""
		if section != "" {
			b.WriteString(section + ":\n")
			indent = "  "
		}
		for _, s := range m.settings {
			if s.medium == inFile && s.section == section {
				fmt.Fprintf(&b, "%s%s: %s\n", indent, s.key, s.yaml())
			}
		}
	}
	return b.String()
}

func (s setting) yaml() string {
	if s.list {
		items := strings.FieldsFunc(s.value, func(r rune) bool { return r == ',' })
		for i := range items {
			items[i] = strconv.Quote(items[i])
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	// Quotes would turn a number or a boolean into a string.
	if s.bare && s.value != "" && strings.Trim(strings.ToLower(s.value), "abcdefghijklmnopqrstuvwxyz0123456789-_./") == "" && !strings.ContainsAny(s.value, " :#") {
		return s.value
	}
	return strconv.Quote(s.value)
}
