package importer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

// Limits far above any real file.
const (
	maxNesting   = 20
	maxVariables = 2000
)

// An interpolator replaces variables as Compose does.
type interpolator struct {
	env   cmdline.Env
	unset []string
	size  int
	depth int
}

var reference = regexp.MustCompile(`\$(?:\$|(\w+)|\{(\w+)(\}|:?[-?+]))`)

func (in *interpolator) expand(text string) string {
	var b strings.Builder
	in.depth++
	defer func() { in.depth-- }()
	for in.depth <= maxNesting && in.size <= maxFileSize {
		m := reference.FindStringSubmatch(text)
		if m == nil {
			break
		}
		before, rest, _ := strings.Cut(text, m[0])
		name, operator, operand := m[1]+m[2], m[3], ""
		if operator != "" && operator != "}" {
			end := closingBrace(rest)
			if end < 0 {
				break
			}
			operand, rest = rest[:end], rest[end+1:]
		}
		value, set := in.env.Lookup(name)
		given := set && (value != "" || !strings.HasPrefix(operator, ":"))
		switch in.size += len(value); {
		case name == "":
			value = "$"
		case strings.HasSuffix(operator, "-") && !given, strings.HasSuffix(operator, "+") && given:
			value = in.expand(operand)
		case !set && !strings.HasSuffix(operator, "+"):
			in.unset = append(in.unset, name)
		}
		b.WriteString(before + value)
		text = rest
	}
	return b.String() + text
}

// closingBrace returns the offset of the brace that closes one opened before text, or -1.
func closingBrace(text string) int {
	depth := 0
	for i, r := range text {
		switch r {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}

// list reads a list of strings, or one string.
func (in *interpolator) list(node yaml.Node) []string {
	var items []string
	if one := ""; node.Decode(&items) != nil && node.Decode(&one) == nil {
		items = []string{one}
	}
	for i := range items {
		items[i] = in.expand(items[i])
	}
	return items
}

func (in *interpolator) command(node yaml.Node) ([]string, error) {
	var line string
	if node.IsZero() || node.Decode(&line) != nil {
		return in.list(node), nil
	}
	// Compose splits words like a shell, but the variables that remain are the container's.
	const dollar = "\x00"
	commands, err := cmdline.Split("etcd "+strings.NewReplacer("$", dollar, "\\\n", " ", "\n", " ").Replace(in.expand(line)), nil)
	if err != nil {
		return nil, err
	}
	words := commands[0].Args[1:]
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], dollar, "$")
	}
	return words, nil
}

func (in *interpolator) environment(nodes layers) (env cmdline.Env) {
	// A name without a value passes on the project's variable.
	pass := func(key string) {
		if value, ok := in.env.Lookup(key); ok {
			env.Set(key + "=" + value)
		} else if etcdconf.IsEnvName(key) {
			in.unset = append(in.unset, key)
		}
	}
	for _, node := range nodes {
		var mapping map[string]*string
		if node.Decode(&mapping) != nil {
			for _, item := range in.list(node) {
				if cmdline.IsAssignment(item) {
					env.Set(item)
				} else {
					pass(item)
				}
			}
		}
		for _, key := range slices.Sorted(maps.Keys(mapping)) {
			if mapping[key] == nil {
				pass(key)
			} else {
				env.Set(key + "=" + in.expand(*mapping[key]))
			}
		}
	}
	return env
}

// envFiles returns the paths of env_file: one, or a list of paths and of mappings with a path.
func (in *interpolator) envFiles(nodes layers) (paths []string) {
	for _, node := range nodes {
		var items []yaml.Node
		if node.Decode(&items) != nil {
			items = []yaml.Node{node}
		}
		for _, item := range items {
			var long struct{ Path string }
			if item.Decode(&long) == nil || item.Decode(&long.Path) == nil {
				paths = append(paths, in.expand(long.Path))
			}
		}
	}
	return paths
}

var (
	dotEnvLine    = regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=(?:[ \t]*(?:"((?s:[^"\\]|\\.)*)"|'([^']*)').*|(.*))`)
	dotEnvComment = regexp.MustCompile(`[ \t]#.*`)
)

// dotEnv reads .env or an env_file as Compose does. Unlike systemd and "docker run",
// it drops a comment after a value, and expands variables outside single quotes.
func (in *interpolator) dotEnv(s *source) (env cmdline.Env, err error) {
	file := interpolator{env: slices.Clone(in.env)}
	lines := dotEnvLine.FindAllStringSubmatch(s.text, maxVariables+1)
	if len(lines) > maxVariables {
		return nil, fmt.Errorf("%s: more than %d variables", s.path, maxVariables)
	}
	for _, m := range lines {
		key, bare := m[1], strings.TrimSpace(dotEnvComment.ReplaceAllString(m[4], ""))
		if strings.HasPrefix(bare, `"`) || strings.HasPrefix(bare, "'") {
			return nil, fmt.Errorf("%s: the quote in the value of %s is never closed", s.path, key)
		}
		quoted := strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n", `\$`, "$$").Replace(m[2])
		file.unset = nil
		value := cmp.Or(m[3], file.expand(quoted+bare))
		// A dollar inside a password makes a variable of the rest.
		if isHarmless(etcdconf.FlagName(key)) && !strings.ContainsAny(quoted+bare, " \t\n@") {
			in.unset = append(in.unset, file.unset...)
		}
		env.Set(key + "=" + value)
		file.env.Set(key + "=" + value)
	}
	return env, nil
}
