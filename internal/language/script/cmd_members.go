package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// steadyFor is how long a table that "eventually" waited for must stay as it is to be recorded.
const steadyFor = 2 * time.Second

func membersCommand() command {
	return command{
		name: "members", args: "[FILE]", negatable: true,
		options: []option{
			{name: "from", value: "HOST", help: "Ask only this member, ready or not."},
			{name: "voters", value: "HOSTS", help: "Exactly these are the voters, and all have started."},
			{name: "learners", value: "HOSTS", help: "With `-voters`: exactly these are the learners, and all have started."},
			{name: "count", value: "N", help: "The table has this many rows."},
		},
		summary: "Checks the member table of every serving voter, and prints it.",
		detail: "There must be at least one such voter, and all must agree. It needs no quorum. " +
			"FILE holds the table as pasted from `etcdctl member list`, in any of its forms. " +
			"Row order, IDs, the leader and columns that are left out are ignored.",
		parse: parseMembers,
	}
}

// A membersCheck is a parsed "members" line.
type membersCheck struct {
	from, file       string
	voters, learners []string
	count            int
	negated, waits   bool // under !, and under eventually
	recordable       bool // a mismatch may be recorded under Update
}

func parseMembers(p *parser) action {
	c := membersCheck{
		from: p.option("from").host(), voters: p.option("voters").hosts(), learners: p.option("learners").hosts(),
		count: p.option("count").number(1, maxHosts), file: p.optional("FILE").file(),
		negated: p.under("!"), waits: p.under("eventually"),
	}
	if c.file != "" || p.has("voters") || p.has("count") {
		p.asserts()
	}
	if p.has("learners") && !p.has("voters") {
		p.problemf("-learners describes only part of the table; add -voters=HOSTS")
	}
	f, archived := p.archived(c.file)
	c.recordable = archived && !slices.ContainsFunc(p.outer, func(prefix string) bool { return prefix != "eventually" })
	switch {
	case !archived || !p.vetting:
	case strings.TrimSpace(f.Text) != "":
		if !p.firstUse(f, "table") {
			break
		}
		_, err := reports.ParseTable([]byte(f.Text))
		if bad, ok := errors.AsType[*reports.TableError](err); ok {
			p.problemIn(f, bad.Line, bad.Reason)
		}
	case !c.recordable && !p.recorded[c.file]:
		p.problemf("the table %s is empty, and --update does not fill it from this line; paste the output of %q", show(c.file), "etcdctl member list")
	}
	p.recorded[c.file] = p.recorded[c.file] || c.recordable
	return c.perform
}

func (c membersCheck) perform(s *step) error {
	s.record = nil
	opts, err := c.options(s)
	if err != nil {
		return err
	}
	got, err := s.world.Members(opts)
	if got != nil {
		s.print(got.String()+"\n", "")
	}
	if err == nil && c.file != "" && opts.Table == nil {
		err = fmt.Errorf("the file %s is empty; run with --update to fill it in with:\n%s", c.file, got)
	}
	switch {
	case err == nil && !c.negated:
		s.locked(func() { s.matched[c.file] = true })
	case isFailure(err) && got != nil && c.recordable && s.opts.Update && s.knownBug == nil:
		s.record = func(failure error) error { return c.record(s, opts, got, failure) }
	}
	return err
}

// options leaves Table nil if the file is empty.
func (c membersCheck) options(s *step) (opts world.MembersOptions, err error) {
	opts.Count = c.count
	if opts.From, err = s.resolveOne(c.from); err != nil {
		return opts, err
	}
	if opts.Voters, err = s.resolve(c.voters); err != nil {
		return opts, err
	}
	if opts.Learners, err = s.resolve(c.learners); err != nil || c.file == "" {
		return opts, err
	}
	data, err := s.world.ReadFile(c.file)
	if isFailure(err) {
		return opts, outcome.Badf("%s", err.Error())
	}
	if err != nil || strings.TrimSpace(string(data)) == "" && c.recordable {
		return opts, err
	}
	if opts.Table, err = reports.ParseTable(data); err != nil {
		return opts, outcome.Badf("%s: %w", c.file, err)
	}
	return opts, nil
}

// record makes got the file's table, if that alone cures the line's failure.
func (c membersCheck) record(s *step, opts world.MembersOptions, got reports.Table, failure error) error {
	var taken bool
	s.locked(func() { taken = s.matched[c.file] })
	if taken {
		return fmt.Errorf("%w\nnot updated: an earlier line needs %s as it is; give this line a file of its own", failure, c.file)
	}
	text := got.String() + "\n"
	if opts.Table != nil {
		text = opts.Table.Rewrite(got)
	}
	var err error
	if opts.Table, err = reports.ParseTable([]byte(text)); err != nil {
		return fmt.Errorf("%w\nnot updated: the new table cannot be read back: %w", failure, err)
	}
	check := func() error {
		_, err := s.world.Members(opts)
		return err
	}
	if err = check(); err == nil && c.waits {
		err = s.world.Always(steadyFor, check)
	}
	if err != nil {
		return fmt.Errorf("%w\nnot updated, since the line would still fail: %w", failure, err)
	}
	s.tables[c.file] = text
	s.locked(func() { s.matched[c.file] = true })
	return s.world.WriteFile(c.file, []byte(text))
}
