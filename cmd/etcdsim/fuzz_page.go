package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/etcdsim/etcdsim/internal/search/fuzz"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/format"
)

// page returns the campaign's summary for the HTML report.
func (t fuzzTotals) page(s *fuzz.Summary) format.Summary {
	page := format.Summary{
		Title:   fmt.Sprintf("%s: %s", t.Scenario, counted(t.Findings, "finding")),
		Facts:   strings.Split(strings.TrimSpace(t.effort(s, false)), "\n"),
		Columns: []string{"Finding", "File", "Runs", "First after", "Needs", "Cause"},
	}
	for _, c := range t.Causes {
		page.Rows = append(page.Rows, format.SummaryRow{Status: reports.Fail, Scenario: c.File, Cells: []string{
			symptom(c.Kind, c.Subject), cmp.Or(c.File, "not written"), fmt.Sprint(c.Count), fmt.Sprintf("%.1f s", c.FirstSeconds),
			strings.Join(c.Needs, ", "), fmt.Sprintf("%.400s", c.Cause),
		}})
	}
	return page
}
