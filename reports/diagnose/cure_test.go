package diagnose_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/diagnose"
)

// note returns the value of a line "# KEY: VALUE" of a scenario, or "".
func note(source, key string) string {
	_, rest, _ := strings.Cut(source, "# "+key+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

// breaking runs a scenario that must fail at its last line with a cause. It returns that cause,
// and the scenario as one that passes.
func breaking(t *testing.T, source, id string) (reports.Diagnosis, string, *reports.Result) {
	t.Helper()
	r := simulate(t, "broken", source)
	if r.Status != reports.Fail || r.Line != strings.Count(source, "\n") || firstCause(r) != id {
		t.Fatalf("want a failure at the last line with the cause %s, got:\n%s", id, report(r))
	}
	last := strings.LastIndex(strings.TrimSuffix(source, "\n"), "\n") + 1
	return r.Diagnosis[0], source[:last] + "try " + source[last:], r
}

func explained(t *testing.T, log string) reports.Diagnosis {
	t.Helper()
	var logs diagnose.Logs
	if err := logs.Read("log", strings.NewReader(log)); err != nil || len(logs.Causes()) == 0 {
		t.Fatalf("want a cause, got none and the error %v", err)
	}
	return logs.Causes()[0]
}

func logOf(r *reports.Result, host string) string {
	var log strings.Builder
	for _, e := range r.Events {
		if e.Kind == reports.KindLog && e.Host == host && e.Program == "etcd" {
			log.WriteString(e.Text + "\n")
		}
	}
	return log.String()
}

func TestFollowingACureLosesNoWrite(t *testing.T) {
	cases, err := txtar.ParseFile("testdata/cures.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases.Files {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			source := string(c.Data)
			id, _, _ := strings.Cut(c.Name, "/")
			d, script, r := breaking(t, source, id)
			t.Log(d.Cause, "\n", d.Cure)
			if !strings.Contains(d.Cause, note(source, "cause")) || !strings.Contains(d.Cure, note(source, "cure")) {
				t.Errorf("want %q in the cause and %q in the cure", note(source, "cause"), note(source, "cure"))
			}
			script += note(source, "first") + "\n"
			rd := newReader(t, script, r)
			rd.patient = note(source, "unwanted")
			rd.follow(d.Cure)
			rd.checkWrites(source)

			if host := note(source, "explain"); host != "" {
				d = explained(t, logOf(r, host))
				t.Log(d.Cure)
				rd = newReader(t, script, r)
				rd.patient = host
				rd.follow(d.Cure)
				rd.checkWrites(source)
			}
		})
	}
}

// checkWrites wants one cluster that takes writes. Each precious key must be on every member,
// unless the cure showed how to read it from a history that it gave up.
func (rd *reader) checkWrites(source string) {
	rd.t.Helper()
	rd.do("eventually healthy %s\neventually on %s etcdctl put after 1\nclusters 1", strings.Join(rd.hosts, " "), rd.hosts[0])
	for _, key := range regexp.MustCompile(`put (precious\d?)`).FindAllStringSubmatch(source, -1) {
		if slices.Contains(strings.Fields(rd.salvaged), key[1]) {
			continue
		}
		for _, h := range rd.hosts {
			rd.do("on -stdout=^%s$ %s etcdctl get %[1]s --consistency=s", key[1], h)
		}
	}
	rd.look("")
}

func TestANewAuthorityTakesARestart(t *testing.T) {
	d, script, _ := breaking(t, `cluster -tls n1 n2
cert -ca=other n2
trust n2 ca other
start n1 n2
eventually -within=2s healthy n2
`, "tls-unknown-authority")
	script += "trust n1 ca other\n"
	if strings.Contains(d.Cure, "restart each member or client whose file changed") {
		script += "shutdown n1\nstart n1\n"
	}
	if r := simulate(t, "cured", script+"eventually -within=15s healthy n1 n2\n"); r.Status != reports.Pass {
		t.Errorf("%s\n%s", d.Cure, report(r))
	}
}

func TestCuresFitTheRelease(t *testing.T) {
	const learners, wal = "etcdserver: too many learner members in cluster", "wal: crc mismatch"
	for _, c := range []struct{ version, failure, want, never string }{
		{"3.5.21", learners, "snapshot save", "--max-learners"},
		{"3.5.21", "membership: too many learner members in cluster", "late 3.5", "--max-learners"},
		{"3.6.0", learners, "--max-learners", "From 3.6 on"},
		{"", learners, "From 3.6 on, --max-learners", "etcdutl"},
		{"3.5.0", wal, "`etcdutl snapshot restore", "etcdctl snapshot restore"},
		{"3.4.23", wal, "`etcdctl snapshot status", "etcdutl"},
		{"3.3.15", wal, "`ETCDCTL_API=3 etcdctl snapshot restore", "--learner"},
		{"", wal, "Before 3.5, write", "--max-learners"},
	} {
		log := `{"level":"info","msg":"starting an etcd server","etcd-version":"` + c.version + `"}` + "\n"
		if c.version < "3.5" {
			log = "2026-01-01 00:00:00.000000 I | etcdmain: etcd Version: " + c.version + "\n"
		}
		cure := explained(t, log+`{"level":"fatal","caller":"etcdmain/etcd.go:1","msg":"failed","error":"`+c.failure+`"}`+"\n").Cure
		if !strings.Contains(cure, c.want) || strings.Contains(cure, c.never) {
			t.Errorf("on %q want %q and not %q, got: %s", c.version, c.want, c.never, cure)
		}
	}
}

// A rule must return a repair or a guarded for such steps, so that they come after a copy.
func TestNoRuleWordsAHarmfulStep(t *testing.T) {
	harmful := regexp.MustCompile(`(?i)\b(wipe|delete|erase|overwrite|restore|compact|defrag\w*|rm|member remove|max-learners|` +
		`(remove|replace|empty|clear) (it|its|them|the (\w+ )?(member|voter|learner|data))|start \w+ empty|` +
		`force (a|it|the)|with --force-new-cluster)\b`)
	for _, old := range []string{"Wipe it.", "Run member remove.", "Start or remove them.", "start it empty", "start a survivor once with --force-new-cluster"} {
		if !harmful.MatchString(old) {
			t.Errorf("the check misses %q", old)
		}
	}
	files, _ := filepath.Glob("*.go") // the pattern is well formed
	checked := 0
	for _, file := range files {
		if file == "cure.go" || file == "steps.go" || strings.HasSuffix(file, "_test.go") {
			continue
		}
		positions := token.NewFileSet()
		tree, err := parser.ParseFile(positions, file, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		var quoted token.Pos
		for node := range ast.Preorder(tree) {
			if field, ok := node.(*ast.KeyValueExpr); ok && slices.Contains([]string{"phrases", "elsewhere"}, fmt.Sprint(field.Key)) {
				quoted = field.End() // these are etcd's words
			}
			if text, ok := node.(*ast.BasicLit); ok && text.Kind == token.STRING && text.Pos() > quoted {
				checked++
				if word := harmful.FindString(text.Value); word != "" {
					t.Errorf("%s says %q; use a repair or a guarded", positions.Position(text.Pos()), word)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("found no text to check")
	}
}
