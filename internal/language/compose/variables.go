package compose

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/template"
	"github.com/compose-spec/compose-go/v2/types"
)

// Limits far above any real file.
const (
	maxReferences = 2000    // in one value, or in one environment file
	maxExpansion  = 1 << 20 // the size of one value, or of one environment file
)

// StandIn is the value of a required variable that no file sets.
const StandIn = "omitted"

// A Gap is a variable that no file sets, and that has no default.
type Gap struct {
	Name     string
	Required bool // by ${NAME:?}, so that Compose stops unless the user's shell has it
}

type gaps map[string]Gap

var (
	reference = regexp.MustCompile(`\$\{?(\w+)`)
	// The start of a volume's short form, which must not be empty.
	volumeSource = regexp.MustCompile(`^\$\{?(\w+)\}?[\w./-]*:/[^/]`)
	assignment   = regexp.MustCompile(`^\s*(?:export\s+)?(\w+)\s*[=:]`)
)

// substitute replaces variables as Compose does, and records those that it lacks.
func (p *Project) substitute(text string, lookup template.Mapping) (string, error) {
	size, references := len(text), reference.FindAllStringSubmatch(text, maxReferences+1)
	for _, m := range references {
		value, _ := lookup(m[1])
		size += len(value)
	}
	if size > maxExpansion || len(references) > maxReferences {
		return "", fmt.Errorf("a value has more than %d variables, or they expand to more than %d MiB", maxReferences, maxExpansion>>20)
	}
	standIns := map[string]string{}
	if m := volumeSource.FindStringSubmatch(text); m != nil {
		standIns[m[1]] = "/" + m[1]
	}
	standIns["PWD"] = "."
	mapping := func(name string) (string, bool) {
		value, ok := lookup(name)
		if standIn := standIns[name]; value == "" && standIn != "" {
			return standIn, true
		}
		return value, ok
	}
	for {
		result, err := template.Substitute(text, mapping)
		missing := new(template.MissingRequiredError)
		if !errors.As(err, &missing) || standIns[missing.Variable] != "" {
			p.findGaps(text, mapping)
			return result, err
		}
		standIns[missing.Variable] = StandIn
		p.gaps = union(p.gaps, gaps{missing.Variable: {missing.Variable, true}})
	}
}

func (p *Project) findGaps(text string, mapping template.Mapping) {
	for name := range template.ExtractVariables(map[string]any{"": text}, nil) {
		_, set := mapping(name)
		_, known := p.gaps[name]
		if plain := regexp.MustCompile(`\$(` + name + `\b|\{` + name + `\})`); !set && !known && plain.MatchString(text) {
			p.gaps = union(p.gaps, gaps{name: {Name: name}})
		}
	}
}

// Gaps returns the variables that a service uses and no file sets, by name.
func (p *Project) Gaps(service string) (found []Gap) {
	text := p.texts[service]
	used := map[string]bool{}
	for _, m := range reference.FindAllStringSubmatch(strings.ReplaceAll(text, "$$", ""), -1) {
		used[m[1]] = true
	}
	for _, name := range slices.Sorted(maps.Keys(p.gaps)) {
		if used[name] || strings.Contains(text, "extends:") {
			found = append(found, p.gaps[name])
		}
	}
	return found
}

// explain names the file, and the variables whose lack may be the real cause.
func (p *Project) explain(file string, err error) error {
	reason := strings.Join(strings.Fields(strings.Replace(err.Error(), "validating "+file+": ", "", 1)), " ")
	if names := slices.Sorted(maps.Keys(p.gaps)); len(names) > 0 {
		reason += "; nothing sets $" + strings.Join(names[:min(len(names), 10)], " or $") +
			`, so import the .env that does, or the output of "docker compose config"`
	}
	return fmt.Errorf("%s: Compose refuses it: %s", file, reason)
}

// ReadEnv reads .env or an env_file. Unless format is "raw", it drops a comment after a
// value, and expands variables outside single quotes. An error quotes no value.
func (p *Project) ReadEnv(f File, format string) (types.Mapping, error) {
	if format == "raw" {
		lines := strings.Split(f.Text, "\n")
		return types.NewMapping(slices.DeleteFunc(lines, func(line string) bool { return !assignment.MatchString(line) })), nil
	}
	if p.overflows(f.Text) {
		return nil, fmt.Errorf("%s: it uses more than %d variables, or they expand to more than %d MiB", f.Path, maxReferences, maxExpansion>>20)
	}
	env, err := dotenv.UnmarshalWithLookup(f.Text, p.lookup)
	if missing := new(template.MissingRequiredError); errors.As(err, &missing) {
		return nil, fmt.Errorf("%s: it requires $%s, which nothing sets; import the .env that does", f.Path, missing.Variable)
	} else if err != nil {
		line := ""
		if m := regexp.MustCompile(`^line (\d+)`).FindStringSubmatch(err.Error()); m != nil {
			line = ":" + m[1]
		}
		return nil, fmt.Errorf("%s%s: Compose cannot read it; write NAME=VALUE, and close each quote and brace", f.Path, line)
	}
	return env, nil
}

// overflows bounds the size of an environment file from above, before it is expanded.
func (p *Project) overflows(text string) bool {
	sizes, key, total, count := map[string]int{}, "", 0, 0
	for line := range strings.Lines(text) {
		if m := assignment.FindStringSubmatch(line); m != nil {
			key = m[1]
		}
		size := len(line)
		for _, m := range reference.FindAllStringSubmatch(line, maxReferences+1) {
			size += sizes[m[1]] + len(p.env[m[1]])
			count++
		}
		sizes[key] += size
		if total += size; total > maxExpansion || count > maxReferences {
			return true
		}
	}
	return false
}

func (p *Project) lookup(name string) (string, bool) {
	value, ok := p.env[name]
	return value, ok
}
