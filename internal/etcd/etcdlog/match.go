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
	return slices.ContainsFunc(matchable(line), pattern.MatchString)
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

// matchable returns the parts of a line that a pattern is tried on, one at a time.
func matchable(line string) []string {
	if strings.HasPrefix(line, "{") {
		return jsonScalars(line)
	}
	var parts []string
	for column := range strings.SplitSeq(line, "\t") {
		parts = append(parts, column)
		if strings.HasPrefix(column, "{") {
			parts = append(parts, jsonScalars(column)...)
		}
	}
	if _, rest, ok := strings.Cut(line, capnslogBar); ok {
		_, message, _ := strings.Cut(rest, ": ")
		parts = append(parts, rest, message)
	}
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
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
	if line, at := parseJSON(last); at >= 0 && line.Msg != "" && json.Valid([]byte(last)) {
		last = strings.TrimSuffix(line.Msg+": "+line.Get("error"), ": ")
	}
	if len(last) > width {
		// A chain of errors ends with its cause.
		last = strings.ToValidUTF8(last[:width-tail]+"..."+last[len(last)-tail:], "")
	}
	return last
}

// complains reports whether a line may be the reason that etcd gives for ending.
func complains(line string) bool {
	return slices.ContainsFunc([]string{
		`"level":"fatal"`, `"level":"panic"`, "\tfatal\t", "\tFATAL\t", " C" + capnslogBar,
		"failed to verify flags", "permanently removed", "flag provided but not defined", "invalid value ",
	}, func(sign string) bool { return strings.Contains(line, sign) })
}
