package systemd

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Forever is the time span "infinity".
const Forever = 100 * 365 * 24 * time.Hour

// DefaultTimeout is how long systemd waits for a start or a stop.
const DefaultTimeout = 90 * time.Second

// Readiness is when systemd takes a start to be complete.
type Readiness int

// The kinds of readiness.
const (
	ReadyAtOnce   Readiness = iota
	ReadyOnNotice           // when etcd says so, which it does once it has joined its cluster
	NeverReady              // systemd waits for something that cannot happen
)

// Rules are what a unit says about watching its process, beyond Restart= and RestartSec=.
type Rules struct {
	StartLimit   StartLimit
	Readiness    Readiness
	StartTimeout time.Duration
	StopTimeout  time.Duration
	Exits        ExitRules
	Directories  []Directory
	OpenFiles    int // the hard limit of LimitNOFILE=; zero for systemd's default, or more
}

// A StartLimit allows Burst starts in each Interval. A zero in either turns it off.
type StartLimit struct {
	Interval time.Duration
	Burst    int
}

// IsOn reports whether any start can be refused.
func (l StartLimit) IsOn() bool { return l.Interval > 0 && l.Burst > 0 }

// ExitRules change what systemd makes of the end of a process.
type ExitRules struct {
	Success, PreventRestart, ForceRestart []Status

	IgnoreFailure   bool // ExecStart= begins with "-"
	RemainAfterExit bool // a clean exit leaves the unit active, so nothing restarts it
	InContainer     bool // systemd sees the runtime, which turns a signal into an exit code
}

// A Status is how a process ended: by Signal if that is set, or else with Code.
type Status struct {
	Code   int
	Signal Signal
}

// A Signal is the number that Linux gives a signal.
type Signal int

// The signals that can end a process in a scenario.
const (
	SIGABRT Signal = 6
	SIGKILL Signal = 9
	SIGTERM Signal = 15
)

// signalNames lists the signals from 1 on.
func signalNames() []string {
	return strings.Fields(`HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT
		CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS`)
}

// String returns the status as a unit spells it.
func (s Status) String() string {
	if s.Signal != 0 {
		return "SIG" + signalNames()[s.Signal-1]
	}
	return strconv.Itoa(s.Code)
}

// parseStatus reads an exit code, its name, or the name of a signal.
func parseStatus(word string) (Status, bool) {
	const firstSysexit = 64
	lsb := strings.Fields("SUCCESS FAILURE INVALIDARGUMENT NOTIMPLEMENTED NOPERMISSION NOTINSTALLED NOTCONFIGURED NOTRUNNING")
	sysexits := strings.Fields(`USAGE DATAERR NOINPUT NOUSER NOHOST UNAVAILABLE SOFTWARE OSERR OSFILE CANTCREAT
		IOERR TEMPFAIL PROTOCOL NOPERM CONFIG`)
	if code, err := strconv.ParseUint(word, 10, 8); err == nil {
		return Status{Code: int(code)}, true
	}
	if i := slices.Index(lsb, word); i >= 0 {
		return Status{Code: i}, true
	}
	if i := slices.Index(sysexits, word); i >= 0 {
		return Status{Code: firstSysexit + i}, true
	}
	i := slices.Index(signalNames(), strings.TrimPrefix(word, "SIG"))
	return Status{Signal: Signal(i + 1)}, i >= 0
}

func defaultRules() Rules {
	return Rules{StartLimit: StartLimit{10 * time.Second, 5}, StartTimeout: DefaultTimeout, StopTimeout: DefaultTimeout}
}

var errNoRule = errors.New("no such rule")

// applyRule acts on a setting that belongs to [Rules]. On an error the earlier value stays, as in systemd.
func (l *loader) applyRule(s setting) error {
	r := &l.Rules
	switch s.section + s.key {
	case "[Unit]StartLimitIntervalSec", "[Unit]StartLimitInterval", "[Service]StartLimitInterval":
		return assign(&r.StartLimit.Interval, parseSpan, s.value)
	case "[Unit]StartLimitBurst", "[Service]StartLimitBurst":
		return assign(&r.StartLimit.Burst, parseCount, s.value)
	case "[Service]Type":
		l.typeAt = s.Position
		return assign(&l.serviceType, oneOf("simple", "exec", "idle", "notify", "notify-reload", "forking", "oneshot", "dbus"), s.value)
	case "[Service]NotifyAccess":
		return assign(&l.notifyAccess, oneOf("none", "main", "exec", "all"), s.value)
	case "[Service]TimeoutSec", "[Service]TimeoutStartSec", "[Service]TimeoutStopSec":
		return l.timeout(s)
	case "[Service]SuccessExitStatus":
		return addStatuses(&r.Exits.Success, s)
	case "[Service]RestartPreventExitStatus":
		return addStatuses(&r.Exits.PreventRestart, s)
	case "[Service]RestartForceExitStatus":
		return addStatuses(&r.Exits.ForceRestart, s)
	case "[Service]LimitNOFILE":
		return assign(&r.OpenFiles, parseFileLimit, s.value)
	case "[Service]RemainAfterExit":
		return assign(&r.Exits.RemainAfterExit, parseBool, s.value)
	}
	return l.applyDirectory(s)
}

func assign[T any](to *T, parse func(string) (T, error), text string) error {
	value, err := parse(text)
	if err == nil {
		*to = value
	}
	return err
}

func oneOf(choices ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		if !slices.Contains(choices, text) {
			return "", fmt.Errorf("it is one of %s", strings.Join(choices, ", "))
		}
		return text, nil
	}
}

func parseCount(text string) (int, error) {
	n, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return 0, errors.New("it is a whole number")
	}
	return int(n), nil
}

// parseFileLimit reads one limit or SOFT:HARD. Only the hard one counts, as Go raises the other to it.
func parseFileLimit(text string) (int, error) {
	const systemdDefault = 524288
	soft, hard, both := strings.Cut(text, ":")
	if !both {
		hard = soft
	}
	var limits [2]uint64
	for i, word := range []string{soft, hard} {
		n, err := strconv.ParseUint(word, 10, 64)
		if word == "infinity" {
			n, err = math.MaxUint64, nil
		}
		if limits[i] = n; err != nil {
			return 0, errors.New("it is a whole number, infinity, or two of those with a colon")
		}
	}
	switch {
	case limits[0] > limits[1]:
		return 0, errors.New("its soft limit is at most its hard one")
	case limits[1] >= systemdDefault:
		return 0, nil
	}
	return max(int(limits[1]), 1), nil
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "1", "yes", "y", "true", "t", "on":
		return true, nil
	case "0", "no", "n", "false", "f", "off":
		return false, nil
	}
	return false, errors.New("it is yes or no")
}

func (l *loader) timeout(s setting) error {
	span, err := parseSpan(s.value)
	if err != nil {
		return err
	}
	if span == 0 {
		span = Forever
	}
	if s.key != "TimeoutStopSec" {
		l.Rules.StartTimeout, l.hasStartTimeout = span, true
	}
	if s.key != "TimeoutStartSec" {
		l.Rules.StopTimeout = span
	}
	return nil
}

func addStatuses(list *[]Status, s setting) (err error) {
	*list = extend(*list, s)
	for i, word := range strings.Fields(s.value) {
		status, ok := parseStatus(word)
		if !ok {
			err = fmt.Errorf("word %d is neither an exit code nor a signal, and only the others count", i+1)
		} else if !slices.Contains(*list, status) {
			*list = append(*list, status)
		}
	}
	return err
}
