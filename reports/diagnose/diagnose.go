// Package diagnose names the likely causes of a broken cluster, from the events
// of a run or from logs alone. Rules read events, configuration and DNS queries,
// never a scenario's name or comments. No answer is better than a wrong one.
package diagnose

import (
	"cmp"
	"slices"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/display"
)

// Run returns the likely causes of whatever is wrong at the end of a run, root
// causes before the symptoms that follow from them. Trouble that was cured on
// the way does not count, so a cluster that ends healthy gets none. A last
// output event may give the message that the run failed with.
func Run(events []reports.Event) []reports.Diagnosis {
	s := newScene(events)
	if len(s.troubled) > 0 {
		s.srvScheme()
		s.exits()
		s.complaints()
		s.peerURLs()
		s.wrongAnswers()
	}
	s.units()
	s.probes()
	s.client()
	s.assertion()
	s.strains()
	s.forwarders()
	s.panics()
	s.quorum()
	s.faults()
	at := situation{scene: s}
	for _, m := range s.involved() {
		for _, e := range m.run.Lines {
			if at.release.note(e.Line) {
				break
			}
		}
	}
	return s.found.ranked(at)
}

// A depth orders causes: each can bring about the ones after it.
type depth int

const (
	inZone     depth = iota // what DNS publishes
	inConfig                // flags and files: the process cannot start, whatever its peers do
	inIdentity              // who belongs to which cluster, and what is on disk
	inAddress               // peers are dialled where they are not
	inTLS
	inFault   // an injected fault
	inLookup  // a name does not resolve
	inProcess // members that do not run
	inRequest // etcd refuses a request
	inHost    // a member runs, but its disk, network, clock or load is wrong
	inClient  // a client falls behind, or is turned away for now
	inSymptom // says only that something else is wrong
	inEffect  // the same, as clients feel it
	inNotice  // a setting that may not do what was meant
)

// explains reports whether a cause of this depth makes one of another needless to tell.
func (d depth) explains(other depth) bool {
	switch other {
	case inSymptom:
		// A slow disk or a wrong clock is no reason for a peer to refuse connections.
		return d < inHost
	case inEffect:
		return d < inSymptom && d != inClient
	case inNotice:
		return d < inNotice
	}
	return false
}

// A cause is a diagnosis without its evidence.
type cause struct {
	id    string
	depth depth
	text  string
	cure  cure
}

// saying returns the same cause in words that fit one case.
func (c cause) saying(text string, cure cure) cause {
	c.text, c.cure = text, cure
	return c
}

type finding struct {
	cause
	evidence []string
	unfit    []*member // from every repair that was added under this ID
}

type findings []finding

const (
	maxEvidence   = 6
	evidenceWidth = 400
)

// add records a cause, or more evidence for one that is known.
func (f *findings) add(c cause, evidence ...string) {
	i := slices.IndexFunc(*f, func(old finding) bool { return old.id == c.id })
	if i < 0 {
		i, *f = len(*f), append(*f, finding{cause: c})
	}
	if r, ok := c.cure.(repair); ok {
		(*f)[i].unfit = append((*f)[i].unfit, r.unfit...)
	}
	known := &(*f)[i].evidence
	for _, e := range evidence {
		if e = display.Clip(e, evidenceWidth); e != "" && len(*known) < maxEvidence && !slices.Contains(*known, e) {
			*known = append(*known, e)
		}
	}
}

func (f findings) has(id string) bool {
	return slices.ContainsFunc(f, func(x finding) bool { return x.id == id })
}

// take drops a cause that a better one replaces, and returns its evidence.
func (f *findings) take(id string) (evidence []string) {
	if i := slices.IndexFunc(*f, func(x finding) bool { return x.id == id }); i >= 0 {
		evidence = (*f)[i].evidence
		*f = slices.Delete(*f, i, i+1)
	}
	return evidence
}

// ranked sorts by depth, drops mere symptoms once a cause is known, and fits each cure to the situation.
func (f findings) ranked(at situation) []reports.Diagnosis {
	at.told = map[string]string{}
	for _, x := range f {
		at.unfit = append(at.unfit, x.unfit...)
	}
	slices.SortStableFunc(f, func(a, b finding) int { return cmp.Compare(a.depth, b.depth) })
	var out []reports.Diagnosis
	for _, x := range f {
		if !f[0].depth.explains(x.depth) {
			at.id = x.id
			out = append(out, reports.Diagnosis{ID: x.id, Cause: x.text, Evidence: x.evidence, Cure: x.cure.spell(&at)})
		}
	}
	return out
}
