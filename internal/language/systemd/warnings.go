package systemd

import (
	"fmt"
	"slices"
	"strings"
)

// A Warning is a line of a unit that does not do what it says.
type Warning struct {
	Position
	Kind WarningKind
	Key  string // the setting's, if it is ignored as a whole
	Text string
}

// String returns "FILE:LINE: TEXT".
func (w Warning) String() string { return w.errorf("%s", w.Text).Error() }

// A WarningKind says whose doing a warning is.
type WarningKind int

// The kinds of warning.
const (
	Skipped     WarningKind = iota // systemd ignores the line too
	Unsimulated                    // it may act on a real host, and does not here
	Doomed                         // it acts, and is likely to keep etcd from running; Text quotes no value
)

func (l *loader) warn(kind WarningKind, at Position, format string, args ...any) {
	l.Warnings = append(l.Warnings, Warning{Position: at, Kind: kind, Text: fmt.Sprintf(format, args...)})
}

// ignore warns of a setting that nothing here acts on, unless it is known to be harmless.
func (l *loader) ignore(s setting) {
	switch {
	case isHarmless(s):
	case s.section == "[Service]" && s.key == "StartLimitIntervalSec":
		l.warn(Skipped, s.Position, "systemd ignores StartLimitIntervalSec= under [Service]; put it under [Unit]")
	case s.section != "[Service]" && s.section != "[Unit]":
		l.warn(Skipped, s.Position, "systemd ignores %s= outside [Unit] and [Service]", s.key)
	default:
		text := s.key + "= is ignored here"
		switch s.key {
		case "WatchdogSec":
			text += "; etcd sends no keep-alive, so systemd would abort it each time that this runs out"
		case "MemoryMax", "MemoryLimit":
			text += `; a limit on memory would not replay, so use "limit memory" with --engine real`
		}
		l.Warnings = append(l.Warnings, Warning{s.Position, Unsimulated, s.key, text})
	}
}

// isHarmless reports whether a setting cannot change what etcd does in a scenario.
func isHarmless(s setting) bool {
	among := func(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
	switch {
	case strings.HasPrefix(s.key, "X-") || strings.HasPrefix(s.section, "[X-"):
		return true
	case s.section == "[Install]":
		return among(s.key, "WantedBy RequiredBy UpheldBy Alias Also DefaultInstance")
	case s.section == "[Unit]":
		return among(s.key, "Description Documentation After Before Wants DefaultDependencies SourcePath")
	case s.section != "[Service]":
		return false
	case s.key == "KillMode":
		return s.value != "none"
	case s.key == "KillSignal":
		return among(s.value, "SIGTERM TERM 15")
	case s.key == "WatchdogSec":
		return s.value == "0"
	}
	return among(s.key, "SyslogIdentifier SyslogFacility SyslogLevel SyslogLevelPrefix ExecReload PermissionsStartOnly")
}
