package diagnose

import (
	"cmp"
	"slices"

	"github.com/etcdsim/etcdsim/reports"
)

// A plan is the course of a repair. Whatever its method, steps begins it with a copy.
type plan struct {
	method  method
	release release
	members []*member // all that it is about; none if only logs are known
	stop    []*member // these are stopped and copied
	join    []*member // these are emptied, and join anew
	off     []*member // their hosts are off, so their data cannot be compared
	// apart holds groups of members that each may have writes which the others lack.
	apart [][]*member

	// For replace.
	keepers []*member                  // the sound voters
	revive  []*member                  // keepers that must serve again first
	leader  *member                    // nil if there is no quorum now
	rows    map[*member]reports.Member // the entries that stand for those in join
	awaited []*member                  // those in join whose entry has never been used
	asVoter bool                       // the place for a learner is taken

	// For rebuild.
	sources  []*member // one of these has the newest data
	unforced []*member // sources that cannot be forced: learners, and those with damaged data
	byLog    bool      // the ends of their raft logs have singled out the one source
}

// A method is a way to repair a cluster.
type method int

const (
	nothing    method = iota // no data is in the way
	refound                  // nothing was ever written, so all start afresh
	replace                  // the cluster goes on, and some members join it anew
	rebuild                  // the newest data founds a cluster of one, and the rest join it
	fromBackup               // the same, from a backup
	// Where the members are not known, the reader must choose.
	replaceOrRebuild
	rebuildUnseen
)

// plan chooses the least drastic method that meets a need.
func (at *situation) plan(n need) plan {
	p, s := plan{release: at.release}, at.scene
	if s == nil || slices.ContainsFunc(s.involved(), (*member).silent) {
		p.method = rebuildUnseen
		if n == soundMember {
			p.method = replaceOrRebuild
		}
		return p
	}
	p.members = s.involved()
	p.off = only(p.members, func(m *member) bool { return m.Off })
	p.stop = without(p.members, p.off)
	holders := only(p.members, (*member).hasData)
	lineages := s.writtenLineages(holders)
	switch {
	case len(p.stop) == 0, n == oneCluster && len(holders) == 0:
		return p
	case len(lineages) == 0 && n == oneCluster:
		p.method, p.join = refound, p.stop
		return p
	case len(lineages) > 1:
		p.apart = lineages
	}
	// A member that was added to a cluster is meant to give up its own history.
	kept := slices.DeleteFunc(slices.Clone(lineages), func(group []*member) bool {
		return len(lineages) > 1 && !slices.ContainsFunc(group, func(m *member) bool { return s.added(m) == nil })
	})
	if len(kept) == 1 && n != newQuorum {
		sound := without(kept[0], at.unfit)
		p.join = only(p.stop, func(m *member) bool {
			return slices.Contains(at.unfit, m) || m.hasData() && !slices.Contains(kept[0], m)
		})
		if len(p.join) == 0 || s.planReplace(&p, sound) {
			return p
		}
	}
	s.planRebuild(&p, slices.Concat(lineages...), at.unfit)
	return p
}

// writtenLineages groups members by lineage, and leaves out the groups that hold no write.
func (s *scene) writtenLineages(holders []*member) [][]*member {
	var groups [][]*member
	for len(holders) > 0 {
		first := s.lineage(holders[0])
		group := only(holders, func(m *member) bool { return s.lineage(m) == first })
		holders = without(holders, group)
		if slices.ContainsFunc(group, (*member).mayHoldWrites) {
			groups = append(groups, group)
		}
	}
	return groups
}

// planReplace reports whether the sound members can carry the cluster on, and if so plans that.
func (s *scene) planReplace(p *plan, sound []*member) bool {
	keepers := only(sound, func(m *member) bool { return !m.isLearner() })
	if len(keepers) == 0 {
		return false
	}
	leader := s.leader()
	if !slices.Contains(keepers, leader) {
		leader = nil
	}
	view := cmp.Or(leader, keepers[max(slices.IndexFunc(keepers, (*member).alive), 0)]).View()
	keepers = only(keepers, func(m *member) bool { return s.row(view.Table, m) != nil })
	rows := map[*member]reports.Member{}
	var awaited []*member
	for _, m := range p.join {
		if row := s.row(view.Table, m); row != nil {
			rows[m] = *row
			if s.unused(*row, view.Cluster) {
				awaited = append(awaited, m)
			}
		}
	}
	// A member that is awaited needs no change of the table, and so no quorum.
	voters := keepers
	if len(awaited) == len(p.join) {
		voters = slices.Concat(keepers, awaited)
	}
	if len(keepers) == 0 || !s.isMajority(voters, view.Table) {
		return false
	}
	p.method, p.stop, p.off = replace, p.join, nil
	p.keepers, p.leader, p.rows, p.awaited = keepers, leader, rows, awaited
	p.revive = only(keepers, func(m *member) bool { return !m.alive() })
	p.asVoter = slices.ContainsFunc(view.Table, func(row reports.Member) bool {
		return row.Learner && !slices.ContainsFunc(without(p.join, awaited), func(m *member) bool { return rows[m].ID == row.ID })
	})
	return true
}

// planRebuild finds the members that may have the newest data.
func (s *scene) planRebuild(p *plan, holders, unfit []*member) {
	p.method, p.join = rebuild, p.stop
	p.sources = only(holders, func(m *member) bool { return !m.Off && (m.mayHoldWrites() || !slices.Contains(unfit, m)) })
	p.unforced = only(p.sources, func(m *member) bool { return m.isLearner() || slices.Contains(unfit, m) })
	if len(p.sources) == 0 {
		p.method, p.join = fromBackup, p.stop[1:]
		return
	}
	comparable := len(p.apart) == 0 && len(p.unforced) == 0 && !slices.ContainsFunc(p.sources, func(m *member) bool {
		_, known := m.logEnd()
		return !known
	})
	if len(p.sources) > 1 && comparable {
		p.byLog = true
		p.sources = []*member{slices.MaxFunc(p.sources, func(a, b *member) int {
			x, _ := a.logEnd()
			y, _ := b.logEnd()
			return cmp.Or(cmp.Compare(x.Term, y.Term), cmp.Compare(x.Index, y.Index))
		})}
	}
	if len(p.sources) == 1 {
		p.join = without(p.stop, p.sources)
	}
}
