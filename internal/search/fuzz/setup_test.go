package fuzz

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/etcd/points"
)

// naps is a setup that needs no etcd. It fails if it makes no directory.
type naps struct{ Hosts, Sleeps int }

func (naps) Draw(seed uint64) Setup { return naps{int(seed % 4), 2} }

func (naps) Decode(data []byte) (Setup, error) {
	var n naps
	err := json.Unmarshal(data, &n)
	return n, err
}

func (n naps) Mutate(seed uint64) Setup { return naps{n.Hosts, int(seed % 3)} }

func (n naps) Simpler() []Setup {
	if n.Hosts == 0 {
		return nil
	}
	return []Setup{naps{n.Hosts - 1, n.Sleeps}}
}

func (naps) Ingredients() []string { return nil }

func (n naps) Text() string {
	text := "host n1 10.0.0.11\n"
	for i := range n.Hosts {
		text += fmt.Sprintf("host h%d 10.0.1.%d\n", i, i+1)
	}
	if n.Hosts < 2 {
		text += "mkdir n1/made\n"
	}
	return text + strings.Repeat("sleep 1s\n", n.Sleeps) + "exists n1/made\n"
}

func TestSetupsShrink(t *testing.T) {
	t.Parallel()
	s, err := Run(t.Context(), Options{Runner: newRunner(t), Setups: naps{}, Seed: 3, Runs: 4, Jobs: 2})
	if err != nil || len(s.Findings) != 1 || s.Failures != 2 {
		t.Fatalf("got %+v, %v", s, err)
	}
	const want = "seed 3\nhost n1 10.0.0.11\nhost h0 10.0.1.1\nhost h1 10.0.1.2\nsleep 2s\nexists n1/made\n"
	if got := string(s.Findings[0].Source); !strings.HasPrefix(got, "# Found by hunting") || !strings.HasSuffix(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestStore(t *testing.T) {
	dir, opts := t.TempDir(), Options{Setups: naps{}}
	store, err := OpenStore(dir, opts)
	if err != nil {
		t.Fatal(err)
	}
	if err := store.save([]input{{setup: naps{3, 1}}}); err != nil {
		t.Fatal(err)
	}
	if opts.Store, err = OpenStore(dir, opts); err != nil {
		t.Fatal(err)
	}
	if in, err := newCampaign(opts).inputAt(1); err != nil || in.setup != (naps{3, 1}) {
		t.Errorf("the second run is %+v, %v", in, err)
	}
	data, err := os.ReadFile(store.Path)
	if err != nil {
		t.Fatal(err)
	}
	for want, text := range map[string]string{
		"is damaged, or":    string(data[:len(data)/2]),
		"checksum is wrong": strings.Replace(string(data), `"Hosts":3`, `"Hosts":2`, 1),
		"of version 9":      strings.Replace(string(data), `"version":1`, `"version":9`, 1),
		"is no corpus":      `{"name":"mine"}`,
	} {
		if err := os.WriteFile(store.Path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := OpenStore(dir, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestNewCountsJoinTheCorpus(t *testing.T) {
	var c corpus
	for i, hits := range []int64{1, 5, 6, 100, 0} {
		c.add(attempt{input: input{setup: naps{}}, index: i, traits: traits{counts: points.CountsOf([]int64{hits})}})
	}
	var joined []int
	for _, e := range c.arrivals {
		joined = append(joined, e.index)
	}
	if !slices.Equal(joined, []int{0, 1, 3}) {
		t.Errorf("got the runs %v", joined)
	}
}
