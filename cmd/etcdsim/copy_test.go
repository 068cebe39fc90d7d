package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestCopyBringsInASnapshotAndADataDirectory(t *testing.T) {
	kept := t.TempDir()
	etcdsim(t, "run", "--keep", kept, scenarioFile(t, "make.txtar",
		"cluster n1\nstart n1\neventually on n1 etcdctl put colour green\non n1 etcdctl snapshot save /s.db\nshutdown n1\n")).exits(exitPassed)
	root := filepath.Join(kept, "make-seed1", "n1")
	database := filepath.Join(root, "var/lib/etcd/member/snap/db")
	before, err := os.ReadFile(database)
	mustDo(t, err)

	const check = "start n1\neventually on -stdout=green n1 etcdctl get colour\non n1 etcdctl put colour red\n"
	file := scenarioFile(t, "data.txtar", "cluster n1\n"+check+"shutdown n1\nwipe n1\n")
	data := "--copy=" + filepath.Join(root, "var/lib/etcd") + "=n1/var/lib/etcd"
	etcdsim(t, "run", "--seeds=2", data, file).exits(exitPassed)
	if after, err := os.ReadFile(database); err != nil || !bytes.Equal(before, after) {
		t.Errorf("the original has changed (%v)", err)
	}
	restore := "cluster n1\non n1 etcdutl snapshot restore /s.db --data-dir=/var/lib/etcd --name=n1 " +
		"--initial-cluster=n1=http://10.0.0.11:2380 --initial-advertise-peer-urls=http://10.0.0.11:2380\n"
	etcdsim(t, "run", "--copy", filepath.Join(root, "s.db")+"=n1/", scenarioFile(t, "restore.txtar", restore+check)).exits(exitPassed)

	etcdsim(t, "run", data, scenarioFile(t, "fails.txtar", "cluster n1\nrunning n1\n")).exits(exitFailed, `replay: etcdsim run .*--copy \S+=n1/var/lib/etcd`)
	etcdsim(t, "run", "--copy", database+"=n9/db", file).exits(exitBadInput, "--copy names the host n9, which the scenario lacks; it has n1")
	etcdsim(t, "run", "--copy", database+"=n1/../db", file).exits(exitBadInput, "may leave its host")
}

func TestACopiedWALThatEtcdMissesGetsANote(t *testing.T) {
	const boot = "start n1\neventually healthy n1\n"
	kept, file := t.TempDir(), scenarioFile(t, "boot.txtar", "cluster n1\n"+boot+"crash n1\n"+boot)
	etcdsim(t, "run", "--keep", kept, file).exits(exitPassed)
	data := filepath.Join(kept, "boot-seed1/n1/var/lib/etcd")
	right, astray := "--copy="+data+"=n1/var/lib/etcd", "--copy="+data+"=n1/else"

	const note = "etcd on n1 started empty: it looked for a WAL in n1/var/lib/etcd/member/wal, and --copy put one in n1/"
	for _, args := range [][]string{
		{"run", "--seeds=2", astray}, {"fuzz", "--runs=2", astray}, {"survive", "--only=power-loss-all", astray}, {"shell", astray},
		{"run", "--copy=" + data + "/member=n1/var/lib/etcd"},
	} {
		if told := etcdsim(t, append(args, file)...).exits(exitPassed).stderr.String(); strings.Count(told, note) != 1 {
			t.Errorf("%v: want the note once in:\n%s", args, told)
		}
	}
	notes := func(copied, text string) []string {
		return etcdsim(t, "run", "--json", copied, scenarioFile(t, "s.txtar", "cluster n1\n"+text)).exits(exitPassed).results()[0].Notes
	}
	if got := notes(astray, boot); !slices.Equal(got, []string{note + "else/member/wal"}) {
		t.Errorf("got the notes %q", got)
	}
	for name, got := range map[string][]string{
		"used":       notes(right, boot),
		"wiped":      notes(right, "wipe n1\n"+boot),
		"used later": notes(astray, boot+"shutdown n1\nflags n1 --data-dir=/else\n"+boot),
		"moved":      notes(astray, "mkdir n1/var/lib\ncp n1/else n1/var/lib/etcd\n"+boot),
	} {
		if len(got) > 0 {
			t.Errorf("%s: got the notes %q", name, got)
		}
	}
}

func TestCopiedCertificatesAreNotReplaced(t *testing.T) {
	own := filepath.Join(t.TempDir(), "ca.crt")
	mustDo(t, os.WriteFile(own, []byte("my own\n"), 0o400))
	etcdsim(t, "run", "--copy", own+"=n1/etc/etcd/", scenarioFile(t, "tls.txtar", "cluster -tls n1\ngrep 'my own' n1/etc/etcd/ca.crt\n")).exits(exitPassed)
}
