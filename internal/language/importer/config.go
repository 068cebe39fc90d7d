package importer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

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

// readConfigFiles gives members the files that they name, and makes a member of
// each file that is left.
func (c *cluster) readConfigFiles() error {
	wanting := slices.DeleteFunc(slices.Clone(c.members), func(m *member) bool { return m.get("config-file") == "" })
	for _, m := range wanting {
		found := c.claim(kindConfig, m.from, m.get("config-file"))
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
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(yamlText(s)), &doc); err != nil {
		return yamlError(s, err)
	}
	if len(doc.Content) == 0 || doc.Content[0].Kind != yaml.MappingNode {
		return fmt.Errorf("%s:1: etcd's configuration is a mapping, with lines such as \"name: n1\"", s.path)
	}
	m.set("config-file", configPath)
	m.readMapping(doc.Content[0], "")
	return nil
}

func (m *member) readMapping(mapping *yaml.Node, section string) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, node := pair[0].Value, pair[1]
		if node.Alias != nil {
			node = node.Alias
		}
		s := setting{medium: inFile, name: nameInFile(section, key), key: key, section: section, value: node.Value, bare: node.Style == 0}
		switch {
		case node.Tag == "!!null" || !isFlagName(key):
			continue
		case section == "" && node.Kind == yaml.MappingNode && strings.HasSuffix(key, "-transport-security"):
			m.readMapping(node, key)
			continue
		case node.Kind == yaml.MappingNode:
			m.notes.leftOut("the section %s", key)
			continue
		case node.Kind == yaml.SequenceNode:
			var items []string
			for _, item := range node.Content {
				items = append(items, item.Value)
			}
			s.value, s.list = strings.Join(items, ","), true
		}
		m.settings = append(m.settings, s)
	}
}

// nameInFile returns the flag that a key of the file stands for.
func nameInFile(section, key string) string {
	side, _, _ := strings.Cut(section, "-")
	switch key = strings.ToLower(key); {
	case section != "" && strings.HasPrefix(key, "allowed-"):
		return side + "-cert-" + key
	case side == "peer":
		return "peer-" + key
	}
	return key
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
