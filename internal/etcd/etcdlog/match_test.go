package etcdlog

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	fatalLine    = `{"level":"fatal","msg":"discovery failed","term":7,"nested":{"list":["a<b"]},"error":"cannot find \"n1\" in SRV records"}`
	rejectedLine = "2026-01-01T00:00:00Z\twarn\tx.go:1\trejected connection\t{\"error\": \"tls: \\\"10.0.0.1\\\" does not match\"}"
	oldLine      = `2017-01-01 00:00:00.000000 C | etcdmain: cannot access data directory`
)

func TestLine(t *testing.T) {
	for _, c := range []struct {
		line, pattern string
		want          bool
	}{
		{fatalLine, `"level":"fatal"`, true},
		{fatalLine, `cannot find "n1" in`, true},
		{fatalLine, `^discovery failed$`, true},
		{fatalLine, `^a<b$`, true},
		{fatalLine, `^7$`, true},
		{fatalLine, `^msg$`, false},
		{fatalLine, `cannot find "n2"`, false},
		{rejectedLine, `tls: "10.0.0.1" does`, true},
		{rejectedLine, `^rejected connection$`, true},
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
		`discovery failed: cannot find "n1" in SRV records`: {"before", fatalLine, "after"},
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
	f.Add(fatalLine, `find "n1"`)
	f.Add(rejectedLine, "warn")
	f.Add(oldLine, "data")
	f.Fuzz(func(t *testing.T, line, text string) {
		pattern, err := regexp.Compile(regexp.QuoteMeta(text))
		if err == nil && utf8.ValidString(line) && slices.ContainsFunc(matchable(line), pattern.MatchString) && !Matches(pattern, line) {
			t.Errorf("%q is in a field of %q, but does not match", text, line)
		}
	})
}

// The scalars of a valid JSON object are those that encoding/json finds.
func FuzzJSONScalars(f *testing.F) {
	f.Add(fatalLine)
	f.Add(`{"a": [true, null, -1.5e3, "", {"b": "{\"c\":1}"}], "d\"" : "\u003c:"}`)
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.HasPrefix(text, "{") || !utf8.ValidString(text) || !json.Valid([]byte(text)) {
			return
		}
		var want []string
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			if strings.HasPrefix(strings.TrimSpace(text[decoder.InputOffset():]), ":") {
				continue
			}
			switch token.(type) {
			case string, json.Number:
				want = append(want, fmt.Sprint(token))
			}
		}
		if got := jsonScalars(text); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	})
}
