package script

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
)

func mustParse(t *testing.T, text string) *Script {
	t.Helper()
	s, err := Parse("t.txtar", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func problemsOf(t *testing.T, text string) Problems {
	t.Helper()
	_, err := Parse("t.txtar", []byte(text))
	problems, ok := errors.AsType[Problems](err)
	if !ok {
		t.Fatalf("%s\ngot %v, want problems", text, err)
	}
	return problems
}

// Each case follows two good lines, and has one problem, on its last line
// unless its message starts with a number.
func TestVetMessages(t *testing.T) {
	for _, tc := range [][2]string{
		{"stop n1", `unknown command "stop"; use "shutdown HOSTS"`},
		{"exec ls", `cannot run this machine's programs`},
		{"etcdctl get k", `use "on HOST etcdctl ARGS..."`},
		{"eventually helthy n1", `unknown command "helthy"; did you mean "healthy"?`},
		{"frobnicate", `"etcdsim help" lists the commands`},
		{"member list", `use member add, member promote, member remove or member update`},
		{"reboot -hrad n1", `unknown option "-hrad"; did you mean "-hard"?`},
		{"reboot -hard=yes n1", `-hard takes no value`},
		{"reboot -down 5s n1", `-down needs its value in the same word: -down=D`},
		{"reboot -down=1s -down=2s n1", `-down is given twice`},
		{"exited n1 -code=1", `options come before arguments`},
		{"always healthy n1", `missing -for=D`},
		{"start", `missing HOSTS; usage: start [-program=NAME] HOSTS`},
		{"eventually", `missing the command`},
		{"elect n1 n2", `unexpected argument "n2"`},
		{"elect n1,n2", `want one host`},
		{"start N1", `unknown host "N1"; did you mean "n1"?`},
		{"start database", `declare it on an earlier line`},
		{"host n1 10.0.0.1", `already declared on line 1`},
		{"host .. 10.0.0.1", `".."`},
		{"host h 10.0.0", `want an IP address`},
		{"logged n1 n2", `"n2" is a host, but PATTERN belongs there`},
		{"trust n1 n2", `"n2" is a host, but CA belongs there`},
		{"logged n1 'a('", `missing closing ) in "a("`},
		{`on n1 etcdctl put k "v"`, `only single quotes quote`},
		{`flags n1 --name="a"`, `only single quotes quote`},
		{"logged n1 ‘ready’", `only single quotes quote`},
		{"logged n1 'ready", `never closed`},
		{"known-bug https://example.test/1#c2 boom", `would start a comment`},
		{"on n1 etcdctl get k | grep v", `there is no shell on this line, so "|" would be an argument`},
		{"dns fail servfail n2", `"n2" is a host, but a name in the DNS belongs there`},
		{"! dns remove n1.example.test AA", `want a type of record`},
		{"crash @follower,@follower", `the same host each time`},
		{"crash @follower @follower", `the same host each time`},
		{"rm n1/wal/*.wal", `a * in a path is not expanded`},
		{"sleep 5", `want a duration with a unit`},
		{"sleep -1s", `not negative`},
		{"net partition -loss=2 n1 n2", `a share above 0`},
		{"net partition n1 n1 n1", `a host always reaches itself`},
		{"net reset n1 n2 n9", `unknown host "n9"`},
		{"net partition n1 n1", `a host always reaches itself`},
		{"env ALL=n1\nstart $AL", `the variable "AL" is not set; did you mean "ALL"?`},
		{"start $HOME", `the variable "HOME" is not set`},
		{"stdout ${n1.ip", `a ${ in "${n1.ip" is never closed`},
		{"stdout ${n1.name}", `a host has no "name"`},
		{"stdout ${node.ip}", `unknown host "node"`},
		{"! start n1", `! does not apply`},
		{"eventually env A=b", `cannot follow eventually`},
		{"after 1s pick L @leader", `a concurrent step cannot use`},
		{"try after 1s start n1", `it returns at once`},
		{"eventually [sim] healthy n1", `a condition comes first`},
		{"[linux] start n1", `unknown condition "[linux]"`},
		{"[etcd>=three] start n1", `unknown condition`},
		{"[n1:sim] start n1", `unknown condition`},
		{"[N1:etcd>=3.6] start n1", `unknown host "N1" in the condition`},
		{"chaos -versions=v3.6.18", `add that to -faults`},
		{"chaos -hosts=@leader", `the hosts of clients`},
		{"chaos -programs=worker", `unknown program "worker"`},
		{"cluster-version n1 v3.6.18", `with two numbers`},
		{"[sim]", `put the command after it`},
		{"seed 3", `before the first command`},
		{"dns server 10.0.0.53", `before the first host`},
		{"client get c k", `unknown client "c"`},
		{"on n1 perl", `unknown program "perl"`},
		{"dns add a.test A 10.0.0", `not an IPv4 address`},
		{"dns fail timeout", `want servfail, refused, nxdomain, drop, drop-tcp or truncate`},
		{"members wants\n-- want --\n", `3: members: no file "wants"; did you mean "want"?`},
		{"! members want\n-- want --\n", `3: members: the table "want" is empty`},
		{"members want\n-- want --\nnonsense", `3: members: line 5, in want:`},
		{"dns zone z\n-- z --\na.test. A 10.0.0.1\nb.test. A x", `3: dns zone: line 6, in z:`},
		{"rm ../x", `leaves the work directory`},
		{"rm n1/../../x", `leaves the work directory`},
		{"env D=/etc\ngrep x $D/hosts", `leaves the work directory`},
		{"rm $WORK", `the work directory itself`},
		{"-- the cure --", `"the cure", which nothing uses; name it on a line`},
		{"-- nl/etc/hosts --", `there is no host "nl"; did you mean "n1"?`},
		{"-- etc/hosts --", `a host's file is HOST/PATH`},
		{"-- n1 --", `which nothing uses`},
		{"cp stdout saved\n-- stdout --", `which nothing uses`},
		{"pick L @leader\ngrep x $L/etc/hosts\n-- nl/etc/hosts --", `which nothing uses`},
		{"env F=n1/a\nexists $F\n-- a heading --", `which nothing uses`},
		{"try on n1 curl --http2 x", `unknown flag: --http2; this small curl knows --cacert`},
		{"! on n1 curl ftp://x", `only http and https`},
		{"! on n1 curl a b", `wants one URL`},
		{"! on n1 curl http://n[1-3]", `does not expand "[1-3]"`},
		{"! on n1 curl -w %{time_total} x", `knows only %{http_code}`},
		{"! on n1 dig +trace x.test", `unknown option +trace; this small dig knows`},
		{"! on n1 dig x.test axfr", `no zone transfers`},
		{"client open -on=n1 c\n! client events c PUT", `"c" watches nothing`},
		{"-- ../x --", `leaves the work directory`},
		{"-- /x --", `leaves the work directory`},
		{"-- --", `has no name`},
		{"-- a --\n-- a/b --", `collides with "a" of line 3`},
		{strings.Repeat("eventually ", maxPrefixes+1) + "healthy n1", `limit of 8 prefixes`},
	} {
		text, want := tc[0], tc[1]
		problems := problemsOf(t, "cluster n1 n2\nhealthy n1\n"+text)
		line := 3 + strings.Count(text, "\n")
		if strings.HasPrefix(want, "3: ") {
			line = 3
		}
		if len(problems) != 1 || problems[0].Line != line || !strings.Contains(problems.Error(), want) {
			t.Errorf("%s\ngot  %v\nwant one problem on line %d with: %s", text, problems, line, want)
		}
	}
}

func TestVetAccepts(t *testing.T) {
	for _, text := range []string{
		"healthy n1, n2 @leader",
		"!healthy n1",
		"on n1 etcdctl put k '|'",
		"dns fail servfail 'n2'",
		"net partition @leader n1 n2",
		"logged n1 'n2'",
		"exited n1 --initial-cluster",
		"stdout --initial-cluster",
		`on n1 etcdctl put k {"a":1}`,
		`dns add a.test TXT "two words"`,
		"pick L @leader\nnet partition $L n1\nlogged n1 $L\nstdout ${L.id}\ngrep x $L/etc/hosts",
		"[sim] host h 10.0.1.1\n[real] host h 10.0.1.2",
		"[etcd >= 3.6] [!real] start n1",
		"cp stdout saved\ncmp stdout $WORK/saved",
		"members want\n-- want --\n",
		"[sim] env F=a\n[real] env F=b\ncmp stdout want/$F\n-- want/a --\n-- want/b --\n",
		"cp conf n1/etc\n-- conf/a --\n-- n2/etc/any --\n",
		"cmp stdout 'two words'\n-- two words --\n",
		"on n1 curl -g http://[fd00::1]:2379/{a}",
		"after 1s when n1 ready try eventually ! healthy n1",
	} {
		if _, err := Parse("t.txtar", []byte("cluster n1 n2\nhealthy n1\n"+text)); err != nil {
			t.Errorf("%s\n%v", text, err)
		}
	}
}

func TestVetReportsEverythingAtOnce(t *testing.T) {
	var lines []int
	for _, p := range problemsOf(t, "cluster n1\nstop n1\nreboot -down=x n9\nmembers nope\n-- ../x --\n") {
		lines = append(lines, p.Line)
	}
	if want := []int{2, 3, 3, 4, 5}; !slices.Equal(lines, want) {
		t.Errorf("problems on lines %v, want %v", lines, want)
	}
}

func TestVetGivesUpOnAHopelessLine(t *testing.T) {
	line := "start"
	for i := range 1000 {
		line += fmt.Sprintf(" h%d", i)
	}
	if got := problemsOf(t, line); len(got) != maxLineProblems {
		t.Errorf("got %d problems, want %d", len(got), maxLineProblems)
	}
}

func TestScenarioMustAssert(t *testing.T) {
	for _, text := range []string{"", "# a comment", "cluster n1\nstart n1\ntry healthy n1\neventually sleep 1s\nmembers\ndns queries"} {
		if got := problemsOf(t, text).Error(); !strings.HasPrefix(got, "t.txtar: the scenario has no assertion") {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestLimits(t *testing.T) {
	numbered := func(format string, n int) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	for want, text := range map[string]string{
		"limit of 4 MiB":          strings.Repeat("#", maxFileBytes+1),
		"limit of 10000 commands": strings.Repeat("sleep 1s\n", maxCommands+1),
		"limit of 200 hosts":      numbered("host h%d fd00::%[1]d\n", maxHosts+1),
		"the limit is 1000":       numbered("-- f%d --\n", maxFiles+1),
		"limit of 16 MiB":         "env A=x\n" + strings.Repeat("env A=$A$A\n", 64),
		"too many problems":       strings.Repeat("stop\n", 10*maxProblems),
		"NUL byte":                "s\x00t\x00",
	} {
		if got := problemsOf(t, text); !strings.Contains(got.Error(), want) || len(got) > maxProblems+1 {
			t.Errorf("got %.300s, want %q", got, want)
		}
	}
}

func TestUntidyFilesReadLikeCleanOnes(t *testing.T) {
	const clean = "seed 7\ncluster n1\n\n[sim] eventually ! member add n1\n-- n1/a --\nx\n"
	const untidy = "$ Seed\t7\n  CLUSTER\u00a0n1  \n$\n$ [SIM]\tEventually !Member ADD n1 # why\n--\tn1/a -- \nx"
	summary := func(s *Script) string {
		text := fmt.Sprint(s.Seed, s.Files)
		for _, l := range s.Lines {
			text += fmt.Sprint(l.Number, l.Conditions, l.Commands)
		}
		return text
	}
	want := summary(mustParse(t, clean))
	for name, save := range savedForms(t) {
		if got := summary(mustParse(t, string(save(untidy)))); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestLinesAreReadable(t *testing.T) {
	s := mustParse(t, "seed 7\ncluster n1\n$ [sim] eventually ! logged n1 'a b' # why\n")
	got := s.Lines[2]
	want := Line{
		Number:     3,
		Raw:        "[sim] eventually ! logged n1 'a b' # why",
		Conditions: []Condition{{engine: engine.Sim}},
		Words:      []string{"eventually", "!", "logged", "n1", "'a b'"},
		Commands:   []string{"eventually", "!", "logged"},
	}
	if s.Seed != 7 || !reflect.DeepEqual(got, want) {
		t.Errorf("got seed %d and %+v, want 7 and %+v", s.Seed, got, want)
	}
}

func TestConditions(t *testing.T) {
	for _, tc := range []struct {
		condition, etcd string
		want            bool
	}{
		{"sim", "v3.7.4", true},
		{"!sim", "v3.7.4", false},
		{"real", "v3.7.4", false},
		{"etcd>=3.6", "v3.6.0-rc.1", true},
		{"etcd>=3.6", "v3.5.30", false},
		{"etcd>3.6", "v3.6.9", false},
		{"etcd<=3.6", "v3.6.9", true},
		{"etcd=3.6", "3.6.9", true},
		{"etcd==v3.6.1", "v3.6.9", false},
		{"etcd<3.5.30", "v3.5.4", true},
		{"etcd<3.5.30", "v3.5.30", false},
		{"etcd>=3.7", "devel", true},
	} {
		c, err := parseCondition(tc.condition)
		if got := c.Holds(engine.Sim, tc.etcd); err != nil || got != tc.want {
			t.Errorf("[%s] on %s: got %v, %v; want %v", tc.condition, tc.etcd, got, err, tc.want)
		}
	}
}

func TestUnsupported(t *testing.T) {
	for line, lacking := range map[string]engine.Kind{
		"net lag n1 n2 1s":          engine.Real,
		"after 1s try disk full n1": engine.Real,
		"clock n1 +1h":              engine.Real,
		"when -sync n1 crash n1":    engine.Real,
		"version n1 v3.5.0":         "",
		"when n1 ready crash n1":    "",
		"[sim] clock n1 +1h":        "",
		"[etcd<3.5] disk full n1":   "",
	} {
		s := mustParse(t, "cluster n1 n2\nhealthy n1\n"+line)
		for _, kind := range []engine.Kind{engine.Sim, engine.Real} {
			if why := s.Unsupported(kind, "v3.7.4"); strings.HasPrefix(why, "line 3 needs") != (kind == lacking) {
				t.Errorf("%s on %s: got %q", line, kind, why)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("cluster -tls n1=10.0.0.1 n2\n[etcd>=3.6] eventually -within=1s ! members want\n-- want --\n1, started, n1, http://a:1, http://a:2\n")
	f.Add("\ufeff$ env A='x''y'\r\nstdout ${A@R}\r\n-- --\r\n")
	for _, c := range builtins() {
		f.Add("cluster n1 n2\n" + c.synopsis())
		f.Add("cluster n1 n2\n" + c.name)
		f.Add("cluster n1 n2\n" + c.name + " n1 '' 1s")
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse("f.txtar", []byte(text))
		if problems, ok := errors.AsType[Problems](err); err != nil {
			if !ok || len(problems) == 0 {
				t.Fatalf("the error %v lists no problems", err)
			}
			return
		}
		for _, file := range s.Files {
			if name, err := localPath(file.Name); err != nil || name != file.Name {
				t.Fatalf("accepted the file name %q", file.Name)
			}
		}
		if same, err := Update([]byte(text), nil); err != nil || string(same) != text {
			t.Fatalf("an empty update gave %q, %v", same, err)
		}
	})
}

func TestUsersCodeMayReadAnyFile(t *testing.T) {
	commands := map[string]func(*world.World, []string) error{"mine": nil}
	for _, tc := range []struct {
		dialect Dialect
		text    string
		ok      bool
	}{
		{Dialect{Commands: commands}, "mine\n-- data --", true},
		{Dialect{Commands: commands}, "mine\n-- a heading --", false},
		{Dialect{Commands: commands}, "clusters 0\n-- data --", false},
		{Dialect{HasOracles: true}, "oracles\n-- data --", true},
	} {
		if _, err := tc.dialect.Parse("t.txtar", []byte(tc.text)); (err == nil) != tc.ok {
			t.Errorf("%s\ngot %v", tc.text, err)
		}
	}
}
