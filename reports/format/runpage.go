package format

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/reports"
)

// runPage is what the template of a run's page is filled from.
type runPage struct {
	*reports.Result
	Listing  string // its row of the index, encoded
	Versions string
	Judged   bool // it has causes, or lacks them although the cluster is to blame
	Ran      bool
	Reason   []reasonLine
	Lines    []scriptLine
	Data     runData
}

// A reasonLine is a line of the run's message. One that opens with a moment, as the
// requests that prove a breach do, leads there.
type reasonLine struct {
	Moment, Rest string
	At           time.Duration
}

type scriptLine struct {
	Text   string
	Failed bool
}

var openingMoment = regexp.MustCompile(`^\s*(\d+\.\d+s)\b`)

func newRunPage(r *reports.Result, listing string) runPage {
	p := runPage{
		Result: r, Listing: listing, Versions: versions(r), Data: newRunData(r),
		Judged: len(r.Diagnosis) > 0 || r.Status == reports.Fail, Ran: len(r.Events) > 0,
	}
	wrong := map[int]bool{r.Line: failed(r)}
	for line := range strings.Lines(r.Message) {
		reason := reasonLine{Rest: line}
		if m := openingMoment.FindStringSubmatch(line); m != nil && p.Ran {
			reason.Moment, reason.Rest = m[0], line[len(m[0]):]
			reason.At, _ = time.ParseDuration(m[1])
		}
		p.Reason = append(p.Reason, reason)
		// Vet names each line that it refuses as FILE:LINE:.
		if place, ok := strings.CutPrefix(line, r.Scenario+":"); ok && r.BadInput {
			digits, _, _ := strings.Cut(place, ":")
			number, _ := strconv.Atoi(digits)
			wrong[number] = true
		}
	}
	for i, text := range strings.Split(strings.TrimRight(r.Source, "\n"), "\n") {
		p.Lines = append(p.Lines, scriptLine{text, wrong[i+1]})
	}
	return p
}
