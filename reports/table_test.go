package reports

import (
	"slices"
	"strings"
	"testing"
)

func sampleTable() Table {
	return Table{
		{ID: 0xa1, Name: "n1", PeerURLs: []string{"http://a:2380", "http://b:2380"}, ClientURLs: []string{"http://a:2379"}},
		{ID: 0xb2, PeerURLs: []string{"http://c:2380"}, Learner: true},
	}
}

const sampleGrid = `+----+-----------+------+-----------------------------+---------------+------------+
| ID |  STATUS   | NAME |         PEER ADDRS          | CLIENT ADDRS  | IS LEARNER |
+----+-----------+------+-----------------------------+---------------+------------+
| a1 |   started |   n1 | http://a:2380,http://b:2380 | http://a:2379 |      false |
| b2 | unstarted |      |               http://c:2380 |               |       true |
+----+-----------+------+-----------------------------+---------------+------------+`

// tableForms all describe sampleTable.
func tableForms() map[string]string {
	return map[string]string{
		"grid":    "sh-5.1# etcdctl member list \\\n  -w table\n" + sampleGrid + "\nsh-5.1#\n",
		"windows": "\ufeff" + strings.ReplaceAll(sampleGrid, "\n", "\r\n"),
		"unicode": `┌───────────┬──────┐
│  STATUS   │ NAME │
├───────────┼──────┤
│ unstarted │      │
│   started │   n1 │
└───────────┴──────┘
`,
		"colours":       "\x1b[?2004h\x1b[01;32mroot@a\x1b[00m:~# etcdctl member list\n\x1b[2m" + strings.ReplaceAll(sampleGrid, "n1", "\x1b[01;31m\x1b[Kn1\x1b[m\x1b[K") + "\n\x1b[0m\n",
		"coloured json": "[\x1b[1;39m{\x1b[34;1m\"name\"\x1b[0m: \x1b[0;32m\"n1\"\x1b[0m}, {}]\n",
		"markdown":      "| Name | Peer addrs |\n|---|---|\n| | http://c:2380 |\n| n1 | http://b:2380, http://a:2380 |\n",
		"no outer bars": "NAME | IS LEARNER | CLIENT ADDRS\nn1 | False | http://a:2379\n | TRUE |\n",
		"no headings":   "| 1 | started | n1 |\n| 2 | unstarted | |\n",
		"aligned":       "STATUS\tNAME  PEER ADDRS  CLIENT ADDRS  IS LEARNER\nstarted\tn1  http://a:2380,http://b:2380  http://a:2379  false\nunstarted  http://c:2380  true\n",
		"commas":        "$ etcdctl member list\n1, started, n1, http://a:2380,http://b:2380, http://a:2379, false\n2, unstarted, , http://c:2380, , true\n",
		"commas of 3.3": "2, unstarted, , http://c:2380,\n1, started, n1, http://a:2380,http://b:2380, http://a:2379\n",
		"csv":           "name,is learner\nn1,false\n,true\n",
		"old":           "b2[unstarted]: peerURLs=http://c:2380\na1: name=n1 peerURLs=http://a:2380,http://b:2380 clientURLs=http://a:2379 isLeader=true\n",
		"json": `# etcdctl member list -w json
{"header":{"cluster_id":17237436991929493444},"members":[{"ID":17237436991929493445,"name":"n1","peerURLs":["http://a:2380","http://b:2380"],"clientURLs":["http://a:2379"]},{"ID":"b2","peerURLs":["http://c:2380"],"isLearner":true}]}
`,
		"json list": "[\n  {\"name\": \"n1\"},\n  {}\n]\n",
		"fields": `"ClusterID" : 1
"MemberID" : 2
"ID" : 161
"Name" : "n1"
"PeerURL" : "http://a:2380"
"PeerURL" : "http://b:2380"
"IsLearner" : false

"ID" : 178
"Name" : ""
"PeerURL" : "http://c:2380"
"IsLearner" : true
`,
	}
}

func mustParseTable(t *testing.T, text string) *Expectation {
	t.Helper()
	e, err := ParseTable([]byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return e
}

func TestTableString(t *testing.T) {
	if got := sampleTable().String(); got != sampleGrid {
		t.Errorf("got\n%s", got)
	}
	if got := mustParseTable(t, sampleGrid).Table().String(); got != sampleGrid {
		t.Errorf("read back as\n%s", got)
	}
}

func TestEveryFormMatchesAndRewrites(t *testing.T) {
	changes := map[column]func(Table) Table{
		colName:    func(t Table) Table { t[1].Name = "a-much-longer-name"; return t },
		colPeers:   func(t Table) Table { t[0].PeerURLs = t[0].PeerURLs[:1]; return t },
		colClients: func(t Table) Table { t[0].ClientURLs = nil; return t },
		colLearner: func(t Table) Table { t[1].Learner = false; return t },
	}
	for name, text := range tableForms() {
		t.Run(name, func(t *testing.T) {
			e := mustParseTable(t, text)
			if diff := e.Diff(sampleTable()); diff != "" {
				t.Fatal(diff)
			}
			others := []Table{sampleTable()[:1], append(sampleTable(), sampleTable()[0])}
			for c, change := range changes {
				if changed := change(sampleTable()); slices.Contains(e.columns, c) {
					others = append(others, changed)
				} else if !e.Matches(changed) {
					t.Errorf("%s is left out, but counts", c)
				}
			}
			for _, other := range others {
				if e.Matches(other) {
					t.Errorf("matches\n%s", other)
				}
				rewritten := e.Rewrite(other)
				if again := mustParseTable(t, rewritten); !again.Matches(other) || again.form != e.form {
					t.Errorf("rewritten as\n%s\n%s", rewritten, again.Diff(other))
				}
			}
		})
	}
}

func TestEtcdJSONIsSilentAboutVoters(t *testing.T) {
	e := mustParseTable(t, `{"members":[{"ID":1,"name":"n1"}]}`)
	if !e.Matches(Table{{Name: "n1"}}) || e.Matches(Table{{Name: "n1", Learner: true}}) {
		t.Error("a member without isLearner is not taken for a voter")
	}
}

func TestTableDiff(t *testing.T) {
	e := mustParseTable(t, "| NAME | PEER ADDRS |\n| n2 | http://c:2380 |\n| n3 | http://d:2380 |")
	const want = `want:
+--------+---------------+
|  NAME  |  PEER ADDRS   |
+--------+---------------+
| >>n2<< | http://c:2380 |
|     n3 | http://d:2380 | <- missing
+--------+---------------+
got:
+-------------+-----------------------------+
|    NAME     |         PEER ADDRS          |
+-------------+-----------------------------+
| >>(empty)<< |               http://c:2380 |
|          n1 | http://a:2380,http://b:2380 | <- unexpected
+-------------+-----------------------------+`
	if got := e.Diff(sampleTable()); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestRewriteKeepsTheRest(t *testing.T) {
	got := sampleTable()
	got[0].ID, got[1].Name = 0xff, "second"
	forms := tableForms()
	for text, want := range map[string]string{
		forms["commas"]: strings.Replace(forms["commas"], "2, unstarted, ,", "b2, started, second,", 1),
		forms["old"]:    strings.Replace(forms["old"], "[unstarted]: peerURLs=http://c:2380", ": name=second peerURLs=http://c:2380 clientURLs= isLeader=false", 1),
		forms["unicode"]: `┌───────────┬────────┐
│  STATUS   │  NAME  │
├───────────┼────────┤
│   started │     n1 │
│   started │ second │
└───────────┴────────┘
`,
		"# note\n| NAME     |\n| n1 |\n": "# note\n| NAME     |\n| n1 |\n| second   |\n",
	} {
		if rewritten := mustParseTable(t, text).Rewrite(got); rewritten != want {
			t.Errorf("got\n%s\nwant\n%s", rewritten, want)
		}
	}
}

func TestParseTableErrors(t *testing.T) {
	for text, want := range map[string]string{
		"$ etcdctl member list\n":              "line 1: the table has no members",
		"\n| NAME | ROLE |\n| n1 | voter |":    `line 2: "ROLE" is not a column`,
		"| NAME | NAME |":                      "line 1: the column NAME appears twice",
		"| ENDPOINT | ID |":                    `line 1: this is the output of "etcdctl endpoint"`,
		"| NAME | STATUS |\n| a | up |":        `line 2: STATUS is "up"`,
		"| NAME | STATUS |\n| a | b | c | d |": "line 2: the row has 4 cells where the table has 2",
		"1, started, a, 10.0.0.1:2380":         `line 1: PEER ADDRS holds "10.0.0.1:2380"`,
		"1: name=a\n2: nick=b":                 `line 2: a member has no "nick"`,
		"{\n\"members\": [\n}":                 "line 3: bad JSON",
		`{"members": 3}`:                       "line 1: the JSON is not a member list",
		"Error: context deadline exceeded":     `line 1: "Error:" is not a column`,
		strings.Repeat("1: name=a\n", 1001):    "line 1001: the table has more than",
	} {
		if _, err := ParseTable([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParseTable(f *testing.F) {
	for _, text := range tableForms() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := ParseTable([]byte(text))
		if err != nil {
			return
		}
		if got := sampleTable(); e.Matches(got) != (e.Diff(got) == "") || e.Rewrite(got) == "" {
			t.Errorf("Matches, Diff and Rewrite disagree about %q", text)
		}
	})
}
