package points

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
)

func sample() Table {
	t := Table{}.Add("go.etcd.io/etcd/server/v3/storage/mvcc", Encode([]Point{
		{Kind: Plain, Function: "mvcc.store.Compact", File: "kvstore.go", Line: 10},
		{Kind: Sync, Function: "mvcc.store.Compact", Label: "Unlock:2", File: "kvstore.go", Line: 14},
		{Kind: Plain, Function: "mvcc.store.compact", File: "kvstore.go", Line: 30},
		{Kind: Gofail, Function: "mvcc.store.compact", Label: "beforeCommit", File: "kvstore.go", Line: 31},
		{Kind: Plain, Function: "mvcc.treeIndex.Compact", File: "util.go", Line: 5},
	})).Add("go.etcd.io/raft/v3", Encode([]Point{{Kind: Plain, Function: "raft.node.Tick", File: "util.go", Line: 5}}))
	t.SetNames()
	return t
}

func FuzzFind(f *testing.F) {
	f.Add("mvcc.(*store).Compact:Unlock:2")
	f.Add("server/storage/mvcc/kvstore.go:30")
	table := sample()
	f.Fuzz(func(t *testing.T, name string) {
		found, err := table.Find(name)
		if err != nil {
			return
		}
		if again, err := table.Find(table[found].Name); again != found || err != nil {
			t.Errorf("%q is point %d, whose own name gives %d, %v", name, found, again, err)
		}
	})
}

func TestFind(t *testing.T) {
	for name, want := range map[string]string{
		"mvcc.store.Compact":                "^0$",
		"mvcc.(*store).Compact":             "^0$",
		"store.compact":                     "^2$",
		"Compact:Unlock:2":                  "^1$",
		"BEFORECOMMIT":                      "^3$",
		"tick":                              "^5$",
		"kvstore.go:14":                     "^1$",
		"server/storage/mvcc/kvstore.go:30": "^2$",
		"raft/util.go:5":                    "^5$",
		"Compact":                           "names 2 points.* mvcc.store.Compact, mvcc.treeIndex.Compact",
		"beforeComit":                       "no point .* closest are beforeCommit,",
		"ick":                               "no point",
		"kvstore.go:15":                     "closest are mvcc/kvstore.go:14,",
		"util.go:5":                         "use mvcc/util.go:5, raft/util.go:5",
		"store.go:10":                       "no point in a file",
		"kvstore.go:x":                      "no number",
	} {
		number, err := sample().Find(name)
		got := fmt.Sprint(number)
		if err != nil {
			got = err.Error()
		}
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestCoverage(t *testing.T) {
	var all Coverage
	first, second := all.Add(CoverageOf([]int64{3, 0, 0, 0, 1, 0})), all.Add(CoverageOf([]int64{1, 0, 0, 0, 0, 9}))
	if first != 2 || second != 1 || all.Count() != 3 {
		t.Errorf("added %d and %d, to %d", first, second, all.Count())
	}
	want := []Share{{"go.etcd.io/etcd/server/v3/storage/mvcc", 2, 5}, {"go.etcd.io/raft/v3", 1, 1}}
	if got := sample().Shares(all, ByPackage); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
