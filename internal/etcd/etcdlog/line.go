package etcdlog

import (
	"strings"
)

// Level is the severity of a line.
type Level uint8

// The levels. A line that names none is Plain.
const (
	Plain Level = iota
	Debug
	Info
	Warn
	Error
	Fatal // the process ends: a fatal error or a panic
)

func (l Level) String() string {
	return [...]string{"plain", "debug", "info", "warn", "error", "fatal"}[l]
}

// A Field is one key of a structured line. A value that is not a JSON string
// keeps its JSON text.
type Field struct{ Key, Value string }

// A Line is one decoded line.
type Line struct {
	Source string // the host, pod or container that the prefix names, if any
	Tag    string // the program that syslog names, if the line is in none of etcd's forms
	Time   string // as written
	Level  Level
	Msg    string
	Fields []Field
}

// Get returns the value of a field, or "".
func (l Line) Get(key string) string {
	for _, f := range l.Fields {
		if f.Key == key {
			return f.Value
		}
	}
	return ""
}

// List returns the items of a field that holds an array of strings.
func (l Line) List(key string) []string {
	var items []string
	for rest := l.Get(key); ; {
		i := strings.IndexByte(rest, '"')
		if i < 0 {
			return items
		}
		var item string
		item, rest = jsonValue(rest[i:])
		items = append(items, item)
	}
}

// Parse decodes one line. It never fails: what it cannot read is the Msg of a
// Plain line.
func Parse(raw string) Line {
	raw = strings.TrimRight(raw, "\r\n")
	for _, form := range []func(string) (Line, int){parseJSON, parseConsole, parseCapnslog} {
		if line, at := form(raw); at >= 0 {
			if at > 0 {
				line.Source, _, _ = splitPrefix(raw[:at])
			}
			return line
		}
	}
	source, tag, msg := splitPrefix(raw)
	line := Line{Source: source, Tag: tag, Msg: msg}
	switch {
	case strings.HasPrefix(msg, "panic: "), strings.HasPrefix(msg, "fatal error: "):
		line.Level = Fatal
	case strings.HasPrefix(msg, "Error: "):
		line.Level = Error
	}
	return line
}

// Caller returns the place in etcd's source, such as "raft/raft.go:912", that wrote a
// line of JSON. It decodes nothing else, so it is cheap enough for every line of a run.
func Caller(raw string) (place string, ok bool) {
	const key = `"caller":`
	at := strings.Index(raw, key+`"`)
	if at < 0 {
		return "", false
	}
	place, _ = jsonValue(raw[at+len(key):])
	return place, true
}

func parseLevel(name string) Level {
	switch strings.ToLower(name) {
	case "debug", "d", "t":
		return Debug
	case "info", "i", "n":
		return Info
	case "warn", "warning", "w":
		return Warn
	case "error", "dpanic", "e":
		return Error
	case "fatal", "panic", "c":
		return Fatal
	}
	return Plain
}

// The parser of each form also returns the offset at which etcd's own text begins, or
// -1 if the line is not in that form.

func parseJSON(raw string) (Line, int) {
	at := strings.Index(raw, `{"level":`)
	if at < 0 {
		// Collectors that encode the line again sort its keys or add spaces.
		at = strings.Index(raw, `{"`)
		if at < 0 || !strings.Contains(raw[at:], `"level"`) || !strings.Contains(raw[at:], `"msg"`) {
			return Line{}, -1
		}
	}
	var line Line
	fields := jsonFields(raw[at:])
	line.Fields = fields[:0]
	for _, f := range fields {
		switch f.Key {
		case "level":
			line.Level = parseLevel(f.Value)
		case "ts":
			line.Time = f.Value
		case "msg":
			line.Msg = f.Value
		case "caller", "logger":
		default:
			line.Fields = append(line.Fields, f)
		}
	}
	if line.Msg == "" {
		return Line{}, -1
	}
	return line, at
}

// parseConsole reads "TIME level [logger] caller.go:12 message {fields}". Tabs
// separate the columns until a terminal or syslog rewrites them.
func parseConsole(raw string) (Line, int) {
	if !strings.Contains(raw, ".go:") {
		return Line{}, -1
	}
	raw = strings.ReplaceAll(raw, "#011", "\t")
	for rest := raw; rest != ""; {
		at := len(raw) - len(rest)
		var stamp string
		stamp, rest = word(rest)
		if !isDate(stamp) {
			continue
		}
		name, after := word(rest)
		level := parseLevel(name)
		if level == Plain || len(name) == 1 {
			continue
		}
		caller, after := word(after)
		if !strings.Contains(caller, ".go:") {
			caller, after = word(after) // the first word was the logger's name
			if !strings.Contains(caller, ".go:") {
				continue
			}
		}
		line := Line{Time: stamp, Level: level, Msg: after}
		if i := strings.Index(after, `{"`); i > 0 {
			line.Msg, line.Fields = strings.TrimSpace(after[:i]), jsonFields(after[i:])
		}
		return line, at
	}
	return Line{}, -1
}

// capnslogBar stands between the level and the rest of a line of capnslog.
const capnslogBar = " | "

// parseCapnslog reads "2017-01-02 03:04:05.678901 W | package: message", and
// raft's "raft2020/01/02 03:04:05 INFO: message" of etcd 3.4.
func parseCapnslog(raw string) (Line, int) {
	if at := strings.Index(raw, "raft20"); at >= 0 {
		day, rest := word(raw[at+len("raft"):])
		clock, rest := word(rest)
		name, msg := word(rest)
		if level := parseLevel(strings.TrimSuffix(name, ":")); level != Plain && strings.Count(day, "/") == 2 {
			return Line{Time: day + " " + clock, Level: level, Msg: msg}, at
		}
	}
	const stamp = len("2017-01-02 03:04:05.678901")
	for from := 0; ; {
		i := strings.Index(raw[from:], capnslogBar)
		if i < 0 {
			return Line{}, -1
		}
		i += from
		from = i + 1
		at := i - stamp - 2
		if at < 0 || !isDate(raw[at:]) || parseLevel(raw[i-1:i]) == Plain {
			continue
		}
		line := Line{Time: raw[at : at+stamp], Level: parseLevel(raw[i-1 : i]), Msg: raw[i+len(capnslogBar):]}
		if pkg, msg, ok := strings.Cut(line.Msg, ": "); ok && !strings.Contains(pkg, " ") {
			line.Msg = msg
		}
		return line, at
	}
}

// splitPrefix separates what a collector wrote from the text after it, and finds
// the name of the writer and syslog's tag there.
func splitPrefix(s string) (source, tag, text string) {
	if strings.HasPrefix(s, "[pod/") { // kubectl logs --prefix
		if name, rest, ok := strings.Cut(s[len("[pod/"):], "] "); ok {
			source, _, _ = strings.Cut(name, "/")
			s = rest
		}
	}
	first, rest := word(s)
	if rest == "|" || strings.HasPrefix(rest, "| ") { // docker compose
		source, s = first, strings.TrimPrefix(rest[1:], " ")
	}
	// journald and syslog: up to three words of time, the host, then "unit[pid]:".
	if i := strings.Index(s, "]: "); i > 0 && i < 160 {
		w := strings.Fields(s[:i])
		if len(w) >= 3 && len(w) <= 6 && strings.Contains(w[len(w)-1], "[") &&
			strings.Contains(strings.Join(w[:len(w)-2], ""), ":") {
			tag, _, _ = strings.Cut(w[len(w)-1], "[")
			return w[len(w)-2], tag, s[i+3:]
		}
	}
	// The same without a process ID, as the kernel's lines are.
	if i := strings.Index(s, ": "); i > 0 && i < 160 {
		if w := strings.Fields(s[:i]); len(w) >= 3 && isSyslogTime(w[:len(w)-2]) && w[len(w)-2] != "fatal" {
			return w[len(w)-2], w[len(w)-1], s[i+2:]
		}
	}
	first, rest = word(s)
	if isDate(first) && strings.Contains(first, "T") { // --timestamps, or a CRI file
		s = rest
		for _, stream := range []string{"stderr F ", "stdout F "} {
			s = strings.TrimPrefix(s, stream)
		}
	}
	return source, "", s
}

// isSyslogTime is true for "Feb 1 10:00:05", and for a time with an offset, which
// container runtimes do not write.
func isSyslogTime(words []string) bool {
	if len(words) == 1 {
		_, clock, _ := strings.Cut(words[0], "T")
		return isDate(words[0]) && strings.ContainsAny(clock, "+-")
	}
	return len(words) == 3 && len(words[0]) == len("Feb") && len(words[1]) <= 2 && strings.Count(words[2], ":") == 2
}

// word returns the first word of s, and what follows the blanks after it.
func word(s string) (first, rest string) {
	s = strings.TrimLeft(s, " \t")
	i := strings.IndexAny(s, " \t")
	if i < 0 {
		return s, ""
	}
	return s[:i], strings.TrimLeft(s[i:], " \t")
}

func isDate(s string) bool {
	return len(s) >= len("2026-01-02") && s[0] >= '1' && s[0] <= '9' && s[4] == '-' && s[7] == '-'
}
