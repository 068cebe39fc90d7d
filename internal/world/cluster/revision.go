package cluster

import (
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A Reading is a revision that a member was seen at.
type Reading struct {
	Run      *supervise.Run
	Revision int64
}

// CatchUp returns the revision of a voter once it has applied all that was committed before the call.
func (c *Cluster) CatchUp(r *supervise.Run) (Reading, error) { return c.read(r, false) }

func (c *Cluster) read(r *supervise.Run, serializable bool) (Reading, error) {
	revision, err := r.Probe.Read(serializable)
	if err != nil || revision != 0 {
		return Reading{r, revision}, err
	}
	if r.Host.Version().Before(5) { // the status needs no login yet
		st, err := c.status(r)
		return Reading{r, st.GetHeader().GetRevision()}, err
	}
	hash, err := r.Probe.HashKV(0)
	return Reading{r, hash.GetHeader().GetRevision()}, err
}

// Covers fails if a member that has caught up is behind a reading that was taken before it began to.
func (now Reading) Covers(earlier Reading) error {
	if now.Revision >= earlier.Revision {
		return nil
	}
	return outcome.RevisionBehind.Failf("a member lacks writes, although it has applied all that was committed\n"+
		"%s is at revision %d, but %s had reached %d", now.Run.Host.Name, now.Revision, earlier.Run.Host.Name, earlier.Revision)
}

// compareRevisions reads all members twice: at the second time, each must have reached what
// any had at the first. That holds under a load too. It returns the second readings.
func (c *Cluster) compareRevisions(runs []*supervise.Run) ([]Reading, error) {
	var highest Reading
	readings := make([]Reading, len(runs))
	for round := range 2 {
		floor := highest
		for i, r := range runs {
			var err error
			if readings[i], err = c.reach(r, floor); err != nil {
				return nil, err
			}
			if round == 0 && readings[i].Revision > highest.Revision {
				highest = readings[i]
			}
		}
	}
	return readings, nil
}

// reach demands that a member covers floor. A learner cannot be asked to catch up, so it gets some time.
func (c *Cluster) reach(r *supervise.Run, floor Reading) (now Reading, err error) {
	now, err = c.CatchUp(r)
	if err == nil {
		return now, now.Covers(floor)
	}
	if !probe.IsLearners(err) {
		return now, noAnswer(r.Service, "revision", err)
	}
	err = c.sv.Eventually(probe.LocalLimit, func() (err error) {
		if now, err = c.read(r, true); err != nil {
			return noAnswer(r.Service, "revision", err)
		}
		if now.Revision < floor.Revision {
			return outcome.LearnerBehind.Failf("a learner has not caught up\n%s is at revision %d, but %s had reached %d",
				r.Host.Name, now.Revision, floor.Run.Host.Name, floor.Revision)
		}
		return nil
	})
	return now, err
}
