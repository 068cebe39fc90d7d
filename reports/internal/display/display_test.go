package display

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSafe(t *testing.T) {
	if got, want := Safe("a\x1b[2J\x00\xff\u202e\u009b\r\té\n"), `a\x1b[2J\x00\xff\u202e\u009b\x0d`+"\té\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzClipKeepsTextSafe(f *testing.F) {
	f.Add(strings.Repeat("é\x1b\xff\u202e", 20))
	f.Add("a" + strings.Repeat("€", 30))
	f.Fuzz(func(t *testing.T, text string) {
		if got := Clip(Safe(text), 40); !utf8.ValidString(got) || strings.ContainsFunc(got, harmful) {
			t.Errorf("%q is not safe", got)
		}
	})
}
