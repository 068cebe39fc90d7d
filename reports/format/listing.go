package format

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"io"
	"os"
	"path"
	"strings"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/display"
)

// A listing is a row of the index. Each run's page carries its own, so that the index
// also lists the pages of earlier commands.
type listing struct {
	Status                        reports.Status
	Dir, Name, Etcd, Engine, Why  string
	Seed                          uint64
	SimulatedSeconds, WallSeconds float64
	File                          string `json:"-"`
}

// listingTag follows the signature in a run's page.
const listingTag = `<meta name="run" content="`

func listingOf(r *reports.Result) listing {
	why := firstLine(r.Message)
	switch {
	case len(r.Diagnosis) > 0:
		why = r.Diagnosis[0].Cause
	case r.KnownBug != "":
		why = "Known bug: " + r.KnownBug
	}
	dir, name := path.Split(display.Safe(r.Scenario))
	return listing{
		Status: r.Status, Dir: dir, Name: name, Etcd: display.Safe(r.Etcd), Engine: r.Engine, Why: display.Safe(display.Clip(why, 400)),
		Seed: r.Seed, SimulatedSeconds: r.SimulatedSeconds, WallSeconds: r.WallSeconds,
	}
}

func (l listing) sameRun(other listing) bool {
	return l.Dir == other.Dir && l.Name == other.Name && l.Etcd == other.Etcd && l.Engine == other.Engine && l.Seed == other.Seed
}

func (l listing) encode() string {
	data, _ := json.Marshal(l) // it holds nothing that JSON refuses
	return base64.RawURLEncoding.EncodeToString(data)
}

// readListing reports false if the file is not a run's page.
func readListing(file string) (l listing, ok bool) {
	f, err := os.Open(file)
	if err != nil {
		return l, false
	}
	defer f.Close()
	head := bufio.NewReader(io.LimitReader(f, 64<<10))
	opening := make([]byte, len(signature+listingTag))
	if _, err := io.ReadFull(head, opening); err != nil || string(opening) != signature+listingTag {
		return l, false
	}
	encoded, _ := head.ReadString('"')
	err = json.NewDecoder(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(strings.TrimSuffix(encoded, `"`)))).Decode(&l)
	return l, err == nil
}
