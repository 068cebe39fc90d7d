// Package format writes results as text, JUnit XML and HTML. Whatever a scenario
// or a log holds stays text in each. The package knows nothing of engines,
// scripts or how a diagnosis is made.
package format

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/display"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// Style says how Text writes.
type Style struct {
	Color   bool // use ANSI colours
	Verbose bool // add every step and its output
}

// Text writes one line for a run that passed or was skipped. For any other it
// adds the failing line, the state of each host with its most telling log lines,
// the diagnosis, and the command that replays the run. It calls w.Write once.
func Text(w io.Writer, r *reports.Result, style Style) error {
	p := &page{color: style.Color}
	p.headline(r)
	if style.Verbose {
		p.steps(r.Events)
	}
	if failed(r) {
		p.failure(r)
	}
	_, err := io.WriteString(w, p.String())
	return err
}

// Causes writes diagnoses the way Text does, the likeliest first.
func Causes(w io.Writer, causes []reports.Diagnosis, style Style) error {
	p := &page{color: style.Color}
	p.causes("", causes)
	_, err := io.WriteString(w, p.String())
	return err
}

func failed(r *reports.Result) bool { return r.Status == reports.Fail || r.Status == reports.Error }

// pastOf replays a run, which may have gone on in silence after its last event.
func pastOf(r *reports.Result) *history.History {
	end := reports.Event{At: time.Duration(r.SimulatedSeconds * float64(time.Second))}
	return history.Build(append(slices.Clip(r.Events), end))
}

// An ink is the parameter of an ANSI colour sequence.
type ink string

const (
	plain  ink = ""
	bold   ink = "1"
	dim    ink = "2"
	red    ink = "1;31"
	green  ink = "32"
	yellow ink = "33"
)

// A page collects text. Everything reaches it through put, which disarms it.
type page struct {
	strings.Builder
	color bool
}

func (p *page) put(color ink, text string) {
	text = display.Safe(text)
	if p.color && color != plain {
		text = "\x1b[" + string(color) + "m" + text + "\x1b[0m"
	}
	p.WriteString(text)
}

// block writes each line of text behind indent.
func (p *page) block(indent string, color ink, text string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); line != "" {
			p.put(color, indent+line)
		}
		p.WriteByte('\n')
	}
}

func (p *page) headline(r *reports.Result) {
	switch r.Status {
	case reports.Pass:
		p.put(green, "ok   ")
	case reports.Skip:
		p.put(yellow, "skip ")
	default:
		p.put(red, fmt.Sprintf("%-5s", strings.ToUpper(string(r.Status))))
	}
	p.put(plain, " "+r.Scenario)
	if r.SimulatedSeconds > 0 || r.WallSeconds > 0 {
		p.put(dim, fmt.Sprintf("  %.1fs simulated, %.2fs wall", r.SimulatedSeconds, r.WallSeconds))
	}
	switch {
	case r.Status == reports.Pass && r.KnownBug != "":
		p.put(yellow, "  known bug: "+r.KnownBug)
	case (r.Status == reports.Skip || r.Status == reports.Pass) && r.Message != "":
		p.put(plain, "  "+firstLine(r.Message))
	}
	p.WriteByte('\n')
}

func firstLine(s string) string {
	s, _, _ = strings.Cut(strings.TrimSpace(s), "\n")
	return s
}

func (p *page) steps(events []reports.Event) {
	for _, e := range events {
		switch e.Kind {
		case reports.KindStep:
			p.put(dim, fmt.Sprintf("  %9s %4d  ", history.Seconds(e.At), e.Line))
			p.put(plain, e.Text+"\n")
		case reports.KindOutput:
			p.block(strings.Repeat(" ", 20), dim, e.Text)
		}
	}
}

// units writes what systemd did by itself and what of the units was ignored, each line once.
func (p *page) units(events []reports.Event) {
	var lines []string
	for _, e := range events {
		if e.Kind == reports.KindUnit && !slices.Contains(lines, e.Host+": "+e.Text) {
			lines = append(lines, e.Host+": "+e.Text)
		}
	}
	if len(lines) > 0 {
		p.block("", plain, "\n  Units:")
		p.block("    ", plain, strings.Join(lines, "\n"))
	}
}

func (p *page) failure(r *reports.Result) {
	if r.Line > 0 {
		p.block("  ", bold, strings.TrimSpace(fmt.Sprintf("%s:%d: %s", r.Scenario, r.Line, r.Command)))
	}
	p.block("    ", plain, r.Message)
	if r.BadInput && len(r.Events) == 0 {
		return // nothing ran, so there is nothing to replay
	}
	if !r.BadInput {
		p.hosts(pastOf(r))
	}
	p.units(r.Events)
	switch {
	case len(r.Diagnosis) > 0:
		p.WriteByte('\n')
		p.causes("  ", r.Diagnosis)
	case r.Status == reports.Fail:
		p.block("", dim, "\n  Cause unknown: no rule fits how the cluster stands.")
	}
	p.guesses(r.Guesses)
	p.WriteByte('\n')
	p.block("  ", plain, versions(r))
	if r.Replay != "" {
		p.block("  ", bold, "replay: "+r.Replay)
	}
	p.WriteByte('\n')
}

func versions(r *reports.Result) string {
	return fmt.Sprintf("seed %d, etcd %s, engine %s, %s", r.Seed, cmp.Or(r.Etcd, "unknown"), cmp.Or(r.Engine, "unknown"), runtime.Version())
}

func (p *page) causes(indent string, causes []reports.Diagnosis) {
	for i, d := range causes {
		title := "Likely cause: "
		if i > 0 {
			title = "Also: "
			p.WriteByte('\n')
		}
		p.put(yellow, indent+title)
		p.put(bold, d.Cause)
		p.put(dim, " ["+d.ID+"]")
		p.WriteByte('\n')
		for _, e := range d.Evidence {
			p.block(indent+"  ", plain, "- "+e)
		}
		p.put(green, indent+"  Cure: ")
		p.put(plain, strings.ReplaceAll(d.Cure, "\n", "\n"+indent+"    ")+"\n")
	}
}
