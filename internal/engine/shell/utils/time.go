package utils

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"
)

// forever is longer than any run, and overflows no timer.
const forever = 100 * 365 * 24 * time.Hour

func duration(c *call, text string) time.Duration {
	number := strings.TrimRight(text, "smhd")
	unit, ok := map[string]time.Duration{"": time.Second, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}[text[len(number):]]
	n, err := strconv.ParseFloat(number, 64)
	if !ok || err != nil || !(n >= 0) {
		c.Fail(1, "invalid time interval '%s'", text)
	}
	return time.Duration(min(n*float64(unit), float64(forever)))
}

func sleep(c *call) {
	for _, text := range c.Options("").Need(1) {
		time.Sleep(duration(c, text))
	}
}

func date(c *call) {
	o := c.Options("u|utc d|date= I|iso-8601? R|rfc-email rfc-3339=")
	t := parseDate(c, o.Get("d", "now")).UTC()
	format := "%a %b %e %H:%M:%S UTC %Y"
	for _, option := range o.Given {
		if option.Name == "u" || option.Name == "d" {
			continue
		}
		if format = map[string]string{
			"I": "%F", "Idate": "%F", "Is": "%FT%T+00:00", "Iseconds": "%FT%T+00:00", "R": "%a, %d %b %Y %T +0000",
			"rfc-3339date": "%F", "rfc-3339seconds": "%F %T+00:00", "rfc-3339ns": "%F %T.%N+00:00",
		}[option.Name+option.Value]; format == "" {
			c.Lacks("the precision %q", option.Value)
		}
	}
	for _, arg := range o.AtMost(1) {
		var ok bool
		if format, ok = strings.CutPrefix(arg, "+"); !ok {
			c.Lacks("a way to set the clock; use the scenario's \"clock\"")
		}
	}
	format = regexp.MustCompile(`%%|%\d?N`).ReplaceAllStringFunc(format, func(directive string) string {
		digits := fmt.Sprintf("%09d", t.Nanosecond())
		if n, err := strconv.Atoi(directive[1:2]); err == nil {
			return digits[:n]
		}
		return map[string]string{"%%": "%%", "%N": digits}[directive]
	})
	c.Println(timefmt.Format(t, format))
}

func parseDate(c *call, text string) time.Time {
	text = strings.TrimSpace(text)
	if seconds, err := strconv.ParseInt(strings.TrimPrefix(text, "@"), 10, 64); err == nil && text[0] == '@' {
		return time.Unix(seconds, 0)
	}
	if parts := regexp.MustCompile(`^(?:now)? *(?:([-+]?) *(\d+) *(sec|second|min|minute|hour|day|week)s?( ago)?)?$`).FindStringSubmatch(text); parts != nil {
		n, _ := strconv.Atoi(parts[1] + parts[2])
		if parts[4] != "" {
			n = -n
		}
		unit := map[string]int{"sec": 1, "min": 60, "hou": 3600, "day": 86400, "wee": 7 * 86400}[(parts[3] + "   ")[:3]]
		return time.Now().Add(time.Duration(n*unit) * time.Second)
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly, time.UnixDate, "Jan _2 15:04:05 2006 MST"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	c.Lacks("a way to read the date %q", text)
	return time.Time{}
}
