package etcdconf

import (
	"slices"
	"strings"
)

// LogsToConsole reports whether the log goes to standard output or standard error.
func (c Config) LogsToConsole() bool {
	return slices.ContainsFunc(strings.Split(c.Get("log-outputs"), ","), func(output string) bool {
		return slices.Contains([]string{"", "default", "stderr", "stdout", "/dev/stderr", "/dev/stdout"}, output)
	})
}

// LogFile returns a file that holds the log, unless the console does. It is "" if there is none.
func (c Config) LogFile() string {
	if c.LogsToConsole() {
		return ""
	}
	for output := range strings.SplitSeq(c.Get("log-outputs"), ",") {
		if file := strings.TrimPrefix(output, "file://"); file != "systemd/journal" && !strings.HasPrefix(file, "/dev/") {
			return file
		}
	}
	return ""
}

// QuietedBy returns the flag that keeps lines of the usual levels out of the log, or "".
func (c Config) QuietedBy() string {
	if level := c.Get("log-level"); !slices.Contains([]string{"", "info", "debug"}, strings.ToLower(level)) {
		return "--log-level=" + level
	}
	for setting := range strings.SplitSeq(c.Get("log-package-levels"), ",") {
		_, level, _ := strings.Cut(strings.ToUpper(setting), "=")
		if level != "" && !strings.ContainsAny(level[:1], "IDT") { // info, debug or trace
			return "--log-package-levels=" + setting
		}
	}
	return ""
}

// LogsAllToConsole reports whether the process prints every line of the usual levels.
func (c Config) LogsAllToConsole() bool { return c.LogsToConsole() && c.QuietedBy() == "" }
