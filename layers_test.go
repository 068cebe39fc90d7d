package etcdsim_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/etcdsim/etcdsim/"

// layer returns a package's height. Helpers that are not listed lie at the bottom.
func layer(pkg string) int {
	layers := [][]string{
		{"faults", "fakedns", "reports", "reports/", "internal/language/systemd", "internal/search/schedule"},
		{"internal/engine"},
		{"internal/engine/sim", "internal/engine/sim/", "internal/engine/realengine", "internal/build/etcdbin", "internal/build/worldbuild", "internal/run/wire"},
		{"harness/world"},
		{"internal/language/script"},
		{"internal/run/runner", "internal/run/stage", "internal/language/importer"},
		{"internal/search/fuzz"},
		{"harness"},
		{"cmd/", "internal/cmd/", "examples/"},
	}
	pkg = strings.TrimPrefix(pkg, module)
	return slices.IndexFunc(layers, func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return name == pkg || strings.HasSuffix(name, "/") && strings.HasPrefix(pkg, name)
		})
	})
}

func TestImportsPointOneWay(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil || !strings.Contains(string(out), module+"harness ") {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		names := strings.Fields(line)
		for _, imported := range names[1:] {
			if strings.HasPrefix(imported, module) && layer(imported) > layer(names[0]) {
				t.Errorf("%s imports %s, which lies above it", names[0], imported)
			}
		}
	}
}
