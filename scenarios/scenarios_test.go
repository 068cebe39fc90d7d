package scenarios_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/harness"
	"github.com/etcdsim/etcdsim/scenarios"
)

// TestScenarios leaves out the files of two directories: those of real need the
// other engine, and those of fuzz are for the fuzzer to break.
func TestScenarios(t *testing.T) {
	entries, err := fs.ReadDir(scenarios.Files(), ".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if topic := entry.Name(); topic != "real" && topic != "fuzz" {
			t.Run(topic, func(t *testing.T) {
				t.Parallel()
				harness.Run(t, harness.Params{Dir: topic})
			})
		}
	}
}

func TestEveryScenarioIsBundledAndSaysWhy(t *testing.T) {
	list := func(tree fs.FS) (names []string) {
		err := fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
			if filepath.Ext(name) == ".txtar" && !strings.HasPrefix(name, "testdata/") {
				names = append(names, name)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return names
	}
	bundled := list(scenarios.Files())
	if onDisk := list(os.DirFS(".")); !slices.Equal(bundled, onDisk) {
		t.Errorf("%d scenarios are bundled, of %d", len(bundled), len(onDisk))
	}
	for _, name := range bundled {
		if text, _ := fs.ReadFile(scenarios.Files(), name); !strings.HasPrefix(string(text), "# ") {
			t.Errorf("%s does not open with its reason", name)
		}
	}
}
