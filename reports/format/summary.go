package format

import (
	"slices"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/display"
)

// A Summary says what a whole campaign came to.
type Summary struct {
	Title   string
	Facts   []string // each a sentence
	Columns []string
	Rows    []SummaryRow
}

// A SummaryRow is one finding, or one failure that was tried.
type SummaryRow struct {
	Status   reports.Status // gives the first cell its colour
	Cells    []string
	Scenario string // that of the result whose page the row leads to, if any
}

// Summarize puts a summary at the top of the index that Close writes.
func (s *Site) Summarize(summary Summary) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.summary = &summary
}

// pagesOf returns the file of the run of each row, or "".
func (s *Summary) pagesOf(runs []listing) (files []string) {
	if s == nil {
		return nil
	}
	for _, row := range s.Rows {
		at := slices.IndexFunc(runs, func(l listing) bool { return l.Dir+l.Name == display.Safe(row.Scenario) })
		if files = append(files, ""); at >= 0 {
			files[len(files)-1] = runs[at].File
		}
	}
	return files
}

// SurvivalSummary returns the table of "etcdsim survive". scenarios has that of each row's result.
func SurvivalSummary(s *reports.Survival, scenarios []string) Summary {
	summary := Summary{
		Title: "What " + s.Scenario + " survives", Facts: slices.Concat([]string{survivalVerdict(s.Rows) + ".", survivalSetting(s)}, SurvivalNotes(s)),
		Columns: []string{"Failure", "Hosts", "Writes stopped", "Came back", "Lost writes", "Cause"},
	}
	for i, row := range s.Rows {
		l := survivalLineOf(row)
		summary.Rows = append(summary.Rows, SummaryRow{l.Status, []string{l.Failure, l.Hosts, l.Outage, l.Recovered, l.Lost, l.Cause}, scenarios[i]})
	}
	return summary
}
