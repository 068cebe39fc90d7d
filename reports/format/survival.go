package format

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/etcdsim/etcdsim/reports"
)

// A survivalLine is a row in the words that the table and the page share.
type survivalLine struct {
	Failure, Hosts, Outage, Recovered, Lost, Cause string
	Status                                         reports.Status // Skip stands for an outage that ended by itself
}

// noticeable is the outage in seconds that outlasts an election, and the time limit of etcdctl.
const noticeable = 5

func survivalLineOf(r reports.SurvivalRow) survivalLine {
	l := survivalLine{
		Failure: strings.TrimSpace(string(r.Failure) + " " + r.Program), Hosts: strings.Join(r.Hosts, ","),
		Outage: fmt.Sprintf("%.1fs", r.WriteOutageSeconds), Recovered: "yes", Lost: "none", Cause: r.Cause, Status: reports.Pass,
	}
	if r.Failure.StrikesAll() {
		l.Hosts = "all"
	}
	if r.WriteOutageSeconds > noticeable {
		l.Status = reports.Skip
	}
	if !r.WritesResumed {
		l.Outage = "for good"
	}
	if !r.Recovered {
		l.Recovered, l.Status = "no", reports.Fail
	}
	if r.LostWrites > 0 {
		l.Lost, l.Status = fmt.Sprint(r.LostWrites, " of ", r.Writes), reports.Fail
	}
	if r.Error != "" {
		l.Outage, l.Recovered, l.Lost, l.Cause, l.Status = "?", "?", "?", "No verdict: "+firstLine(r.Error), reports.Error
	}
	return l
}

// survivalVerdict sums the rows up in a sentence.
func survivalVerdict(rows []reports.SurvivalRow) string {
	var stopped, stuck, lossy, unknown int
	for _, r := range rows {
		if r.Error != "" {
			unknown++
			continue
		}
		if r.WriteOutageSeconds > noticeable {
			stopped++
		}
		if !r.Recovered {
			stuck++
		}
		if r.LostWrites > 0 {
			lossy++
		}
	}
	text := fmt.Sprintf("%d tried: %d stopped writes for over %ds, %d needed an operator, %d lost writes", len(rows), stopped, noticeable, stuck, lossy)
	if unknown > 0 {
		text += fmt.Sprintf(", %d had no verdict", unknown)
	}
	return text
}

func survivalSetting(s *reports.Survival) string {
	return fmt.Sprintf("etcd %s on %s, seed %d. A failure lasts %vs, and the cluster then has %vs to come back. "+
		"A lost disk or a new address takes only a reboot.", s.Etcd, strings.Join(s.Members, ", "), s.Seed, s.Lasts.Seconds(), s.Patience.Seconds())
}

// Survival writes the table of "etcdsim survive". Beneath it stands the cure for each cause that needed an operator.
func Survival(w io.Writer, s *reports.Survival, style Style) error {
	p := &page{color: style.Color}
	p.put(bold, s.Scenario)
	p.put(plain, ": "+survivalSetting(s)+"\n\n")
	lines := []survivalLine{{"FAILURE", "HOSTS", "WRITES STOPPED", "CAME BACK", "LOST WRITES", "CAUSE", ""}}
	for _, r := range s.Rows {
		lines = append(lines, survivalLineOf(r))
	}
	p.survivalTable(lines)
	var told []string
	for _, r := range s.Rows {
		if d := r.Diagnosis; d != nil && !r.Recovered && !slices.Contains(told, d.ID) {
			told = append(told, d.ID)
			p.put(yellow, "\nAfter "+r.Name())
			p.put(dim, " ["+d.ID+"]")
			p.put(plain, ":\n")
			p.block("  ", plain, d.Cure)
		}
	}
	p.WriteByte('\n')
	p.block("", dim, strings.Join(SurvivalNotes(s), "\n"))
	p.block("", bold, survivalVerdict(s.Rows))
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) survivalTable(lines []survivalLine) {
	cells := func(l survivalLine) []string { return []string{l.Failure, l.Hosts, l.Outage, l.Recovered, l.Lost} }
	widths := make([]int, len(cells(lines[0])))
	for _, l := range lines {
		for i, cell := range cells(l) {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	inks := map[reports.Status]ink{"": bold, reports.Pass: green, reports.Skip: yellow, reports.Fail: red, reports.Error: red}
	for _, l := range lines {
		var text string
		for i, cell := range cells(l) {
			text += fmt.Sprintf("%-*s  ", widths[i], cell)
		}
		if l.Cause == "" {
			text = strings.TrimRight(text, " ")
		}
		p.put(inks[l.Status], text)
		p.put(plain, firstLine(l.Cause)+"\n")
	}
}

// SurvivalNotes says what a table rests on, and what it leaves out.
func SurvivalNotes(s *reports.Survival) (notes []string) {
	for _, guess := range s.Guesses {
		notes = append(notes, "The rows rest on a guess: "+guess)
	}
	return append(notes, s.Untried...)
}
