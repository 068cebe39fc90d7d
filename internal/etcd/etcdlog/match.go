// Package etcdlog finds patterns in the lines that etcd logs, in each of its
// formats: zap's JSON, zap's console form, and the plain text of old releases.
package etcdlog

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// Matches reports whether pattern matches the raw line or any of its decoded fields.
func Matches(pattern *regexp.Regexp, line string) bool {
	if pattern.MatchString(line) {
		return true
	}
	// Without an escape every field is part of the raw line, where only an
	// anchor could have missed it. This spares decoding nearly every line.
	if !strings.Contains(line, `\`) && !anchored(pattern.String()) {
		return false
	}
	return slices.ContainsFunc(fields(line), pattern.MatchString)
}

// MatchesText reports whether pattern matches text as a whole, or one of its lines under [Matches].
func MatchesText(pattern *regexp.Regexp, text string) bool {
	if pattern.MatchString(text) {
		return true
	}
	for line := range strings.Lines(text) {
		if Matches(pattern, strings.TrimSuffix(line, "\n")) {
			return true
		}
	}
	return false
}

func anchored(pattern string) bool {
	return strings.ContainsAny(pattern, "^$") || strings.Contains(pattern, `\A`) || strings.Contains(pattern, `\z`)
}

func fields(line string) []string {
	if strings.HasPrefix(line, "{") {
		return jsonValues(line)
	}
	var found []string
	for column := range strings.SplitSeq(line, "\t") {
		if found = append(found, column); strings.HasPrefix(column, "{") {
			found = append(found, jsonValues(column)...)
		}
	}
	// "2017-01-01 00:00:00.000000 C | etcdmain: message"
	if _, rest, ok := strings.Cut(line, " | "); ok {
		_, message, _ := strings.Cut(rest, ": ")
		found = append(found, rest, message)
	}
	return slices.DeleteFunc(found, func(field string) bool { return field == "" })
}

// jsonValues returns the strings and numbers of a JSON text, up to its first error.
func jsonValues(text string) []string {
	var values []string
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return values
		}
		if strings.HasPrefix(strings.TrimLeft(text[decoder.InputOffset():], " "), ":") {
			continue // a key
		}
		switch value := token.(type) {
		case string:
			values = append(values, value)
		case json.Number:
			values = append(values, value.String())
		}
	}
}

// LastWords returns, in short, the line near the end of a program's output that
// best explains why it ended: the last that is a complaint, or else the last.
func LastWords(lines []string) string {
	const window, width, tail = 200, 400, 100
	last := ""
	for _, line := range slices.Backward(lines[max(0, len(lines)-window):]) {
		if complains(line) {
			last = line
			break
		}
		if last == "" {
			last = strings.TrimSpace(line)
		}
	}
	var entry struct{ Msg, Error string }
	if json.Unmarshal([]byte(last), &entry) == nil && entry.Msg != "" {
		last = strings.TrimSuffix(entry.Msg+": "+entry.Error, ": ")
	}
	if len(last) > width {
		// A chain of errors ends with its cause.
		last = strings.ToValidUTF8(last[:width-tail]+"..."+last[len(last)-tail:], "")
	}
	return last
}

func complains(line string) bool {
	return slices.ContainsFunc([]string{
		`"level":"fatal"`, `"level":"panic"`, "\tfatal\t", "\tFATAL\t", " C | ",
		"failed to verify flags", "permanently removed", "flag provided but not defined", "invalid value ",
	}, func(sign string) bool { return strings.Contains(line, sign) })
}
