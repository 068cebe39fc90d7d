package script

import (
	"fmt"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
)

func dateCommand() command {
	return command{
		name: "date", args: "DATE", keepsOutput: true, place: alone, needs: feature{"date", engine.ClockSteps},
		summary: "Sets the date on which the clock starts, in place of 2026-01-01.",
		detail: "DATE is `2027-03-14` for midnight, `2027-03-14T15:09:26` or `2027-03-14 15:09`, in UTC unless it ends in an offset such as `+01:00`. " +
			"It comes before the first host. All hosts and the certificates of `cert` follow it.",
		parse: func(p *parser) action {
			v := p.next("DATE")
			if clock := p.optional("DATE"); clock.present {
				v.text += " " + clock.text
			}
			date, ok := parseDate(v.text)
			if !ok {
				v.wrong(fmt.Sprintf("a fixed date from %d to %d, such as 2027-03-14 or 2027-03-14T15:09:26Z", world.FirstYear, world.LastYear))
			}
			if len(p.hosts) > 0 {
				p.problemf("the hosts' clocks already run; move this line above the first host, or step them with %q", "clock HOSTS OFFSET")
			}
			p.dates++
			return func(s *step) error { return s.world.SetDate(date) }
		},
	}
}

func parseDate(text string) (time.Time, bool) {
	text = strings.Replace(strings.ToUpper(text), " ", "T", 1)
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T15:04Z07:00"} {
		if date, err := time.Parse(layout, text); err == nil {
			return date, date.Year() >= world.FirstYear && date.Year() <= world.LastYear
		}
	}
	return time.Time{}, false
}
