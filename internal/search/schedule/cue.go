package schedule

import (
	"slices"
	"time"
)

// A Cue is a moment in a member that a fault can wait for. The zero value is none.
type Cue struct {
	Kind    CueKind `json:",omitempty"`
	Pattern string  `json:",omitempty"` // for OnLine
}

// A CueKind says what a cue waits for.
type CueKind string

// The kinds of cue.
const (
	OnLine CueKind = "line" // of the log
	OnSync CueKind = "sync" // the start of a disk sync
)

// CuePatience is how long an intent waits for its cue.
const CuePatience = 8 * time.Second

// IsSet reports whether c waits for anything.
func (c Cue) IsSet() bool { return c.Kind != "" }

// cuesAfter returns what members do soon after an act, each as often as it is to be drawn.
func cuesAfter(act Act) []Cue {
	cues := []Cue{{Kind: OnSync}, {Kind: OnSync}} // a sync follows nearly everything
	for _, pattern := range linesAfter(act) {
		cues = append(cues, Cue{Kind: OnLine, Pattern: pattern})
	}
	return cues
}

// linesWithin returns those of linesAfter that the act's own member logs while it rewrites its files.
func linesWithin(act Act) []string {
	switch act {
	case Defrag, Defragment:
		return linesAfter(act)
	case Transfer:
		return []string{"receiving database snapshot", "applying snapshot", "restoring mvcc store"}
	case Compact:
		return []string{"compact tree index"}
	}
	return nil
}

// linesAfter returns patterns for what members log soon after an act.
func linesAfter(act Act) []string {
	elections := []string{"became (pre-)?candidate", "became leader", "became follower", "elected leader"}
	snapshots := []string{
		"triggering snapshot", "saved snapshot", "sending merged snapshot", "receiving database snapshot",
		"applying snapshot", "restoring mvcc store",
	}
	starts := []string{"opened backend db", "starting etcd server", "established TCP streaming", "published local member"}
	switch act {
	case Crash, Restart, Reboot, PowerLoss, Blackout, DiskFull, DiskError:
		return slices.Concat(starts, elections, snapshots)
	case Join, AddLearner, AddVoter, Promote:
		changes := []string{"added member", "promote member", "switched to configuration", "switched to configuration"}
		return slices.Concat(starts, changes, snapshots)
	case Upgrade, RollBack, Downgrade, CancelDowngrade:
		changes := []string{"updated cluster version", "updated cluster version", "updated storage version"}
		return slices.Concat(starts, changes, snapshots[:2])
	case Update, Remove:
		return []string{"(updated|removed) member", "switched to configuration", "stopping remote peer"}
	case Defrag, Defragment:
		return []string{"defragmenting"}
	case Transfer:
		return snapshots
	case Write, Compact:
		return append([]string{"compact tree index", "finished scheduled compaction"}, snapshots...)
	}
	return slices.Concat(elections, snapshots)
}
