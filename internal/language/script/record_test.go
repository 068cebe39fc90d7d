package script_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	language "github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
)

// TestWhatUpdateRecords runs etcd in the simulator, since only members have tables.
func TestWhatUpdateRecords(t *testing.T) {
	r, err := runner.New(t.Context(), runner.Config{})
	if err != nil {
		t.Fatal(err)
	}
	const (
		head  = "cluster n1\nhost n2 10.0.0.12\nstart n1\neventually healthy n1\n"
		one   = "| NAME |\n| n1   |\n"
		two   = "| NAME |\n| n1   |\n| n2   |\n"
		wrong = "| NAME |\n| n9   |\n"
	)
	for _, tc := range []struct {
		name, lines, before, after string
		failure                    string // a part of the message, if the run must fail
	}{
		{"a wrong table", "members want", wrong, one, ""},
		{"the table after the wait", "after 1s join n2\neventually -within=20s members want", wrong, two, ""},
		{"a table that comes true", "after 1s join n2\neventually members want", two, two, ""},
		{"a table in flux", "after 2s join n2\neventually -within=1s members want", wrong, wrong, "not updated"},
		{"a negated table", "! members want", one, one, "to fail, but it passed"},
		{"a table under try", "try members want", wrong, wrong, ""},
		{"a table that an earlier line needs", "members want\njoin n2\nmembers want", one, one, "an earlier line needs"},
		{"a line that is wrong in another way", "members -count=2 want", wrong, wrong, "not updated"},
		{"a run that fails later", "members want\nrunning n2", wrong, wrong, "never started"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "t.txtar")
			script := head + tc.lines + "\n-- want --\n"
			if err := os.WriteFile(file, []byte(script+tc.before), 0o600); err != nil {
				t.Fatal(err)
			}
			scenario, err := runner.Load(file, language.Dialect{})
			if err != nil {
				t.Fatal(err)
			}
			result := r.Run(t.Context(), runner.Job{Scenario: scenario, Update: true})
			if (result.Status == reports.Pass) != (tc.failure == "") || !strings.Contains(result.Message, tc.failure) {
				t.Errorf("got %s: %s\nwant the failure %q", result.Status, result.Message, tc.failure)
			}
			if got, err := os.ReadFile(file); err != nil || string(got) != script+tc.after {
				t.Errorf("the file is now (%v):\n%s\nwant the table:\n%s", err, got, tc.after)
			}
		})
	}
}
