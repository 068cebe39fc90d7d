package etcdsim_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/etcdsim/etcdsim/"

// A pattern is a package, or with a final slash a package and all beneath it.
type pattern string

func (p pattern) matches(pkg string) bool {
	return pkg == string(p) || strings.HasSuffix(string(p), "/") && strings.HasPrefix(pkg+"/", string(p))
}

func anyMatches(patterns []pattern, pkg string) bool {
	return slices.ContainsFunc(patterns, func(p pattern) bool { return p.matches(pkg) })
}

// layers lists every package, lowest first. One may import its own layer and those below.
// The first pattern that matches counts.
func layers() [][]pattern {
	return [][]pattern{
		{".", "internal/textfile", "internal/etcd/", "internal/world/pki", "internal/world/linearize"},
		{
			"faults", "fakedns", "reports/", "internal/search/schedule",
			"internal/language/systemd", "internal/language/cmdline", "internal/language/compose", "internal/language/kube",
		},
		{"internal/engine/"},
		{"internal/build/", "internal/world/outcome", "internal/search/bisect"},
		{"internal/world/", "internal/run/wire"},
		{"harness/world"},
		{"internal/language/script"},
		{"internal/run/", "internal/language/importer"},
		{"internal/search/"},
		{"harness"},
		{"cmd/", "internal/cmd/", "examples/", "scenarios", "docs"},
	}
}

// ignorance says what packages may not know, even through others.
func ignorance() map[pattern][]pattern {
	const w = "internal/world/"
	aboveMembers := []pattern{w + "chaos", w + "step", w + "oracle", w + "workload"}
	return map[pattern][]pattern{
		"internal/etcd/":   {"internal/language/", "internal/engine/", "reports/", w},
		"internal/engine/": {w, "internal/build/"},
		w:                  {"internal/engine/sim/", "internal/engine/realengine/", "internal/build/", "internal/run/"},
		w + "probe":        {w + "supervise"},
		w + "supervise":    append([]pattern{w + "cluster", w + "ledger", w + "infra"}, aboveMembers...),
		w + "infra":        append([]pattern{w + "provision", w + "cluster", w + "ledger"}, aboveMembers...),
		w + "pods":         append([]pattern{w + "cluster", w + "ledger"}, aboveMembers...),
		w + "ledger":       append([]pattern{w + "cluster"}, aboveMembers...),
		w + "cluster":      aboveMembers,
		w + "step":         {w + "chaos", w + "oracle"},
		w + "chaos":        {w + "oracle"},
		w + "workload":     {w + "oracle", w + "chaos"},
		w + "traffic":      {w + "oracle", w + "guarantee", w + "chaos"},
		w + "history":      {w + "oracle", w + "guarantee", w + "chaos"},
		w + "guarantee":    {w + "traffic", w + "chaos"},
		w + "oracle":       {w + "chaos", w + "step", "internal/search/"},
	}
}

// dependencies returns the module's packages that each of its packages imports, directly or not.
func dependencies(t *testing.T) map[string][]string {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil || !strings.Contains(string(out), module+"harness ") {
		t.Fatalf("go list: %v", err)
	}
	deps := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		var own []string
		for _, name := range strings.Fields(line) {
			if name+"/" == module {
				own = append(own, ".")
			} else if rest, ok := strings.CutPrefix(name, module); ok {
				own = append(own, rest)
			}
		}
		deps[own[0]] = own[1:]
	}
	return deps
}

func TestImportsPointOneWay(t *testing.T) {
	layer := func(pkg string) int {
		return slices.IndexFunc(layers(), func(patterns []pattern) bool { return anyMatches(patterns, pkg) })
	}
	for pkg, deps := range dependencies(t) {
		if layer(pkg) < 0 {
			t.Errorf("%s has no layer; give it one here", pkg)
			continue
		}
		for _, dep := range deps {
			if layer(dep) > layer(pkg) {
				t.Errorf("%s depends on %s, which lies above it", pkg, dep)
			}
		}
	}
}

func TestPackagesKnowOnlyWhatTheyMay(t *testing.T) {
	all := dependencies(t)
	for who, forbidden := range ignorance() {
		found := false
		for pkg, deps := range all {
			if !who.matches(pkg) {
				continue
			}
			found = true
			for _, dep := range deps {
				if anyMatches(forbidden, dep) {
					t.Errorf("%s may not know %s", pkg, dep)
				}
			}
		}
		if !found {
			t.Errorf("there is no package %s", who)
		}
	}
}
