package kube

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/etcdsim/etcdsim/internal/textfile"
)

// An Error is a mistake in a file.
type Error struct {
	File   string
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Reason) }

func (h *Header) errorf(format string, args ...any) error {
	return &Error{h.File, h.Line, h.String() + ": " + fmt.Sprintf(format, args...)}
}

// Parse reads the objects of a file, and checks them as the API server would. An error is an [*Error].
func Parse(file string, data []byte) (*Manifest, error) {
	m := &Manifest{}
	if err := m.Read(file, textfile.Clean(data)); err != nil {
		return nil, err
	}
	m.DropOwnedPods()
	return m, m.Check()
}

// DropOwnedPods drops the pods that a set of the manifest makes, as in the output of "kubectl get all".
func (m *Manifest) DropOwnedPods() {
	m.Pods = slices.DeleteFunc(m.Pods, func(p *Pod) bool {
		return slices.ContainsFunc(m.Sets, func(s *Set) bool {
			return strings.HasPrefix(p.Meta.Name, s.Meta.Name+"-") && p.Meta.Space() == s.Meta.Space() && hasLabels(p.Meta, s.Spec.Template.Meta.Labels)
		})
	})
}

// Read adds the objects of a file, unchecked. A later object replaces one of the same kind and name.
func (m *Manifest) Read(file, text string) error {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			keepLastKeys(&doc)
			err = m.add(file, doc.Content[0], 0)
		}
		if err != nil {
			return located(file, text, err)
		}
	}
}

// keepLastKeys lets the last of two equal keys count, as Helm does.
func keepLastKeys(n *yaml.Node) {
	if n.Kind == yaml.MappingNode {
		at := map[string]int{}
		var pairs []*yaml.Node
		for pair := range slices.Chunk(n.Content, 2) {
			if i, again := at[pair[0].Value]; again {
				pairs[i+1] = pair[1]
			} else {
				at[pair[0].Value], pairs = len(pairs), append(pairs, pair...)
			}
		}
		n.Content = pairs
	}
	for _, child := range n.Content {
		keepLastKeys(child)
	}
}

// located gives an error of YAML its file and line. It quotes no value, which may be a secret.
func located(file, text string, err error) error {
	if action := regexp.MustCompile(`\{\{-? *(\.[A-Z]|include |template |if |range |\$)`).FindStringIndex(text); action != nil {
		return &Error{file, 1 + strings.Count(text[:action[0]], "\n"), `this is a template; fill it in first, as with "helm template"`}
	}
	found := regexp.MustCompile(`line (\d+): (.*)`).FindStringSubmatch(err.Error())
	if found == nil {
		return &Error{file, 1, strings.TrimPrefix(err.Error(), "yaml: ")}
	}
	line, _ := strconv.Atoi(found[1]) // the pattern has only digits
	if strings.HasPrefix(found[2], "cannot unmarshal") {
		found[2] = "this value has the wrong type for its field; check its indentation and quotes"
	}
	return &Error{file, line, found[2]}
}

func (m *Manifest) add(file string, n *yaml.Node, depth int) error {
	var object struct {
		Header `yaml:",inline"`
		Items  []yaml.Node
	}
	if n.Kind != yaml.MappingNode || depth > 2 {
		return nil // such as what Helm prints around the objects
	}
	if err := n.Decode(&object); err != nil {
		return err
	}
	for i := range object.Items {
		if err := m.add(file, &object.Items[i], depth+1); err != nil {
			return err
		}
	}
	h := object.Header
	h.File, h.Line = file, n.Line
	switch {
	case h.Kind == KindService:
		return decode(n, h, &m.Services)
	case h.Kind == KindStatefulSet || h.Kind == KindDeployment:
		return decode(n, h, &m.Sets)
	case h.Kind == KindPod:
		return decode(n, h, &m.Pods)
	case h.Kind == KindConfigMap || h.Kind == KindSecret:
		return m.addStore(n, h)
	case h.Kind == "Certificate" && strings.Contains(h.APIVersion, "cert"):
		return decode(n, h, &m.Certificates)
	case h.Kind != "" && !strings.HasSuffix(h.Kind, "List"):
		m.Others = append(m.Others, &h)
	}
	return nil
}

func (h *Header) header() *Header { return h }

type object interface{ header() *Header }

func decode[T any, P interface {
	*T
	object
}](n *yaml.Node, h Header, list *[]P) error {
	item := P(new(T))
	if err := n.Decode(item); err != nil {
		return err
	}
	*item.header() = h
	Put(list, item)
	return nil
}

// Put adds an object to a list, in place of one of the same kind and name. Static pods
// share their name, so a pod replaces only one of its own file.
func Put[P object](list *[]P, item P) {
	h := item.header()
	i := slices.IndexFunc(*list, func(other P) bool {
		o := other.header()
		return o.Kind == h.Kind && o.Meta.Name == h.Meta.Name && o.Meta.Space() == h.Meta.Space() &&
			(h.Kind != KindPod || o.File == h.File && o.Line == h.Line)
	})
	if i < 0 {
		*list = append(*list, item)
	} else {
		(*list)[i] = item
	}
}

// storeFields is a Store as a file has it.
type storeFields struct {
	Header     `yaml:",inline"`
	Data       map[string]string `yaml:"data,omitempty"`
	BinaryData map[string]string `yaml:"binaryData,omitempty"`
	StringData map[string]string `yaml:"stringData,omitempty"`
}

func (m *Manifest) addStore(n *yaml.Node, h Header) error {
	var fields storeFields
	if err := n.Decode(&fields); err != nil {
		return err
	}
	plain, encoded := fields.Data, fields.BinaryData
	if h.Kind == KindSecret {
		plain, encoded = fields.StringData, fields.Data
	}
	s := &Store{Header: h, Data: map[string]string{}}
	for key, text := range encoded {
		// People blank out the values before they share a Secret, so one that is not base64 counts as it stands.
		if data, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(data)
		}
		s.Data[key] = text
	}
	maps.Copy(s.Data, plain)
	Put(&m.Stores, s)
	return nil
}

// Text writes the objects that are modelled as YAML.
func (m *Manifest) Text() (string, error) {
	var objects []object
	for _, s := range m.Services {
		objects = append(objects, s)
	}
	for _, s := range m.Stores {
		if s.Kind == KindSecret {
			objects = append(objects, &storeFields{Header: s.Header, StringData: s.Data})
		} else {
			objects = append(objects, &storeFields{Header: s.Header, Data: s.Data})
		}
	}
	for _, s := range m.Sets {
		objects = append(objects, s)
	}
	for _, p := range m.Pods {
		objects = append(objects, p)
	}
	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	for _, o := range objects {
		if err := encoder.Encode(o); err != nil {
			return "", fmt.Errorf("writing %s: %w", o.header(), err)
		}
	}
	return b.String(), nil
}
