package format

import (
	"io"

	"github.com/etcdsim/etcdsim/reports"
)

// Hosts writes how each host stands at the end of a run, and the faults in force.
func Hosts(w io.Writer, r *reports.Result, style Style) error {
	p := &page{color: style.Color}
	p.hosts(pastOf(r))
	_, err := io.WriteString(w, p.String())
	return err
}

// Output writes what one line of a run has printed. Unless the run has passed, its message and likeliest cause follow.
func Output(w io.Writer, r *reports.Result, line int, style Style) error {
	p := &page{color: style.Color}
	for _, e := range r.Events {
		if e.Kind == reports.KindOutput && e.Line == line {
			p.block("", plain, e.Text)
		}
	}
	if r.Status != reports.Pass {
		p.block("", red, r.Message)
		p.causes("", r.Diagnosis[:min(1, len(r.Diagnosis))])
	}
	_, err := io.WriteString(w, p.String())
	return err
}
