package etcdlog

import (
	"regexp"
	"slices"
	"testing"
	"unicode/utf8"
)

const (
	jsonLine    = `{"level":"fatal","msg":"discovery failed","term":7,"nested":{"list":["a<b"]},"error":"cannot find \"n1\" in SRV records"}`
	consoleLine = "2026-01-01T00:00:00Z\twarn\tx.go:1\trejected connection\t{\"error\": \"tls: \\\"10.0.0.1\\\" does not match\"}"
	oldLine     = `2017-01-01 00:00:00.000000 C | etcdmain: cannot access data directory`
)

func TestLine(t *testing.T) {
	for _, c := range []struct {
		line, pattern string
		want          bool
	}{
		{jsonLine, `"level":"fatal"`, true},
		{jsonLine, `cannot find "n1" in`, true},
		{jsonLine, `^discovery failed$`, true},
		{jsonLine, `^a<b$`, true},
		{jsonLine, `^7$`, true},
		{jsonLine, `^msg$`, false},
		{jsonLine, `cannot find "n2"`, false},
		{consoleLine, `tls: "10.0.0.1" does`, true},
		{consoleLine, `^rejected connection$`, true},
		{oldLine, `^cannot access`, true},
		{oldLine, `^access`, false},
	} {
		if got := Matches(regexp.MustCompile(c.pattern), c.line); got != c.want {
			t.Errorf("%s in %s: got %v", c.pattern, c.line, got)
		}
	}
}

func TestLastWords(t *testing.T) {
	for want, lines := range map[string][]string{
		`discovery failed: cannot find "n1" in SRV records`: {"before", jsonLine, "after"},
		"last": {"first", "last", ""},
		"":     nil,
	} {
		if got := LastWords(lines); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// Skipping the decoding must never lose a match.
func FuzzLine(f *testing.F) {
	f.Add(jsonLine, `find "n1"`)
	f.Add(consoleLine, "warn")
	f.Add(oldLine, "data")
	f.Fuzz(func(t *testing.T, line, text string) {
		pattern, err := regexp.Compile(regexp.QuoteMeta(text))
		if err == nil && utf8.ValidString(line) && slices.ContainsFunc(fields(line), pattern.MatchString) && !Matches(pattern, line) {
			t.Errorf("%q is in a field of %q, but does not match", text, line)
		}
	})
}
