package diagnose_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/reports"
)

const dataDir = "/var/lib/etcd"

// A reader follows the text of a cure by adding lines to a scenario. It takes the members, the
// commands and their order from the text, and knows only what an operator would: the hosts,
// their addresses, and which member complained. To see a command's output it runs the scenario so far.
type reader struct {
	t       *testing.T
	script  string
	hosts   []string // those that are powered on
	addrs   map[string]string
	patient string // the member whose log was explained

	copied    []string
	inside    []string // the members of the cluster that goes on
	newest    string
	revisions map[string]int
	skipping  bool   // up to the step that joins
	salvaged  string // the keys of histories that were given up
}

func newReader(t *testing.T, script string, r *reports.Result) *reader {
	rd := &reader{t: t, script: script, addrs: map[string]string{}, revisions: map[string]int{}}
	on := map[string]bool{}
	for _, e := range r.Events {
		switch {
		case e.Kind == reports.KindHost:
			rd.addrs[e.Host] = e.Addrs[0]
		case e.Kind == reports.KindStart && e.Program == "etcd":
			on[e.Host] = true
		case e.Kind == reports.KindPowerOff:
			delete(on, e.Host)
		}
	}
	rd.hosts = slices.Sorted(maps.Keys(on))
	return rd
}

func (rd *reader) do(format string, args ...any) { rd.script += fmt.Sprintf(format, args...) + "\n" }

// look runs the scenario so far and some more lines, and returns what those printed.
func (rd *reader) look(lines string) string {
	rd.t.Helper()
	r := simulate(rd.t, "followed", rd.script+lines+"\n")
	if r.Status != reports.Pass {
		rd.t.Fatalf("the cure cannot be followed:\n%s%s\n%s", rd.script, lines, report(r))
	}
	out := ""
	for _, e := range r.Events {
		if e.Kind == reports.KindOutput && e.Line > strings.Count(rd.script, "\n") {
			out += e.Text + "\n"
		}
	}
	return out
}

// named returns the hosts that a phrase stands for.
func (rd *reader) named(phrase string) []string {
	switch phrase {
	case "every member":
		return rd.hosts
	case "the member":
		return []string{rd.patient}
	case "each member that is now outside the cluster":
		return slices.DeleteFunc(slices.Clone(rd.hosts), func(h string) bool { return slices.Contains(rd.inside, h) })
	}
	phrase, except := strings.CutSuffix(phrase, ", except NEWEST")
	hosts := regexp.MustCompile(`\bn\d\b`).FindAllString(strings.ReplaceAll(phrase, "NEWEST", rd.newest), -1)
	return slices.DeleteFunc(hosts, func(h string) bool { return except && h == rd.newest })
}

// command returns the step's command that holds a word, with the placeholders filled in for a host.
func (rd *reader) command(step, word, host string) string {
	rd.t.Helper()
	for _, m := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(step, -1) {
		if strings.Contains(m[1], word) {
			return strings.NewReplacer("DIR", dataDir, "NAME", host, "URL", "http://"+rd.addrs[host]+":2380", "BACKUP", "/backup.db").Replace(m[1])
		}
	}
	rd.t.Fatalf("no command with %q in: %s", word, step)
	return ""
}

func (rd *reader) copy(hosts []string) {
	for _, h := range hosts {
		if !slices.Contains(rd.copied, h) {
			rd.copied = append(rd.copied, h)
			rd.do("shutdown %s\nmkdir %[1]s%s\ncp %[1]s%[2]s %[1]s%[2]s.copy", h, dataDir)
		}
	}
}

func (rd *reader) empty(host string) {
	rd.t.Helper()
	if !slices.Contains(rd.copied, host) {
		rd.t.Fatalf("the cure empties %s, of which it took no copy", host)
	}
	rd.do("rm %s%s", host, dataDir)
}

func (rd *reader) restore(step, host string) {
	rd.empty(host)
	rd.do("on %s %s\nstart %[1]s\neventually healthy %[1]s", host, rd.command(step, "snapshot restore", host))
	rd.inside = []string{host}
}

// revision runs a command on a host, and returns the revision that it prints, or zero.
func (rd *reader) revision(host, command string) int {
	m := regexp.MustCompile(`"revision":(\d+)`).FindStringSubmatch(rd.look("try on " + host + " " + command))
	if m == nil {
		return 0
	}
	n, _ := strconv.Atoi(m[1]) // it is all digits
	return n
}

// follow carries out every numbered step, and fails on one that it cannot read.
func (rd *reader) follow(cure string) {
	rd.t.Helper()
	steps := strings.Split(cure, "\n")[1:]
	if len(steps) == 0 || !strings.HasPrefix(steps[0], "1. Take a copy") {
		rd.t.Fatalf("want steps that begin with a copy, got: %s", cure)
	}
	for _, step := range steps {
		_, step, _ = strings.Cut(step, ". ")
		rd.skipping = rd.skipping && !strings.HasPrefix(step, "Join ")
		if !rd.skipping && !rd.request(step) && !rd.prepare(step) && !rd.change(step) {
			rd.t.Fatalf("cannot read the step: %s", step)
		}
	}
}

// matcher returns a function that reports whether the step begins with a pattern, and sets groups.
func matcher(step string, groups *[]string) func(string) bool {
	return func(pattern string) bool {
		*groups = regexp.MustCompile("^" + pattern).FindStringSubmatch(step)
		return *groups != nil
	}
}

// request follows the steps of a cure that stops no member.
func (rd *reader) request(step string) bool {
	var m []string
	switch is := matcher(step, &m); {
	case is("Take a copy: run .* on (n\\d), which leads"):
		rd.do("leader %s\non %[1]s %s", m[1], rd.command(step, "snapshot save", m[1]))
		rd.inside = []string{m[1]}
	case is("Run `etcdctl member remove ID`"):
		rd.do("eventually member remove -via=%s %s", rd.inside[0], rd.patient)
	case is("Drop the history"):
		h := rd.inside[0]
		revision := strconv.Itoa(rd.revision(h, rd.command(step, "endpoint status", h)))
		rd.do("on %s %s", h, strings.Replace(rd.command(step, "compact", h), "REVISION", revision, 1))
		rd.do("on %s %s\non %[1]s %[3]s", h, rd.command(step, "defrag", h), rd.command(step, "disarm", h))
	default:
		return false
	}
	return true
}

// prepare follows the steps that copy and compare.
func (rd *reader) prepare(step string) bool {
	var m []string
	switch is := matcher(step, &m); {
	case is("Take a copy first: stop etcd on (.*) with SIGTERM.*`cp -a (DIR DIR|" + dataDir + " " + dataDir + ").copy`"):
		rd.copy(rd.named(m[1]))
	case is("If it is the only member, .*stop and copy every member"):
		rd.copy(rd.hosts)
	case is("If `etcdctl endpoint health` passes on another voter"):
		others := slices.DeleteFunc(slices.Clone(rd.hosts), func(h string) bool { return h == rd.patient })
		if len(others) > 0 && strings.Contains(rd.look("try on "+others[0]+" etcdctl endpoint health"), "is healthy") {
			rd.do("on %s %s\neventually member remove -via=%[1]s %[3]s", others[0], rd.command(step, "snapshot save", ""), rd.patient)
			rd.inside, rd.skipping = others, true
		}
	case is("Bring (.*) back on the present data"):
		rd.do("start %s", strings.Join(rd.named(m[1]), " "))
	case is("(n\\d) leads a quorum"):
		rd.do("on %s %s", m[1], rd.command(step, "snapshot save", m[1]))
		rd.inside = []string{m[1]}
	case is("Go on only once .* passes on (n\\d)"):
		rd.do("eventually on %s %s", m[1], rd.command(step, "health", m[1]))
		rd.inside = []string{m[1]}
	case is("After a kill .* Start etcd on (.*), one at a time"):
		for _, h := range rd.named(m[1]) {
			rd.do("start %s\nsleep 10s\nshutdown %[1]s", h)
		}
	case is("Find the newest data: run `.*` on (.*?)\\. Call the member with the highest revision NEWEST"):
		for _, h := range rd.named(m[1]) {
			rd.revisions[h] = rd.revision(h, rd.command(step, "snapshot status", h))
			if rd.revisions[h] > rd.revisions[rd.newest] {
				rd.newest = h
			}
		}
	case is("(n\\d) has the newest data"), is("The cluster's newest data is on (n\\d)"):
		rd.newest = m[1]
	case is("Newer writes may be on"), is("Never let"), is("No member (has served|that can be reached)"):
		// There is nothing to do.
	default:
		return false
	}
	return true
}

// change follows the steps that give up data, or get it back.
func (rd *reader) change(step string) bool {
	var m []string
	switch is := matcher(step, &m); {
	case is("Start (\\w+) once with --force-new-cluster(?:.*damaged data(: .*?)?\\. If NEWEST is one)?"):
		h := rd.named(m[1])[0]
		if slices.Contains(rd.named(m[2]), h) || strings.Contains(step, "damaged data. If") && h == rd.patient {
			rd.restore(step, h)
			break
		}
		rd.do("flags %s --force-new-cluster\nstart %[1]s\neventually healthy %[1]s\nflags -unset %[1]s --force-new-cluster", h)
		rd.inside = []string{h}
	case is("(?:A learner.*cannot be forced. )?On (\\w+), empty"):
		rd.restore(step, rd.named(m[1])[0])
	case is("On (n\\d), run `etcdctl member remove"):
		rd.do("eventually on %s %s", m[1], rd.command(step, "member remove", m[1]))
	case is("Empty .* on (.*), and start them with (--\\S+)\\.$"), is("The cluster already expects (.*?)\\. Empty .* with (--\\S+) and"):
		for _, h := range rd.named(m[1]) {
			rd.empty(h)
			rd.do("flags %s %s\nstart %[1]s", h, m[2])
		}
	case is("Join (.*?)(, one at a time)?: empty"):
		for _, h := range rd.named(m[1]) {
			rd.join(step, h)
		}
	case is("There is more than one history: (.*?)\\. etcd cannot merge"):
		for group := range strings.SplitSeq(m[1], ";") {
			rd.salvage(step, rd.named(group))
		}
	case is("If members have served in different clusters"):
		// The cases that are explained from logs have one history with writes.
	default:
		return false
	}
	return true
}

func (rd *reader) join(step, host string) {
	rd.empty(host)
	add := fmt.Sprintf("eventually on %s %s", rd.inside[0], rd.command(step, "member add", host))
	printed := regexp.MustCompile(`ETCD_INITIAL_CLUSTER="(.*)"`).FindStringSubmatch(rd.look(add))
	if printed == nil {
		rd.t.Fatalf("%s printed no settings", add)
	}
	rd.do("%s", add)
	rd.do("flags %s --initial-cluster=%s --initial-cluster-state=existing\nstart %[1]s\neventually healthy %[1]s", host, printed[1])
	if strings.Contains(step, "member promote") {
		rd.do("eventually member promote %s", host)
	}
}

func (rd *reader) salvage(step string, group []string) {
	h := slices.MaxFunc(group, func(a, b string) int { return rd.revisions[a] - rd.revisions[b] })
	if slices.Contains(group, rd.inside[0]) {
		return
	}
	rd.salvaged += rd.look(fmt.Sprintf("on %s %s\nafter 0s try on -timeout=5s %[1]s %[3]s\neventually on %[1]s %[4]s",
		h, rd.command(step, "snapshot restore", h), rd.command(step, "etcd --data-dir", h), rd.command(step, "--prefix", h)))
}
