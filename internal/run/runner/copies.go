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

// unusedData has a note for each copied WAL beside which etcd started empty, and in whose
// directory it never looked. That is no error, as the scenario may mean only to read the copy.
func (r *Runner) unusedData(events []reports.Event) (notes []string) {
	for _, name := range r.cfg.Copies.Files() {
		if path.Ext(name) != ".wal" {
			continue
		}
		host, _, _ := strings.Cut(name, "/")
		starts, dir := startsOfEtcd(events, host), path.Dir(name)
		if len(starts) == 0 || starts[0].HasData || slices.ContainsFunc(starts, func(s *reports.Start) bool { return s.WALDir == dir }) {
			continue
		}
		notes = append(notes, fmt.Sprintf("etcd on %s started empty: it looked for a WAL in %s, and --copy put one in %s", host, starts[0].WALDir, dir))
	}
	return slices.Compact(notes)
}

func startsOfEtcd(events []reports.Event, host string) (starts []*reports.Start) {
	for _, e := range events {
		if e.Kind == reports.KindStart && e.Host == host && e.Program == engine.Etcd && e.Start.Service && len(e.Start.Entrypoint) == 0 {
			starts = append(starts, e.Start)
		}
	}
	return starts
}

// tell passes on the notes that no earlier run had.
func (r *Runner) tell(notes []string) {
	for _, note := range notes {
		r.mu.Lock()
		if !slices.Contains(r.told, note) {
			r.told = append(r.told, note)
			r.cfg.Progress(note)
		}
		r.mu.Unlock()
	}
}
