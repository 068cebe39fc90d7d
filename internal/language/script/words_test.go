package script

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"pgregory.net/rapid"
)

// splitByTestscript returns the arguments that testscript makes of a line.
func splitByTestscript(t *rapid.T, dir, line string, vars map[string]string) (args []string, ok bool) {
	file := filepath.Join(dir, "line.txt")
	if err := os.WriteFile(file, []byte("words "+line+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	new(driver).run(testscript.Params{
		Files:       []string{file},
		WorkdirRoot: dir,
		Setup: func(env *testscript.Env) error {
			env.Vars = nil
			for name, value := range vars {
				env.Setenv(name, value)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"words": func(_ *testscript.TestScript, _ bool, got []string) { args, ok = got, true },
		},
	})
	return args, ok
}

func TestWordsAgreeWithTestscript(t *testing.T) {
	dir := t.TempDir()
	vars := map[string]string{"a": "x y", "b": "", "n1.ip": "10.0.0.1", "$": "$", "q": "'$a#"}
	piece := rapid.SampledFrom([]string{
		" ", " ", "\t", "'", "'", "''", `"`, " #", "#", "$", "$a", "$b", "$q", "${n1.ip}", "${n1.ip@R}", "{", "}", "a", `\`, "é", "!",
	})
	rapid.Check(t, func(t *rapid.T) {
		line := strings.Join(rapid.SliceOfN(piece, 0, 16).Draw(t, "pieces"), "")
		want, ok := splitByTestscript(t, dir, line, vars)
		spelled, err := splitWords(line)
		if err != nil {
			// Vet alone refuses a # that would cut a word short.
			if ok && !strings.Contains(err.Error(), "would start a comment") {
				t.Fatalf("testscript reads %q as %q, but vet says: %v", line, want, err)
			}
			return
		}
		var got []string
		for _, s := range spelled {
			got = append(got, expandWord(s, func(name string) string { return vars[name] }).text)
		}
		if !ok || !slices.Equal(got, want) {
			t.Fatalf("vet reads %q as %q, testscript as %q (accepted: %v)", line, got, want, ok)
		}
	})
}

func TestQuoteRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a=' \t\"#${}\\é“\u00a0"))).Draw(t, "text")
		spelled, err := splitWords(Quote(text))
		if err != nil || len(spelled) != 1 {
			t.Fatalf("%q splits into %q: %v", Quote(text), spelled, err)
		}
		if w := expandWord(spelled[0], func(string) string { return "?" }); w.text != text || w.misquoted {
			t.Fatalf("%q reads back as %+v", Quote(text), w)
		}
	})
}
