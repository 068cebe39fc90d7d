package etcdconf

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/etcdsim/etcdsim/internal/textfile"
)

// SetInFile returns a configuration file in which a flag, named without dashes, has a
// value. The value is spelled as for the flag, so "" turns a switch on. Other settings
// and comments stay, but the layout may change.
func SetInFile(data []byte, flag, value string) ([]byte, error) {
	node, err := valueNode(flag, value)
	if err != nil {
		return nil, fmt.Errorf("--%s=%s: %w", flag, value, err)
	}
	return editFile(data, flag, node)
}

// UnsetInFile returns a configuration file that leaves a flag at etcd's default.
func UnsetInFile(data []byte, flag string) ([]byte, error) { return editFile(data, flag, nil) }

// ChangeFile returns a configuration file whose settings have been changed as flags would be.
func ChangeFile(data []byte, change func(*Launch)) (_ []byte, err error) {
	before := fileFlags(data)
	after := Launch{Flags: before}
	change(&after)
	for _, word := range slices.Concat(before, after.Flags) {
		key := KeyOf(word)
		value, kept := after.Flags.Get(key)
		if !kept {
			data, err = UnsetInFile(data, key[len("--"):])
		} else if !slices.Contains(before, word) {
			data, err = SetInFile(data, key[len("--"):], value)
		}
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}

// editFile gives a flag a value, or with nil drops it.
func editFile(data []byte, flag string, value *yaml.Node) ([]byte, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(textfile.Clean(data)), &doc); err != nil {
		return nil, err
	}
	if len(doc.Content) == 0 {
		doc = yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	}
	if doc.Content[0].Kind != yaml.MappingNode {
		return nil, ErrNotMapping
	}
	// Decoding refuses aliases that hold themselves or multiply without bound.
	if hasAlias(&doc) {
		if err := doc.Decode(new(any)); err != nil {
			return nil, err
		}
	}
	// An edit must not reach another key through an alias, or leave one without its anchor.
	top := withoutAliases(doc.Content[0])
	doc.Content[0] = top

	path := []string{flag}
	if section, key := placeOf(flag); section != "" {
		path = append(strings.Split(section, "."), key)
	}
	setAt(top, path, value)

	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(&doc); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return out.Bytes(), err
}

func hasAlias(node *yaml.Node) bool {
	return node.Alias != nil || slices.ContainsFunc(node.Content, hasAlias)
}

// withoutAliases returns a copy of a node with its aliases and merges written out.
func withoutAliases(node *yaml.Node) *yaml.Node {
	node = resolve(node)
	children := node.Content
	if node.Kind == yaml.MappingNode {
		children = merged(node)
	}
	twin := *node
	twin.Anchor, twin.Content = "", nil
	for _, child := range children {
		twin.Content = append(twin.Content, withoutAliases(child))
	}
	return &twin
}

// setAt sets the value at a path of keys, or with nil drops it.
func setAt(mapping *yaml.Node, path []string, value *yaml.Node) {
	key := path[0]
	at := indexOfKey(mapping.Content, key)
	if at < 0 && value == nil {
		return
	}
	if at < 0 {
		at = len(mapping.Content)
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{})
	}
	if len(path) > 1 {
		if mapping.Content[at+1].Kind != yaml.MappingNode {
			mapping.Content[at+1] = &yaml.Node{Kind: yaml.MappingNode}
		}
		setAt(mapping.Content[at+1], path[1:], value)
		return
	}
	// A file may repeat a key. Only the last one stays, if any does.
	var pairs []*yaml.Node
	for i := 0; i < len(mapping.Content); i += 2 {
		oldKey, oldValue := mapping.Content[i], mapping.Content[i+1]
		switch {
		case i == at && value != nil:
			value.LineComment = oldValue.LineComment
			pairs = append(pairs, oldKey, value)
		case !strings.EqualFold(oldKey.Value, key):
			pairs = append(pairs, oldKey, oldValue)
		}
	}
	mapping.Content = pairs
}

// valueNode turns the value of a flag into the type that etcd wants in the file.
func valueNode(flag, value string) (*yaml.Node, error) {
	plain := func(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }
	quoted := func(text string) *yaml.Node {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
	}
	switch typeOf(flag) {
	case boolType:
		on, err := strconv.ParseBool(cmp.Or(value, "true"))
		return plain(strconv.FormatBool(on)), err
	case numberType:
		_, err := strconv.ParseInt(value, 0, 64)
		return plain(value), err
	case durationType:
		d, err := time.ParseDuration(value)
		return plain(strconv.FormatInt(d.Nanoseconds(), 10)), err
	case listType:
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' }) {
			list.Content = append(list.Content, quoted(item))
		}
		return list, nil
	}
	return quoted(value), nil
}
