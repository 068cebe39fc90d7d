package shell

import (
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// The scenario holds our shell to its expected outputs, and this test holds those to a real one.
func TestExpectationsAreThoseOfBash(t *testing.T) {
	version, _ := exec.Command("sed", "--version").Output()
	if _, err := exec.LookPath("jq"); err != nil || !strings.Contains(string(version), "GNU") {
		if os.Getenv("ETCDSIM_NO_SKIP") == "1" {
			t.Fatal("needs jq and GNU's tools")
		}
		t.Skip("needs jq and GNU's tools")
	}
	archive, err := txtar.ParseFile("../../../scenarios/shell/like-bash.txtar")
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for i := 0; i < len(archive.Files); i += 2 {
		script, want := archive.Files[i], archive.Files[i+1]
		bash := exec.CommandContext(t.Context(), "bash", "-c", string(script.Data))
		bash.Dir, bash.Env = t.TempDir(), []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")}
		if got, err := bash.CombinedOutput(); err != nil || string(got) != string(want.Data) {
			t.Errorf("%s: %v\n%s", path.Base(script.Name), err, got)
		}
	}
}
