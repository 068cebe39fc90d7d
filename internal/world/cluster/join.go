package cluster

import (
	"cmp"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// stagePatience is how long Join and Elect keep trying each of their stages.
const stagePatience = time.Minute

// Join adds each host as a learner, starts it and promotes it, with retries, and
// waits until it is healthy.
func (c *Cluster) Join(hosts ...string) error {
	return c.sv.EachService(hosts, func(s *supervise.Service) error {
		name, opts := s.Host.Name, MemberOptions{Learner: true, Retrying: true}
		if s.Live() != nil {
			return outcome.Failf("%s is already running; to join it anew, use \"shutdown %s\" and \"wipe %[2]s\" first", s, name)
		}
		if err := c.Joinable(); err != nil {
			return err
		}
		defer c.ledger.BeginJoin(s)()
		if err := c.sv.Eventually(stagePatience, func() error { return c.AddMember(name, opts) }); err != nil {
			return err
		}
		return c.sv.Eventually(stagePatience, func() error {
			// A joiner exits when the peer that it asks has not yet applied the addition.
			down := c.sv.Running(name)
			if err := cmp.Or(c.sv.Start(name), down); err != nil {
				return err
			}
			if err := c.Healthy(name); err != nil {
				return err
			}
			if err := c.PromoteMember(name, opts); err != nil {
				return err
			}
			if v, err := c.viewFrom(name); err != nil || c.votes(v) {
				return err
			}
			return outcome.Failf("%s has not yet learned of its promotion", name)
		})
	})
}

// Joinable fails if no other host could reach any of the running members as its peer.
func (c *Cluster) Joinable() error {
	runs := c.sv.RunningMembers()
	if len(runs) == 0 || slices.ContainsFunc(runs, func(r *supervise.Run) bool { return r.Config().AdmitsPeers() }) {
		return nil
	}
	return outcome.Badf("%s listens for peers only on its loopback, so no member can join it; "+
		"set --listen-peer-urls, and give it a URL that others can reach with \"member update\"", runs[0].Service)
}
