package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/reports"
)

type verdict string

const (
	agrees      verdict = "agrees"
	agreesAlone verdict = "agrees alone" // after it differed among other runs
	failsOnBoth verdict = "fails on both"
	oneEngine   verdict = "one engine"
	differs     verdict = "DIFFERS"
)

// A comparison is what became of one scenario.
type comparison struct {
	path    string
	verdict verdict
	detail  string
}

// judge compares two runs of s. An error shows nothing of etcd, so it never agrees.
func judge(s *script.Script, simulated, actual *reports.Result) (verdict, string) {
	switch {
	case actual.Status == reports.Skip:
		return oneEngine, actual.Message
	case simulated.Status != actual.Status || simulated.Status == reports.Error,
		simulated.Status == reports.Fail && simulated.Line != actual.Line:
		return differs, describe(simulated) + "\n" + describe(actual)
	case simulated.Status == reports.Fail:
		return failsOnBoth, describe(simulated)
	}
	for _, line := range slices.Backward(s.Lines) {
		if !pinsTable(line) || !line.Applies(engine.Sim, simulated.Etcd) || !line.Applies(engine.Real, actual.Etcd) {
			continue
		}
		// Under known-bug, a run may end before the line or print no table there.
		want, wantErr := reports.ParseTable(printed(simulated, line.Number))
		got, gotErr := reports.ParseTable(printed(actual, line.Number))
		if wantErr != nil || gotErr != nil {
			continue
		}
		if diff := want.Diff(got.Table()); diff != "" {
			return differs, fmt.Sprintf("line %d passes on both, but the real member table is not the simulated one\n%s", line.Number, diff)
		}
		break
	}
	return agrees, ""
}

// pinsTable reports whether a line says who all the members are.
func pinsTable(line script.Line) bool {
	if command := strings.Join(line.Commands, " "); command != "members" && command != "eventually members" {
		return false
	}
	return slices.ContainsFunc(line.Words[slices.Index(line.Words, "members")+1:], func(word string) bool {
		return strings.HasPrefix(word, "-voters=") || !strings.HasPrefix(word, "-")
	})
}

// printed returns the last output of a line.
func printed(result *reports.Result, line int) []byte {
	for _, e := range slices.Backward(result.Events) {
		if e.Kind == reports.KindOutput && e.Line == line {
			return []byte(e.Text)
		}
	}
	return nil
}

func describe(r *reports.Result) string {
	if r.Status == reports.Pass {
		return r.Engine + ": pass"
	}
	return fmt.Sprintf("%s: %s at line %d: %s\n%s", r.Engine, r.Status, r.Line, r.Command, indent(r.Message))
}

func indent(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ")
}

// summarize lists all that did not plainly agree. minShare is in percent.
func summarize(comparisons []comparison, minShare float64) (text string, ok bool) {
	var out strings.Builder
	count := map[verdict]int{}
	for _, v := range []verdict{oneEngine, agreesAlone, failsOnBoth, differs} {
		for _, c := range comparisons {
			if c.verdict == v {
				count[v]++
				fmt.Fprintf(&out, "%s: %s\n%s\n", v, c.path, indent(c.detail))
			}
		}
	}
	both := len(comparisons) - count[oneEngine]
	share := 100 * float64(both) / float64(len(comparisons))
	fmt.Fprintf(&out, "%d of %d scenarios run on both engines (%.1f%%): %d differ, %d agree (%d only when run alone, %d by failing)\n",
		both, len(comparisons), share, count[differs], both-count[differs], count[agreesAlone], count[failsOnBoth])
	if share < minShare {
		fmt.Fprintf(&out, "that share is below %g%%\n", minShare)
	}
	return out.String(), count[differs] == 0 && share >= minShare
}
