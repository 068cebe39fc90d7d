package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/points"
)

// A reach is how much of etcd's code a campaign has run.
type reach struct {
	Reached  int            `json:"reached"`
	Points   int            `json:"points"`
	Packages []points.Share `json:"packages"`

	unreached []string // functions
}

func reachOf(table points.Table, coverage points.Coverage) reach {
	r := reach{Reached: coverage.Count(), Points: len(table), Packages: table.Shares(coverage, points.ByPackage)}
	withPackage := func(p points.Point) string { return p.Package + "\t" + p.Function }
	for _, function := range table.Shares(coverage, withPackage) {
		if function.Reached == 0 {
			r.unreached = append(r.unreached, function.Name+"\n")
		}
	}
	return r
}

func (r reach) writeUnreached(path string) error {
	if err := os.WriteFile(path, []byte(strings.Join(r.unreached, "")), 0o666); err != nil {
		return fmt.Errorf("--unreached: %w", err)
	}
	return nil
}

// text names, if byPackage is set, the packages that have run at all.
func (r reach) text(byPackage bool) string {
	var text strings.Builder
	fmt.Fprintf(&text, "reached %d of %d points in etcd's code, and all but %s\n", r.Reached, r.Points, counted(len(r.unreached), "function"))
	for _, p := range r.Packages {
		if byPackage && p.Reached > 0 {
			fmt.Fprintf(&text, "  %3d%% of %4d  %s\n", 100*p.Reached/p.Points, p.Points, strings.TrimPrefix(p.Name, "go.etcd.io/"))
		}
	}
	return text.String()
}
