package script

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/harness/world"
)

// A value is one option or argument. Each method converts it to a type, and
// returns zero if it is absent, or wrong, which is then a problem of the line.
type value struct {
	word
	p       *parser
	label   string // as in the synopsis
	present bool
}

func (v value) wrong(want string) {
	if v.present {
		v.p.problemf("%s is %s; want %s", v.label, show(v.text), want)
	}
}

func (v value) string() string {
	if !v.present {
		return ""
	}
	return v.text
}

// part is a piece of the value, with a name of its own.
func (v value) part(label, text string) value {
	v.label, v.text = label, text
	return v
}

// list splits at commas, and ignores one that a space follows.
func (v value) list() []string {
	return strings.FieldsFunc(v.string(), func(r rune) bool { return r == ',' || isBlank(r) })
}

func (v value) oneOf(choices ...string) string {
	choice := strings.ToLower(v.text)
	if !slices.Contains(choices, choice) {
		v.wrong(either(choices))
		return ""
	}
	return choice
}

// offset is a duration of either sign.
func (v value) offset() time.Duration {
	d, err := time.ParseDuration(strings.ToLower(v.text))
	if err != nil {
		v.wrong("a duration with a unit (ms, s, m or h), such as 500ms or 1m30s")
	}
	return d
}

// delay is a duration that may be zero.
func (v value) delay() time.Duration {
	d := v.offset()
	if d < 0 {
		v.wrong("a duration that is not negative")
	}
	return d
}

// duration is above zero.
func (v value) duration() time.Duration {
	d := v.offset()
	if d <= 0 && !v.p.failed() {
		v.wrong("a duration above zero")
	}
	return d
}

func (v value) number(least, most int) int {
	n, err := strconv.Atoi(v.text)
	if err != nil || n < least || n > most {
		v.wrong(fmt.Sprintf("a whole number from %d to %d", least, most))
		return 0
	}
	return n
}

// share is a part of a whole, written as 0.3 or 30%.
func (v value) share() float64 {
	digits, percent := strings.CutSuffix(v.text, "%")
	share, err := strconv.ParseFloat(digits, 64)
	if percent {
		share /= 100
	}
	if err == nil && share > 0 && share <= 1 {
		return share
	}
	v.wrong("a share above 0 and up to 1, such as 0.3 or 30%")
	return 0
}

func (v value) addr() netip.Addr {
	addr, err := netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(v.text, "["), "]"))
	if err != nil || addr.Zone() != "" {
		v.wrong("an IP address, such as 10.0.0.11 or fd00::11")
	}
	return addr
}

// assignment is KEY=VALUE.
func (v value) assignment() (key, val string) {
	return v.pair("=", "a name, = and a value, without spaces around the =")
}

// pair is a name, a separator and the rest, which may be empty.
func (v value) pair(separator, want string) (name, rest string) {
	name, rest, ok := strings.Cut(v.text, separator)
	if !ok || name == "" {
		v.wrong(want)
	}
	return name, rest
}

// textPattern is a regular expression for many lines, in which ^ and $ match at each.
func (v value) textPattern() *regexp.Regexp {
	if !v.p.vetting && v.text != "" {
		v.text = multiline + v.text
	}
	return v.pattern()
}

const multiline = "(?m)"

// patternText returns a textPattern as the script has it.
func patternText(re *regexp.Regexp) string { return strings.TrimPrefix(re.String(), multiline) }

// pattern is a regular expression for one line.
func (v value) pattern() *regexp.Regexp {
	if !v.present {
		return nil
	}
	if v.text == "" || len(strings.TrimPrefix(v.text, multiline)) > maxPatternBytes {
		v.wrong(fmt.Sprintf("a regular expression of 1 to %d bytes", maxPatternBytes))
		return nil
	}
	// Compiling can cost thousands of times more than parsing, and vet runs no action.
	var re *regexp.Regexp
	_, err := syntax.Parse(v.text, syntax.Perl)
	if err == nil && !v.p.vetting {
		re, err = regexp.Compile(v.text)
	}
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		v.p.problemf("%s is not a regular expression: %s in %s; put a backslash before any of ( ) [ ] * + ? that is meant as text",
			v.label, bad.Code, show(bad.Expr))
	}
	return re
}

// notHost catches "logged n1 n2", where a list of hosts lacks its comma.
func (v value) notHost() value {
	hosts := v.list()
	if v.p.vetting && !v.quoted && len(hosts) > 0 && hosts[0] != pickedHost && v.p.isHost(hosts[0]) {
		v.p.problemf("%s is a host, but %s belongs there; join hosts with commas, or quote the word if it is meant", show(v.text), v.label)
	}
	return v
}

func (v value) hosts() []string {
	hosts := v.list()
	if len(hosts) == 0 {
		v.wrong("a host's name")
	}
	for _, host := range hosts {
		if v.p.isHost(host) || v.p.hopeless() {
			continue
		}
		hint := fmt.Sprintf("declare it on an earlier line with %q or %q", "host", "cluster")
		v.p.problemf("unknown host %s; %s", show(host), suggest(host, v.p.hostNames(), hint))
		break
	}
	v.p.oneFollower(hosts)
	return hosts
}

func (p *parser) oneFollower(hosts []string) {
	if first := slices.Index(hosts, world.AnyFollower); first >= 0 && slices.Contains(hosts[first+1:], world.AnyFollower) {
		p.problemf("%s is the same host each time on one line; for a second follower, use a second line", world.AnyFollower)
	}
}

func (v value) host() string {
	hosts := v.hosts()
	if len(hosts) != 1 {
		v.wrong("one host")
		return ""
	}
	return hosts[0]
}

// path is a clean path below the work directory, at which nothing need exist.
func (v value) path() string {
	if !v.present {
		return ""
	}
	if v.p.vetting && !v.quoted && strings.Contains(v.text, "*") {
		v.p.problemf("a * in a path is not expanded; name the file or its directory, or quote %s if that is its name", show(v.text))
	}
	v.p.result.paths = append(v.p.result.paths, v.text)
	name, err := localPath(v.text)
	v.p.check(err)
	return name
}

// hostPath is a full path as a host's programs see it.
func (v value) hostPath() string {
	if !strings.HasPrefix(v.text, "/") {
		v.wrong("a full path on the host, starting with /")
	}
	return v.string()
}

// target is a path that the command writes.
func (v value) target() string {
	name := v.path()
	v.p.made[name] = true
	v.p.expect(name)
	return name
}

// file is a path at which something can exist by this line.
func (v value) file() string {
	name := v.path()
	if name != "" && v.p.vetting && !v.p.hopeless() && !v.p.mayExist(name) {
		hint := fmt.Sprintf("add it below the script, under a line %s", show("-- "+name+" --"))
		v.p.problemf("no file %s; %s", show(name), suggest(name, v.p.fileNames(), hint))
	}
	return name
}

// source is a file, or the word stdout or stderr.
func (v value) source() string {
	if v.text == "stdout" || v.text == "stderr" {
		return v.text
	}
	return v.file()
}
