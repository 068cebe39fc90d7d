package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
)

// A cure is what to do about a cause. Its text is made last, when all causes are known.
//
// A rule never words a step that removes or overwrites data. It returns a repair or a
// guarded, whose text begins with a copy and says where the newest data is.
type cure interface{ spell(*situation) string }

// A situation is what is known of the cluster that a cure must fit.
type situation struct {
	scene   *scene // nil if there are only logs
	release release
	unfit   []*member         // those whose data some cause rules out
	told    map[string]string // the cause that first gave each list of steps
	id      string            // the cause whose cure is being spelled
}

// An advice is a cure that removes and overwrites nothing.
type advice string

func (a advice) spell(*situation) string { return string(a) }

// A learnerLimit is a cure followed by the flag that allows more learners, if the release has it.
type learnerLimit struct{ cure }

func (l learnerLimit) spell(at *situation) string {
	text := l.cure.spell(at)
	switch {
	case at.release.before(6):
		return text
	case at.release.oldest == 0:
		return "From 3.6 on, --max-learners allows more. " + text
	}
	return "--max-learners allows more. " + text
}

// A skipAddressCheck is an advice that ends in the flag with which peers may dial from any address.
type skipAddressCheck struct{ first advice }

func (s skipAddressCheck) spell(at *situation) string {
	flag := "--peer-skip-client-san-verification"
	switch {
	case at.release.oldest == 0, at.release.before(6) && at.release.newest >= 6:
		flag += " (before 3.6, --experimental-peer-skip-client-san-verification)"
	case at.release.before(6):
		flag = "--experimental-peer-skip-client-san-verification"
	}
	return fmt.Sprintf("%s set %s on every member. Any certificate of the trusted authority then passes as a peer's, "+
		"so keep that authority for peers, or set --peer-cert-allowed-cn.", s.first, flag)
}

// A k3sReset is a cure whose last resort is the reset of k3s and RKE2, which forces a new cluster.
type k3sReset struct{ first advice }

func (k k3sReset) spell(*situation) string {
	return string(k.first) + " If neither can be done:" + numbered([]string{
		"Take a copy first: stop k3s on every server, and copy /var/lib/rancher/k3s/server there. For RKE2, read rke2 for k3s.",
		"On the server that ran last, and so has the newest data, run `k3s server --cluster-reset`, and start k3s. " +
			"That drops all other servers from the cluster, with any write that only they hold.",
		"On each other server, empty server/db, and start k3s so that it joins anew.",
	})
}

// A guarded is a cure whose last resort is a request that takes something from a serving cluster.
type guarded struct {
	first advice
	last  removal
}

// A removal is a request that takes something from a cluster for good.
type removal int

const (
	dropMember removal = iota
	dropHistory
)

func (g guarded) spell(at *situation) string {
	newest := "the leader, which has the newest data (`" + at.release.etcdctl() + " endpoint status --cluster` shows it)"
	if at.scene != nil {
		leader := at.scene.leader()
		if leader == nil {
			return string(g.first) + " The cluster takes no change until it has a quorum."
		}
		newest = leader.Name + ", which leads and so has the newest data"
	}
	ctl := at.release.etcdctl()
	steps := []string{fmt.Sprintf("Take a copy: run `%s snapshot save backup.db` on %s.", ctl, newest)}
	switch g.last {
	case dropMember:
		steps = append(steps, fmt.Sprintf("Run `%[1]s member remove ID`, with its ID from `%[1]s member list`. This takes a quorum.", ctl))
	case dropHistory:
		steps = append(steps, fmt.Sprintf("Drop the history of all keys: run `%[1]s compact REVISION`, with the revision from "+
			"`%[1]s endpoint status -w json`, then `%[1]s defrag` on each member, then `%[1]s alarm disarm`.", ctl))
	}
	return string(g.first) + numbered(steps)
}

// A repair is a cure that gives up the data of some members. Its steps follow from the situation.
type repair struct {
	first advice // what to do, or to try, before the steps
	need  need
	unfit []*member // the members whose data cannot stay, if the rule knows them
}

// A need is what a repair must bring about.
type need int

const (
	soundMember need = iota // a member's data is damaged, gone, or that of another identity
	oneCluster              // members may have founded different clusters, or the wrong one
	newQuorum               // too many voters are lost
	anyData                 // no member has data
)

// of returns the repair for a member whose data cannot stay.
func (r repair) of(m *member) repair {
	r.unfit = []*member{m}
	return r
}

func (r repair) spell(at *situation) string {
	steps := at.plan(r.need).steps()
	if steps == "" && strings.HasSuffix(string(r.first), ":") {
		// The run does not show which member is meant.
		steps = plan{method: replaceOrRebuild, release: at.release}.steps()
	}
	if steps == "" {
		return string(r.first)
	}
	if id, ok := at.told[steps]; ok {
		return strings.TrimSpace(fmt.Sprintf("%s Follow the steps under [%s], which begin with a copy.", r.first, id))
	}
	at.told[steps] = at.id
	return cmp.Or(string(r.first), "Take these steps in order:") + steps
}

// numbered puts each step on a line of its own.
func numbered(steps []string) string {
	var text strings.Builder
	for i, step := range steps {
		fmt.Fprintf(&text, "\n%d. %s", i+1, step)
	}
	return text.String()
}

// A release is the range of minor versions that the members have logged, or zero if none has.
type release struct{ oldest, newest int }

// The lines in which etcd gives its version, from 3.5 on and before.
const (
	versionField = "starting an etcd server"
	versionLine  = "etcd Version: "
)

// note takes the version from a line, and reports whether it gave one.
func (r *release) note(line etcdlog.Line) bool {
	version, ok := strings.CutPrefix(line.Msg, versionLine)
	if !ok {
		version = line.Get("etcd-version")
	}
	if version == "" {
		return false
	}
	minor, ok := etcdconf.Version("v" + version).Minor()
	if ok {
		r.include(minor)
	}
	return ok
}

func (r *release) include(minor int) {
	if r.oldest == 0 || minor < r.oldest {
		r.oldest = minor
	}
	r.newest = max(r.newest, minor)
}

// before reports whether some member is known to be older than a minor version.
func (r release) before(minor int) bool { return r.oldest != 0 && r.oldest < minor }

// etcdctl returns the command for the v3 API.
func (r release) etcdctl() string {
	if r.before(4) {
		return "ETCDCTL_API=3 etcdctl"
	}
	return "etcdctl"
}

// fileTool returns the command that works on the files of a stopped member.
func (r release) fileTool() string {
	if r.before(5) && r.newest < 5 {
		return r.etcdctl()
	}
	return "etcdutl"
}

// toolNote says what to use in place of fileTool, if some member may lack it.
func (r release) toolNote() string {
	if r.oldest < 5 && r.fileTool() == "etcdutl" {
		return " Before 3.5, write ETCDCTL_API=3 etcdctl for etcdutl."
	}
	return ""
}
