package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// steps words the plan. It is the only place that tells the reader to give up a data directory.
func (p plan) steps() string {
	var rest []string
	switch p.method {
	case nothing:
		return ""
	case refound:
		rest = []string{
			"No member has served yet, so none has newer data than another, nor any write.",
			fmt.Sprintf("Empty %s on %s, and start them with --initial-cluster-state=new.", p.dirs(), named(p.join)),
		}
	case replace:
		rest = p.replacing()
	case rebuild:
		rest = slices.Concat(p.choosing(), p.founding(), p.joining(), p.salvaging())
	case fromBackup:
		rest = slices.Concat([]string{
			fmt.Sprintf("No member that can be reached has data, so the newest is in a backup. Call the one with the highest "+
				"revision in `%s snapshot status FILE -w json` BACKUP.%s", p.release.fileTool(), p.release.toolNote()),
			fmt.Sprintf("On %s, %s", p.stop[0].Name, p.restoring("BACKUP", p.stop[:1])),
		}, p.joining())
	case replaceOrRebuild:
		rest = slices.Concat(p.replacingUnseen(), p.choosing(), p.founding(), p.joining(), p.salvaging())
	case rebuildUnseen:
		rest = slices.Concat(p.choosing(), p.founding(), p.joining(), p.salvaging())
	}
	who := cmp.Or(named(p.stop), "every member")
	if p.method == replaceOrRebuild {
		who = "the member"
	}
	return numbered(append([]string{p.copying(who)}, rest...))
}

func (p plan) copying(who string) string {
	text := fmt.Sprintf("Take a copy first: stop etcd on %s with SIGTERM, keep it stopped, and run `cp -a %[2]s %[2]s.copy` "+
		"wherever that directory exists. Move an earlier copy out of the way.", who, p.dir())
	if p.dir() == "DIR" {
		text += " DIR is the member's --data-dir."
	}
	if p.separateWAL() {
		text += " Copy its --wal-dir too, if it has one."
	}
	return text
}

// replacing keeps the cluster, and has some members join it anew.
func (p plan) replacing() []string {
	var steps []string
	ctl, via := p.release.etcdctl(), cmp.Or(p.leader, p.keepers[0]).Name
	if len(p.revive) > 0 {
		steps = append(steps, fmt.Sprintf("Bring %s back on the present data. Do not go on with too few voters for a quorum.", named(p.revive)))
	}
	switch {
	case p.leader != nil:
		steps = append(steps, fmt.Sprintf("%s leads a quorum, so it has its cluster's newest data. Run `%s snapshot save backup.db` there.", via, ctl))
	case len(p.awaited) == len(p.join):
		steps = append(steps, fmt.Sprintf("The cluster's newest data is on %s. Leave it as it is.", named(p.keepers)))
	default:
		steps = append(steps, fmt.Sprintf("Go on only once `%s endpoint health` passes on %s. Its leader then has the newest data.", ctl, via))
	}
	for _, m := range without(p.join, p.awaited) {
		if row, listed := p.rows[m]; listed {
			steps = append(steps, fmt.Sprintf("On %s, run `%s member remove %x`, which is %s.", via, ctl, row.ID, m.Name))
		}
	}
	if len(p.awaited) > 0 {
		steps = append(steps, fmt.Sprintf("The cluster already expects %s. Empty %s there, and start etcd with "+
			"--initial-cluster-state=existing and every member in --initial-cluster.", named(p.awaited), p.dirs()))
	}
	return slices.Concat(steps, p.joining(), p.salvaging())
}

// replacingUnseen leaves it to the reader to see whether the cluster can do without the member.
func (p plan) replacingUnseen() []string {
	return []string{
		fmt.Sprintf("If `%[1]s endpoint health` passes on another voter, there is a quorum, and its leader has the newest data, "+
			"unless that cluster was forced, restored or founded anew. If it was not: run `%[1]s snapshot save backup.db` there, "+
			"and `%[1]s member remove ID` if `%[1]s member list` has the member. Then skip to the step that joins it.", p.release.etcdctl()),
		"If it is the only member, or no quorum can be brought back, or the cluster was forced, restored or founded anew: " +
			"stop and copy every member as in step 1.",
	}
}

// choosing names the member with the newest data, or says how to find it.
func (p plan) choosing() []string {
	var steps []string
	if len(p.off) > 0 {
		steps = append(steps, fmt.Sprintf("Newer writes may be on %s, where the power is off. If a disk there can still be read, "+
			"start that member and diagnose again.", named(p.off)))
	}
	switch {
	case p.byLog:
		end, _ := p.sources[0].logEnd()
		return append(steps, fmt.Sprintf("%s has the newest data: no other log goes past its own, which ends at index %d of term %d.",
			p.sources[0].Name, end.Index, end.Term))
	case len(p.sources) == 1:
		return append(steps, p.sources[0].Name+" has the newest data, as no other member at hand has any.")
	}
	killed := named(only(without(p.sources, p.unforced), (*member).wasKilled))
	if len(p.members) == 0 {
		killed = "any member that was killed"
	}
	if killed != "" {
		steps = append(steps, fmt.Sprintf("After a kill a database may trail its log. Start etcd on %s, one at a time, and stop it after 10 seconds.", killed))
	}
	return append(steps, fmt.Sprintf("Find the newest data: run `%s snapshot status %s/member/snap/db -w json` on %s. "+
		"Call the member with the highest revision NEWEST, and among equals prefer a voter with sound data.%s",
		p.release.fileTool(), p.dir(), cmp.Or(named(p.sources), "every member"), p.release.toolNote()))
}

// founding makes a cluster of one from the newest data.
func (p plan) founding() []string {
	source := "NEWEST"
	if len(p.sources) == 1 {
		source = p.sources[0].Name
	}
	force := fmt.Sprintf("Start %s once with --force-new-cluster, and take the flag away as soon as it serves. "+
		"That drops the last writes in its log if it never learned that they were committed.", source)
	restore := p.restoring(p.dir()+".copy/member/snap/db", p.unforced) +
		" If the database does not open, or a backup has a higher revision, restore the backup in its place."
	switch {
	case len(p.members) == 0:
		return []string{force + " But never force a learner, or a member with damaged data. If NEWEST is one, " + restore}
	case len(p.unforced) == 0:
		return []string{force}
	case len(p.unforced) == len(p.sources):
		return []string{fmt.Sprintf("A learner, or a member with damaged data, cannot be forced. On %s, %s", source, restore)}
	}
	return []string{fmt.Sprintf("%s But never force a learner, or a member with damaged data: %s. If NEWEST is one, %s", force, named(p.unforced), restore)}
}

// restoring makes a cluster of one from a database, on one of some members.
func (p plan) restoring(file string, on []*member) string {
	name, url, legend := identity(on)
	wal := ""
	if p.separateWAL() {
		wal = " Give the restore its --wal-dir too, if it has one."
	}
	return fmt.Sprintf("empty %s, run `%s snapshot restore %s --skip-hash-check --data-dir=%s --name=%[5]s --initial-cluster=%[5]s=%[6]s "+
		"--initial-advertise-peer-urls=%[6]s`, and start etcd.%s%s", p.dirs(), p.release.fileTool(), file, p.dir(), name, url, legend, wal)
}

// joining adds the members that gave up their data.
func (p plan) joining() []string {
	join := without(p.join, p.awaited)
	var steps []string
	switch {
	case len(p.members) == 0:
		steps = append(steps, "Join each member that is now outside the cluster"+p.howToJoin(nil))
	case p.method == rebuild && len(p.sources) > 1:
		steps = append(steps, "Join "+named(join)+", except NEWEST"+p.howToJoin(join))
	case len(join) > 0:
		steps = append(steps, "Join "+named(join)+p.howToJoin(join))
	}
	if len(p.off) > 0 {
		steps = append(steps, fmt.Sprintf("Never let %s start on the old data. If such a host returns, copy its data as in step 1, "+
			"and join it as a new member.", named(p.off)))
	}
	return steps
}

func (p plan) howToJoin(members []*member) string {
	name, url, legend := identity(members)
	ctl, learner, promote, pace := p.release.etcdctl(), "", "", ""
	if !p.release.before(4) && !p.asVoter {
		learner, promote = " --learner", fmt.Sprintf(" If it is to vote, run `%s member promote ID` once it has caught up.", ctl)
	}
	if len(members) != 1 {
		pace = ", one at a time"
	}
	return fmt.Sprintf("%s: empty %s there, run `%s member add %s%s --peer-urls=%s` on a voter that serves, and start it with the "+
		"settings that this prints, and no discovery flag.%s%s", pace, p.dirs(), ctl, name, learner, url, promote, legend)
}

// salvaging says how to get back the writes of a history that was given up.
func (p plan) salvaging() []string {
	var groups []string
	for _, group := range p.apart {
		groups = append(groups, "that of "+named(group))
	}
	text := "There is more than one history: " + strings.Join(groups, "; ") + "."
	switch {
	case len(p.members) == 0:
		text = "If members have served in different clusters, or after a forced start, there is more than one history."
	case len(groups) == 0:
		return nil
	}
	const client = "http://127.0.0.1:23790"
	return []string{fmt.Sprintf("%s etcd cannot merge them, so one that was given up may hold writes that the cluster now lacks. "+
		"On its member with the highest revision, run `%s snapshot restore %[3]s.copy/member/snap/db --skip-hash-check --data-dir=%[3]s.read`, "+
		"then `etcd --data-dir=%[3]s.read --listen-peer-urls=http://127.0.0.1:23800 --listen-client-urls=%[4]s --advertise-client-urls=%[4]s`. "+
		"Read its keys with `%[5]s --endpoints=%[4]s get '' --prefix`, and put those that you need into the cluster.",
		text, p.release.fileTool(), p.dir(), client, p.release.etcdctl())}
}

// identity returns the name and peer URL of one member, or else placeholders and their meaning.
func identity(members []*member) (name, url, legend string) {
	const meaning = " NAME and URL are its name and its peer URL."
	if len(members) != 1 {
		return "NAME", "URL", meaning
	}
	name, url = shellWord(members[0].cfg.Name(), "NAME"), shellWord(members[0].cfg.peerURL().raw, "URL")
	if name == "NAME" || url == "URL" {
		return name, url, meaning
	}
	return name, url, ""
}

// dir returns the data directory if all members have the same absolute one, or else a placeholder.
func (p plan) dir() string {
	if len(p.members) == 0 {
		return "DIR"
	}
	dir := p.members[0].cfg.DataDir()
	if !strings.HasPrefix(dir, "/") || slices.ContainsFunc(p.members, func(m *member) bool { return m.cfg.DataDir() != dir }) {
		return "DIR"
	}
	// With a final slash, DIR.copy would lie inside the directory that gets emptied.
	return shellWord(cmp.Or(strings.TrimRight(dir, "/."), "DIR"), "DIR")
}

// dirs names all that holds a member's data.
func (p plan) dirs() string {
	if p.separateWAL() {
		return p.dir() + " and any --wal-dir"
	}
	return p.dir()
}

// separateWAL reports whether some member may keep its log outside its data directory.
func (p plan) separateWAL() bool {
	return len(p.members) == 0 || slices.ContainsFunc(p.members, func(m *member) bool { return m.cfg.Get("wal-dir") != "" })
}

// shellWord returns a setting for a command that will be pasted, or a placeholder if a shell might read more into it.
func shellWord(text, placeholder string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/:._-"
	if text == "" || strings.Trim(text, plain) != "" {
		return placeholder
	}
	return text
}
