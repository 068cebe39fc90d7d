package runner

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/reports"
)

// strayCopy returns a host that is to get files, and that a whole scenario never makes.
func (r *Runner) strayCopy(s *script.Script) string {
	for _, host := range r.cfg.Copies.Hosts() {
		if !s.Dialect.Open && !slices.Contains(s.Hosts, host) {
			return host
		}
	}
	return ""
}

// unusedData has a note for each copied data directory beside which a member started empty.
// That is no error, as the scenario may mean to read or wipe the copy.
func (r *Runner) unusedData(events []reports.Event) (notes []string) {
	for _, name := range r.cfg.Copies.Files() {
		dir, _, isData := strings.Cut(name, "/member/wal/")
		host, _, _ := strings.Cut(dir, "/")
		if isData && path.Ext(name) == ".wal" && startedEmpty(events, host) {
			notes = append(notes, fmt.Sprintf("etcd on %s started empty, and not from %s; to use that data, --copy it to the member's --data-dir", host, dir))
		}
	}
	return slices.Compact(notes)
}

// startedEmpty reports whether the first etcd of a host found no data.
func startedEmpty(events []reports.Event, host string) bool {
	for _, e := range events {
		if e.Kind == reports.KindStart && e.Host == host && e.Program == engine.Etcd && e.Start.Service && len(e.Start.Entrypoint) == 0 {
			return !e.Start.HasData
		}
	}
	return false
}
