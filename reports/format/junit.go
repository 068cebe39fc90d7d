package format

import (
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/display"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite struct {
		junitCounts
		Skipped int         `xml:"skipped,attr"`
		Cases   []junitCase `xml:"testcase"`
	} `xml:"testsuite"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Skipped *junitVerdict `xml:"skipped"`
	Error   *junitVerdict `xml:"error"`
	Failure *junitVerdict `xml:"failure"`
	Out     string        `xml:"system-out,omitempty"`
}

type junitVerdict struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",cdata"`
}

// JUnit writes results as one JUnit XML test suite. The body of a failure is
// what Text writes. Only failed runs need their Events.
func JUnit(w io.Writer, results []*reports.Result) error {
	var doc junitSuites
	runs, seconds := map[string]int{}, 0.0
	for _, r := range results {
		runs[r.Scenario]++
		seconds += r.WallSeconds
	}
	for _, r := range results {
		c := junitCase{
			Name:  strings.TrimSuffix(filepath.Base(r.Scenario), ".txtar"),
			Class: display.Safe(filepath.ToSlash(filepath.Dir(r.Scenario))),
			Time:  fmt.Sprintf("%.3f", r.WallSeconds),
		}
		// CI servers merge cases of one name.
		if runs[r.Scenario] > 1 {
			c.Name += fmt.Sprintf(" [etcd %s, seed %d]", r.Etcd, r.Seed)
		}
		c.Name = display.Safe(c.Name)
		if c.Class == "." {
			c.Class = "etcdsim"
		}
		verdict := &junitVerdict{Message: display.Safe(firstLine(r.Message))}
		if failed(r) {
			p := &page{}
			p.headline(r)
			p.failure(r)
			verdict.Type, verdict.Text = string(r.Status), p.String()
		}
		switch {
		case r.Status == reports.Fail:
			c.Failure = verdict
			doc.Failures++
		case r.Status == reports.Error:
			c.Error = verdict
			doc.Errors++
		case r.Status == reports.Skip:
			c.Skipped = verdict
			doc.Suite.Skipped++
		case r.KnownBug != "":
			c.Out = display.Safe("known bug: " + r.KnownBug)
		}
		doc.Suite.Cases = append(doc.Suite.Cases, c)
	}
	doc.Name, doc.Tests, doc.Time = "etcdsim", len(results), fmt.Sprintf("%.3f", seconds)
	doc.Suite.junitCounts = doc.junitCounts
	text, err := xml.MarshalIndent(doc, "", "  ")
	if err != nil {
		return fmt.Errorf("writing JUnit XML: %w", err)
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}
