package etcdconf

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/etcdsim/etcdsim/internal/textfile"
)

// ErrNotMapping is the error for YAML that is empty, or something other than keys with values.
var ErrNotMapping = errors.New(`etcd's configuration is a mapping, with lines such as "name: n1"`)

// A Shape is the kind of YAML value that a key has.
type Shape int

// The shapes.
const (
	Plain   Shape = iota // a scalar without quotes, which may be a number or a boolean
	Quoted               // any other scalar
	List                 // a sequence
	Section              // a mapping
)

// An Entry is one key of the configuration file.
type Entry struct {
	Key     string // as it is spelled
	Flag    string // the flag that the key stands for, or is meant to
	Shape   Shape
	Value   string  // as it is written; a List is joined by commas
	Entries []Entry // those of a Section
}

// ParseFile returns the keys of a configuration file that have a value, in their order.
// It includes those that etcd would ignore. The error is the YAML library's, or [ErrNotMapping].
func ParseFile(text string) ([]Entry, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
		return nil, err
	}
	if len(doc.Content) == 0 || doc.Content[0].Kind != yaml.MappingNode {
		return nil, ErrNotMapping
	}
	return entriesOf(doc.Content[0], ""), nil
}

// entriesOf reads the mapping at a path such as "discovery-config.client"; the top is "".
func entriesOf(mapping *yaml.Node, section string) []Entry {
	var entries []Entry
	for pair := range slices.Chunk(merged(mapping), 2) {
		key, node := pair[0].Value, resolve(pair[1])
		e := Entry{Key: key, Flag: flagOf(section, key), Value: node.Value}
		switch {
		case node.Tag == "!!null":
			continue
		case node.Kind == yaml.MappingNode:
			e.Shape = Section
			if path := subsection(section, key); isSection(path) {
				e.Entries = entriesOf(node, path)
			}
		case node.Kind == yaml.SequenceNode:
			var items []string
			for _, item := range node.Content {
				items = append(items, resolve(item).Value)
			}
			e.Shape, e.Value = List, strings.Join(items, ",")
		case node.Style != 0:
			e.Shape = Quoted
		}
		entries = append(entries, e)
	}
	return entries
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// merged returns the keys and values of a mapping in turn, and then those that it
// takes from others with "<<".
func merged(mapping *yaml.Node) []*yaml.Node {
	var pairs []*yaml.Node
	mappings := []*yaml.Node{mapping} // each only once, as a mapping can merge itself
	for i := 0; i < len(mappings); i++ {
		for pair := range slices.Chunk(mappings[i].Content, 2) {
			if pair[0].Tag != "!!merge" {
				if i == 0 || indexOfKey(pairs, pair[0].Value) < 0 {
					pairs = append(pairs, pair...)
				}
				continue
			}
			sources := pair[1:]
			if pair[1].Kind == yaml.SequenceNode {
				sources = pair[1].Content
			}
			for _, source := range sources {
				source = resolve(source)
				if source.Kind == yaml.MappingNode && !slices.Contains(mappings, source) {
					mappings = append(mappings, source)
				}
			}
		}
	}
	return pairs
}

// indexOfKey returns where a key last stands among keys and values in turn, or -1.
// etcd takes a key in any letter case.
func indexOfKey(pairs []*yaml.Node, key string) int {
	for i := len(pairs) - 2; i >= 0; i -= 2 {
		if strings.EqualFold(pairs[i].Value, key) {
			return i
		}
	}
	return -1
}

// fileFlags returns the flags that would configure etcd as a file does.
func fileFlags(data []byte) Words {
	entries, _ := ParseFile(textfile.Clean(data)) // etcd says what is wrong with the file
	return Words{}.With(flagsOf(entries, "")...)
}

func flagsOf(entries []Entry, section string) []string {
	var flags []string
	for _, e := range entries {
		if e.Shape == Section {
			flags = append(flags, flagsOf(e.Entries, subsection(section, e.Key))...)
			continue
		}
		// etcd ignores a key in the wrong place, such as cert-file at the top.
		if home, key := placeOf(e.Flag); home == section && strings.EqualFold(key, e.Key) && e.Flag != "config-file" {
			flags = append(flags, "--"+e.Flag+"="+e.flagValue())
		}
	}
	return flags
}

// flagValue spells the value as the entry's flag takes it.
func (e Entry) flagValue() string {
	if e.Shape != Plain {
		return e.Value
	}
	switch typeOf(e.Flag) {
	case boolType:
		// etcd reads YAML 1.1, which has more words for a boolean.
		switch strings.ToLower(e.Value) {
		case "true", "yes", "y", "on":
			return "true"
		case "false", "no", "n", "off":
			return "false"
		}
	case durationType:
		if nanoseconds, err := strconv.ParseInt(e.Value, 10, 64); err == nil {
			return time.Duration(nanoseconds).String()
		}
	}
	return e.Value
}
