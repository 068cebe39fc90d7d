package runner

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// Replay returns the command line that runs a file as this runner does.
func (r *Runner) Replay(path string, seed uint64) string {
	words := []string{"etcdsim", "run", "--seed", strconv.FormatUint(seed, 10)}
	if r.cfg.Etcd != "" {
		words = append(words, "--etcd", r.cfg.Etcd)
	}
	if r.cfg.Engine != engine.Sim {
		words = append(words, "--engine", string(r.cfg.Engine))
	}
	for _, name := range slices.Sorted(maps.Keys(r.cfg.Programs)) {
		words = append(words, "--program", name+"="+r.cfg.Programs[name])
	}
	for _, spec := range r.cfg.Copies.Specs() {
		words = append(words, "--copy", spec)
	}
	if r.cfg.Lockstep {
		words = append(words, "--lockstep")
	}
	if r.cfg.TimeLimit != DefaultTimeLimit {
		words = append(words, "--time-limit", r.cfg.TimeLimit.String())
	}
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return ShellJoin(append(words, path)...)
}

// ShellJoin makes a command line in which a POSIX shell finds exactly these words.
func ShellJoin(words ...string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%"
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.Trim(word, plain) != "" {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
