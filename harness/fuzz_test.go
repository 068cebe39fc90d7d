package harness_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/harness"
)

// racy fails when its directory is made late. It uses a program and a command of TestMain.
func racy(tb testing.TB) harness.Params {
	file := filepath.Join(tb.TempDir(), "racy.txtar")
	const text = "host n1 10.0.0.11\nanytime mkdir n1/made\nanytime on n1 greet\nsleep 2s\nhosts n1\nexists n1/made\n"
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		tb.Fatal(err)
	}
	return harness.Params{Files: []string{file}}
}

func TestSearch(t *testing.T) {
	p := racy(t)
	p.Keep = t.TempDir()
	findings := harness.Search(t, p, 10)
	if len(findings) != 1 || !strings.Contains(findings[0].String(), "after 0s on n1 greet") {
		t.Fatalf("got %v", findings)
	}
	if saved, err := os.ReadFile(findings[0].Result.Scenario); err != nil || string(saved) != findings[0].Source {
		t.Errorf("saved %q, %v", saved, err)
	}
}

func TestSearchKeepsFindingsPastASkippedScenario(t *testing.T) {
	file := filepath.Join(t.TempDir(), "skipped.txtar")
	if err := os.WriteFile(file, []byte("cluster n1\nversion n1 v3.1.12\nstart n1\neventually healthy n1\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	var findings []harness.Finding
	t.Run("search", func(t *testing.T) {
		p := racy(t)
		p.Files = append(p.Files, file)
		findings = harness.Search(t, p, 10)
	})
	if len(findings) != 1 {
		t.Errorf("got %v", findings)
	}
}

func FuzzStartOrder(f *testing.F) {
	p := harness.Params{Files: []string{"../scenarios/fuzz/any-start-order.txtar"}}
	if os.Getenv(failVariable) != "" {
		p = racy(f)
		p.Seeds = 10
	}
	harness.Fuzz(f, p)
}

func TestFuzzPrintsTheShrunkScenario(t *testing.T) {
	cmd := exec.Command(os.Args[0], "-test.run=^FuzzStartOrder$", "-test.failfast")
	cmd.Env = append(cmd.Environ(), failVariable+"=fuzz", "ETCDSIM_SEED=")
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "after 0s on n1 greet") {
		t.Errorf("got %v:\n%s", err, out)
	}
}
