package etcdlog

import (
	"encoding/json"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

const (
	jsonLine    = `{"level":"warn","ts":"2026-01-01T00:00:05.000Z","caller":"rafthttp/probing_status.go:68","msg":"prober detected unhealthy status","rtt":0,"urls":["a","b"],"error":"lookup \"n2\""}`
	consoleLine = "2026-01-01T00:00:05.000Z\twarn\trafthttp/probing_status.go:68\tprober detected unhealthy status\t" + `{"rtt": 0, "urls": ["a","b"], "error": "lookup \"n2\""}`
	capnsLine   = "2017-02-01 10:00:05.123456 W | rafthttp: health check for peer 6c9b could not connect: a | b"
)

var prefixes = map[string]string{
	"":                                     "",
	"Feb 01 10:00:05 n1 etcd[812]: ":       "n1",
	"Feb  1 10:00:05 n1 etcd-wrapper[9]: ": "n1",
	"2026-01-01T00:00:05+0000 n1 etcd[812]: ":   "n1",
	"Feb 01 10:00:05 n1 etcd: ":                 "n1",
	"2026-01-01T00:00:05+00:00 n1 etcd: ":       "n1",
	"[pod/etcd-0/etcd] ":                        "etcd-0",
	"[pod/etcd-0/etcd] 2026-01-01T00:00:05.1Z ": "etcd-0",
	"2026-01-01T00:00:05.123456789Z ":           "",
	"2026-01-01T00:00:05.123456789Z stderr F ":  "",
	"etcd1-1  | ": "etcd1-1",
}

func TestParse(t *testing.T) {
	structured := Line{Time: "2026-01-01T00:00:05.000Z", Level: Warn, Msg: "prober detected unhealthy status",
		Fields: []Field{{"rtt", "0"}, {"urls", `["a","b"]`}, {"error", `lookup "n2"`}}}
	for raw, want := range map[string]Line{
		jsonLine:    structured,
		consoleLine: structured,
		strings.ReplaceAll(consoleLine, "\t", "    "): structured,
		strings.ReplaceAll(consoleLine, "\t", "#011"): structured,
		capnsLine: {Time: "2017-02-01 10:00:05.123456", Level: Warn, Msg: "health check for peer 6c9b could not connect: a | b"},
		"raft2020/01/02 03:04:05 INFO: 8e9e became leader at term 2": {Time: "2020/01/02 03:04:05", Level: Info, Msg: "8e9e became leader at term 2"},
		"panic: tocommit(19) is out of range [lastIndex(0)]":         {Level: Fatal, Msg: "panic: tocommit(19) is out of range [lastIndex(0)]"},
		`{"level":"fatal","msg":"cut","error":"sho`:                  {Level: Fatal, Msg: "cut", Fields: []Field{{"error", "sho"}}},
	} {
		for prefix, source := range prefixes {
			want.Source, want.Tag = source, ""
			if source == "n1" && strings.HasPrefix(raw, "panic") {
				want.Tag = regexp.MustCompile(`etcd(-wrapper)?`).FindString(prefix)
			}
			if got := Parse(prefix + raw + "\r\n"); !reflect.DeepEqual(got, want) {
				t.Errorf("Parse(%q)\n got %+v\nwant %+v", prefix+raw, got, want)
			}
		}
	}
	if got := Parse(jsonLine).List("urls"); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("List = %q", got)
	}
}

func scanned(t *testing.T, log string) []string {
	t.Helper()
	var lines []string
	if err := Scan(strings.NewReader(log), func(_ int, line []byte) { lines = append(lines, string(line)) }); err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestScan(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("one\r\ntwo\r\n")
	if err != nil {
		t.Fatal(err)
	}
	const stamp = "2026-01-01T00:00:05.123456789Z"
	for name, log := range map[string]string{
		"no last newline": "one\n\ntwo",
		"BOM and CRLF":    "\ufeffone\r\ntwo\r\n",
		"CR":              "one\rtwo\r",
		"UTF-16":          utf16,
		"colours":         "\x1b[1;31mone\x1b[0m\ntwo\n",
		"CRI":             stamp + " stderr P o\n" + stamp + " stderr P n\n" + stamp + " stderr F e\n" + stamp + " stderr P two",
		"Docker":          `{"log":"one\n","stream":"stderr"}` + "\n" + `{"log":"two\n","stream":"stderr"}`,
	} {
		if got := scanned(t, log); !slices.Equal(got, []string{"one", "two"}) {
			t.Errorf("%s: got %q", name, got)
		}
	}
	journal, err := json.Marshal(map[string]string{"_HOSTNAME": "n1", "MESSAGE": jsonLine})
	if err != nil {
		t.Fatal(err)
	}
	if got := Parse(scanned(t, string(journal))[0]); got.Source != "n1" || got.Level != Warn {
		t.Errorf("journald's JSON: got %+v", got)
	}
	if got := scanned(t, strings.Repeat("x", 3*maxLine)+"\nnext\n"); len(got) != 2 || len(got[0]) != maxLine || got[1] != "next" {
		t.Errorf("a long line gave %d lines", len(got))
	}
	broken := errors.New("broken")
	if err := Scan(iotest.ErrReader(broken), nil); !errors.Is(err, broken) {
		t.Errorf("got error %v, want %v", err, broken)
	}
}

func FuzzParse(f *testing.F) {
	for prefix := range prefixes {
		for _, line := range []string{jsonLine, consoleLine, capnsLine} {
			f.Add(prefix + line)
		}
	}
	f.Add(`{"log":"{\"level\":\"warn\",\"msg\":\"a\\`)
	f.Fuzz(func(t *testing.T, log string) {
		for _, raw := range scanned(t, log) {
			line := Parse(raw)
			line.List("urls")
			if brief := line.Brief(); !strings.HasPrefix(brief, line.Msg) {
				t.Errorf("%q does not begin with the message %q", brief, line.Msg)
			}
		}
		// Whatever a message holds, it comes back as encoding/json reads it.
		quoted, err := json.Marshal("m" + log)
		var want string
		if err != nil || json.Unmarshal(quoted, &want) != nil {
			t.Fatal(err)
		}
		if got := Parse(`{"level":"info","msg":` + string(quoted) + `,"k":1}`); got.Msg != want || got.Get("k") != "1" {
			t.Errorf("got %+v, want the message %q", got, want)
		}
	})
}

func TestCaller(t *testing.T) {
	for line, want := range map[string]string{jsonLine: "rafthttp/probing_status.go:68", capnsLine: ""} {
		if got, ok := Caller(line); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v", line, got, ok)
		}
	}
}

func TestSettings(t *testing.T) {
	got := Parse(`{"level":"info","msg":"starting an etcd server","name":"a","cors":["x","y"],"pre-vote":true}`).Settings()
	if want := []string{"--name=a", "--cors=x,y", "--pre-vote=true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Parse(jsonLine).Settings(); got != nil {
		t.Errorf("got %q from another message", got)
	}
}
