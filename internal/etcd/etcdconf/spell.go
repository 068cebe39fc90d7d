package etcdconf

import (
	"strings"

	"golang.org/x/mod/semver"
)

const featureGates = "--feature-gates"

// Spell takes flags and variables as the newest etcd spells them, with one feature gate in
// a word. It returns those that this release has, as it spells them.
func (v Version) Spell(words []string) (flags, env []string) {
	var gates []string
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		switch name := strings.TrimPrefix(key, "--"); {
		case name == key:
			env = append(env, word)
		case key == featureGates && !v.Before(6):
			gates = append(gates, value)
		case key == featureGates:
			gate, on, _ := strings.Cut(value, "=")
			if flag := v.experimental(gate); flag != "" {
				flags = append(flags, flag+"="+on)
			}
		case v.Before(6) && v.experimental(name) != "":
			flags = append(flags, v.experimental(name)+"="+value)
		case v.HasFlag(name) && (!v.Before(6) || experiments()[name] == experiment{}):
			flags = append(flags, word)
		}
	}
	if len(gates) > 0 {
		flags = append(flags, featureGates+"="+strings.Join(gates, ","))
	}
	return flags, env
}

// An experiment is how 3.5 spells a later flag or feature gate.
type experiment struct {
	flag  string // after "--experimental-"
	since string // a release that is known to have it; an earlier one may too
}

func experiments() map[string]experiment {
	return map[string]experiment{
		"compaction-batch-limit":         {"compaction-batch-limit", "v3.5.0"},
		"watch-progress-notify-interval": {"watch-progress-notify-interval", "v3.5.0"},
		"corrupt-check-time":             {"corrupt-check-time", "v3.5.0"},
		"compact-hash-check-time":        {"compact-hash-check-time", "v3.5.12"},
		"compaction-sleep-interval":      {"compaction-sleep-interval", "v3.5.16"},
		"snapshot-catchup-entries":       {"snapshot-catchup-entries", "v3.5.16"},
		"InitialCorruptCheck":            {"initial-corrupt-check", "v3.5.0"},
		"LeaseCheckpoint":                {"enable-lease-checkpoint", "v3.5.0"},
		"TxnModeWriteWithSharedBuffer":   {"txn-mode-write-with-shared-buffer", "v3.5.0"},
		"CompactHashCheck":               {"compact-hash-check-enabled", "v3.5.12"},
	}
}

// experimental returns the flag of a release before 3.6 for a later flag or feature gate, or "".
func (v Version) experimental(name string) string {
	e, found := experiments()[name]
	if !found || semver.Compare("v"+strings.TrimPrefix(string(v), "v"), e.since) < 0 {
		return ""
	}
	return "--experimental-" + e.flag
}
