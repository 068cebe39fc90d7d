package systemd

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A Position is a line of a file on a host.
type Position struct {
	File string // absolute on the host
	Line int    // 0 for the whole file
}

// An Error is a mistake in a unit or in a file that it names.
type Error struct {
	Position
	Err error
}

// Error returns "FILE:LINE: REASON".
func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

// Unwrap returns the reason.
func (e *Error) Unwrap() error { return e.Err }

func (p Position) errorf(format string, args ...any) *Error {
	return &Error{p, fmt.Errorf(format, args...)}
}

// A setting is one assignment of a unit.
type setting struct {
	Position
	section    string // with its brackets
	key, value string
}

// parseUnit returns every assignment. go-systemd's parser
// cannot serve: it has no line numbers, and ends a value at a comment inside it.
func parseUnit(file, text string) ([]setting, error) {
	var settings []setting
	section, lines := "", strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		at, line := Position{file, i + 1}, strings.TrimLeft(lines[i], " \t")
		if line == "" || isComment(line) {
			continue
		}
		parts := []string{line}
		for continues(parts[len(parts)-1]) {
			parts[len(parts)-1] = strings.TrimSuffix(parts[len(parts)-1], `\`)
			for i++; i < len(lines) && isComment(strings.TrimSpace(lines[i])); {
				i++
			}
			if i < len(lines) {
				parts = append(parts, lines[i])
			}
		}
		line = strings.TrimSpace(strings.Join(parts, " "))
		if strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") {
			if section = line; section != "[Service]" && strings.EqualFold(section, "[Service]") {
				return nil, at.errorf("systemd would ignore %s; write [Service]", section)
			}
			continue
		}
		key, value, assigns := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		switch known := knownKey(key); {
		case key == "ExecStart" && continues(line):
			return nil, Position{file, i + 1}.errorf(blankAfterBackslash)
		case section == "[Service]" && strings.HasPrefix(key, "-"):
			return nil, at.errorf("this flag belongs to no command; end the line before it with a backslash")
		case known == "" && !assigns: // an empty key stands for a line that assigns nothing
			settings = append(settings, setting{Position: at, section: section})
		case known == "":
			settings = append(settings, setting{at, section, key, strings.TrimSpace(value)})
		case known != key:
			return nil, at.errorf("systemd would ignore %s=; write %s=", key, known)
		case section != "[Service]":
			return nil, at.errorf("systemd would ignore %s= here; put it under [Service]", key)
		default:
			settings = append(settings, setting{at, section, key, strings.TrimSpace(value)})
		}
	}
	return settings, nil
}

const blankAfterBackslash = "a blank follows the backslash, so systemd ends the line here and loses the rest; remove the blank"

func isComment(line string) bool { return strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") }

// continues reports whether a line ends in a backslash that is not itself escaped.
func continues(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }

// knownKey returns the right spelling of a key that is too important to lose to a slip, or "".
func knownKey(key string) string {
	for _, known := range []string{"Environment", "EnvironmentFile", "UnsetEnvironment", "ExecStart", "Restart", "RestartSec", "WorkingDirectory"} {
		if strings.EqualFold(key, known) {
			return known
		}
	}
	return ""
}

// splitWords applies the quoting and C escapes of systemd.syntax(7). With an open
// quote it returns the words too.
func splitWords(text string) (words []string, err error) {
	var word strings.Builder
	var quote byte
	inWord := false
	for text != "" {
		c := text[0]
		text = text[1:]
		switch {
		case c == '\\':
			var decoded string
			decoded, text = unescape(text)
			word.WriteString(decoded)
		case c == quote && quote != 0:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && (c == ' ' || c == '\t' || c == '\n'):
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
			continue
		default:
			word.WriteByte(c)
		}
		inWord = true
	}
	if inWord {
		words = append(words, word.String())
	}
	if quote != 0 {
		err = fmt.Errorf("the quote %c is never closed", quote)
	}
	return words, err
}

// unescape decodes what follows a backslash. An unknown escape stays as it is.
func unescape(text string) (decoded, rest string) {
	switch {
	case text == "":
		return `\`, ""
	case text[0] == 's':
		return " ", text[1:]
	case strings.IndexByte(`"';`, text[0]) >= 0:
		return text[:1], text[1:]
	}
	escape := `\` + text[:min(len(text), 9)]
	r, multibyte, tail, err := strconv.UnquoteChar(escape, 0)
	if err != nil {
		return `\` + text[:1], text[1:]
	}
	if rest = text[len(escape)-len(tail)-1:]; multibyte {
		return string(r), rest
	}
	return string([]byte{byte(r)}), rest
}

// expandVariables applies the rules of command lines: $VAR as a word of its own is
// split, ${VAR} is replaced anywhere, $$ is a dollar, and all else stays.
func expandVariables(words []string, lookup func(string) string) ([]string, error) {
	var out []string
	size := 0
	value := func(name string) string {
		v := lookup(name)
		if size += len(v); size > maxFileSize {
			return ""
		}
		return v
	}
	for _, word := range words {
		if name, ok := strings.CutPrefix(word, "$"); ok && !strings.HasPrefix(name, "{") && !strings.HasPrefix(name, "$") {
			split, _ := splitWords(value(name)) // systemd forgives an open quote here
			out = append(out, split...)
			continue
		}
		var b strings.Builder
		for word != "" {
			n := 1
			if strings.HasPrefix(word, "$$") {
				word = word[1:]
			} else if inside, ok := strings.CutPrefix(word, "${"); ok {
				name, after, closed := strings.Cut(inside, "}")
				if closed && !strings.Contains(name, ":") {
					b.WriteString(value(name))
					word = after
					continue
				}
				n += len(name)
			}
			b.WriteString(word[:n])
			word = word[n:]
		}
		out = append(out, b.String())
	}
	if size > maxFileSize {
		return nil, fmt.Errorf("variables expand to more than %d MiB", maxFileSize>>20)
	}
	return out, nil
}

// parseSpan reads a time span of systemd.time(7), such as "10", "1min 30s" or "0.5s".
func parseSpan(text string) (time.Duration, error) {
	const digits, day, year = "0123456789.", 24 * time.Hour, 8766 * time.Hour
	if text == "infinity" {
		return Forever, nil
	}
	units := map[string]time.Duration{
		"us": time.Microsecond, "usec": time.Microsecond, "ms": time.Millisecond, "msec": time.Millisecond,
		"": time.Second, "s": time.Second, "sec": time.Second, "second": time.Second, "seconds": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute, "minutes": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour, "hours": time.Hour,
		"d": day, "day": day, "days": day, "w": 7 * day, "week": 7 * day, "weeks": 7 * day,
		"M": year / 12, "month": year / 12, "months": year / 12, "y": year, "year": year, "years": year,
	}
	total := 0.0
	for first := true; first || text != ""; first = false {
		rest := strings.TrimLeft(text, digits)
		n, err := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
		end := strings.IndexAny(rest+"0", digits)
		unit, ok := units[strings.TrimSpace(rest[:end])]
		if err != nil || !ok {
			return 0, errors.New("it is a time such as 10, 500ms, 1min 30s or infinity")
		}
		total, text = total+n*float64(unit), rest[end:]
	}
	return time.Duration(math.Round(min(total, float64(Forever)))), nil
}
