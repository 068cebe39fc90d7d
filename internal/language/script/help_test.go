package script

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

func TestReference(t *testing.T) {
	const page = "../../../docs/commands.md"
	if *update {
		if err := os.WriteFile(page, []byte(Reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(page); err != nil || string(got) != Reference() {
		t.Errorf("docs/commands.md is stale (%v); run: go test ./internal/language/script -run TestReference -update", err)
	}
}

func TestEveryCommandIsDescribedOnce(t *testing.T) {
	seen := map[string]bool{}
	for _, c := range builtins() {
		if seen[c.name] || !strings.HasSuffix(c.summary, ".") {
			t.Errorf("%s: declared twice, or its summary is not a sentence", c.name)
		}
		seen[c.name] = true
		for _, o := range c.options {
			if o.help == "" {
				t.Errorf("%s: %s has no help", c.name, o)
			}
		}
	}
}

func TestHelp(t *testing.T) {
	for topic, want := range map[string]string{
		"":         "  member promote ",
		"Reboot":   "reboot [-hard] [-loss=KIND] [-down=D] HOSTS",
		"dns":      "dns queries [HOST",
		"dns  add": "-for=HOSTS",
	} {
		if got, ok := Help(topic); !ok || !strings.Contains(got, want) {
			t.Errorf("Help(%q) lacks %q:\n%s", topic, want, got)
		}
	}
	if got, ok := Help("stop"); ok {
		t.Errorf("Help(stop) = %q", got)
	}
}
