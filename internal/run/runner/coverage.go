package runner

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/lockedfile"
)

const profileHeader = "mode: count\n"

// coverage sums profiles in the format of "go tool cover".
type coverage struct {
	mu     sync.Mutex
	counts map[string]int64 // by the rest of the line: the block, and its number of statements
}

func (c *coverage) add(profiles ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, profile := range profiles {
		for line := range strings.Lines(profile) {
			at := strings.LastIndexByte(line, ' ') + 1
			if count, err := strconv.ParseInt(strings.TrimSpace(line[at:]), 10, 64); err == nil {
				if c.counts == nil {
					c.counts = map[string]int64{}
				}
				c.counts[line[:at]] += count
			}
		}
	}
}

// SaveCoverage adds the coverage of all runs to [Config.CoverProfile], if that is set. Call it once, after the last.
// Several processes may add to one file.
func (r *Runner) SaveCoverage() error {
	if r.cfg.CoverProfile == "" {
		return nil
	}
	return lockedfile.Transform(r.cfg.CoverProfile, func(old []byte) ([]byte, error) {
		earlier, isProfile := strings.CutPrefix(string(old), profileHeader)
		if !isProfile && len(old) > 0 {
			return nil, fmt.Errorf("%s is no profile of counts, so it was left as it is; name another file", r.cfg.CoverProfile)
		}
		r.coverage.add(earlier)
		text := []byte(profileHeader)
		for _, block := range slices.Sorted(maps.Keys(r.coverage.counts)) {
			text = fmt.Appendf(text, "%s%d\n", block, r.coverage.counts[block])
		}
		return text, nil
	})
}
