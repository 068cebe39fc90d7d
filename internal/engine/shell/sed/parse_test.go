package sed

import (
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/engine/shell/regex"
)

func TestWhatItCannotFollowIsAnError(t *testing.T) {
	for script, want := range map[string]string{
		"s/a/b": "ends too early", "w file": "not among those", "s/a/b/e": "no use for", "1{p": "never closed", "b x": "no label",
		`s/a/\U&/`: `no \U`, `s/\(a\)\1//`: "back-reference", "1~2p": "not among those",
	} {
		if _, err := parse(script, regex.Basic); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`0,/a[/]/I!{s|\(x\)*|\1&\n|2g;y/ab/cd/;:l;tl};$a\ text`)
	f.Fuzz(func(t *testing.T, script string) {
		program, err := parse(script, regex.Basic)
		for _, in := range program {
			if err == nil && in.target > len(program) {
				t.Errorf("%c jumps to %d of %d", in.name, in.target, len(program))
			}
		}
	})
}
