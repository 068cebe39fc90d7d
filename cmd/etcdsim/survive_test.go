package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/reports"
)

// rows returns the output of "survive --json" by the names of the rows.
func (s *session) rows() map[string]reports.SurvivalRow {
	s.t.Helper()
	rows := map[string]reports.SurvivalRow{}
	for line := range strings.Lines(s.stdout.String()) {
		var row reports.SurvivalRow
		mustDo(s.t, json.Unmarshal([]byte(line), &row))
		rows[row.Name()] = row
	}
	return rows
}

func clusterFile(t *testing.T, options, hosts, more string) string {
	return scenarioFile(t, "c.txtar", "cluster "+options+" "+hosts+"\n"+more+"start "+hosts+"\neventually healthy "+hosts+"\n")
}

func TestSurviveTellsTwoVotersFromThree(t *testing.T) {
	const single = "--only=power-loss,isolation"
	two := etcdsim(t, "survive", "--json", single, clusterFile(t, "", "n1 n2", "")).exits(exitPassed,
		`"failure":"power-loss","hosts":\["n1"\],"write_outage_seconds":6\d\.?\d?,.*"recovered":true,.*"lost_writes":0`).rows()
	three := etcdsim(t, "survive", "--json", single, clusterFile(t, "", "n1 n2 n3", "")).exits(exitPassed).rows()
	if len(two) != 4 || len(three) != 6 {
		t.Fatalf("got %d and %d rows, want 4 and 6", len(two), len(three))
	}
	for name, row := range two {
		if row.WriteOutageSeconds < 60 || !row.Recovered || !strings.Contains(row.Cause, "no quorum") {
			t.Errorf("%s of two: %+v", name, row)
		}
	}
	for name, row := range three {
		if row.WriteOutageSeconds > 4 || !row.Recovered || row.Writes < 200 {
			t.Errorf("%s of three: %+v", name, row)
		}
	}
}

func TestSurviveTriesEveryFailureAndSavesRowsThatReplay(t *testing.T) {
	dir := t.TempDir()
	file := clusterFile(t, "-tls -names", "n1 n2 n3", "service -restart=always -restart-sec=5s n1,n2\n")
	rows := etcdsim(t, "survive", "--json", "--seed=7", "--for=10s", "--patience=30s", "--save", dir, file,
		"--only=crash-n1,crash-n3,power-loss-n1,power-loss-pair-n1-n2,power-loss-all,isolation-n1,lost-disk-n1,slow-disk-n1,"+
			"new-address-n1,reboot-dns-down-n1,reboot-dns-down-all,expired-certificates").exits(exitPassed).rows()
	tried := map[reports.Failure]bool{}
	for name, row := range rows {
		tried[row.Failure] = true
		stops, stuck := len(row.Hosts) > 1, name == "crash-n3" || name == "lost-disk-n1"
		if stops != (row.WriteOutageSeconds >= 9.5) || stuck == row.Recovered || (stops || stuck) && row.Cause == "" || !row.WritesResumed || row.LostWrites != 0 {
			t.Errorf("%s: %+v", name, row)
		}
	}
	if len(tried) != len(reports.Failures()) {
		t.Errorf("only these were tried: %v", tried)
	}
	if got := rows["crash-n3"].Diagnosis; got == nil || got.ID != "no-restart" {
		t.Errorf("a member without a restart policy got %+v", got)
	}
	etcdsim(t, "run", rows["lost-disk-n1"].File).exits(exitFailed, `already-bootstrapped`, `seed 7`)
	etcdsim(t, "run", "-v", rows["new-address-n1"].File).exits(exitPassed, `readdress n1 10\.0\.0\.100`, `0 lost`)
}

func TestSurviveCountsLostWrites(t *testing.T) {
	etcdsim(t, "survive", "--for=5s", "--only=lost-disk,power-loss-all", clusterFile(t, "", "n1", "")).exits(exitFailed,
		`power-loss-all +all +\d\.\ds +yes +none`, `lost-disk +n1 +\d\.\ds +yes +[45] of \d+ +The cluster came back without writes`, `1 lost writes`)
}

func TestSurviveLosesATmpfsAndTellsItsGuesses(t *testing.T) {
	imported := etcdsim(t, "import", "testdata/deployments/tmpfs.yml").exits(exitPassed).stdout.String()
	file := scenarioFile(t, "tmpfs.txtar", imported+"guess the disks are fast\n")
	etcdsim(t, "survive", "--for=5s", "--only=power-loss-all", file).exits(exitFailed, `came back without writes`, `rest on a guess: the disks are fast`)
}

func TestSurviveSeesThatAnAddressInTheTableCannotMove(t *testing.T) {
	file := clusterFile(t, "", "n1 n2", "flags n1 --listen-peer-urls=http://10.0.0.11:2380\n")
	etcdsim(t, "survive", "--patience=10s", "--only=new-address-n1", file).exits(exitPassed, `new-address +n1 +for good +no +none +\S`)
}

func TestSurviveRefusesWhatItCannotMeasure(t *testing.T) {
	etcdsim(t, "survive", scenarioFile(t, "half.txtar", "cluster n1 n2\nstart n1\nrunning n1\n")).exits(exitFailed, `does not end in a healthy cluster`, `Likely cause`)
	locked := clusterFile(t, "", "n1", "")
	mustDo(t, os.WriteFile(locked, []byte(readText(t, locked)+"on n1 etcdctl user add root:pw\non n1 etcdctl auth enable\n"), 0o644))
	etcdsim(t, "survive", locked).exits(exitFailed, `no write was acknowledged`, `login USER:PASSWORD`)
	file := clusterFile(t, "", "n1", "")
	etcdsim(t, "survive", "--only=expired-certificates", file).exits(exitBadInput, `there is no row`, `no member has a certificate`)
	etcdsim(t, "survive", "--for=0s", file).exits(exitBadInput, `above zero`)
	etcdsim(t, "survive", "--save", filepath.Join(file, "x"), file).exits(exitBadInput, `--save: cannot write`)
}
