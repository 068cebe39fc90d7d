package main

import (
	"bytes"
	"os"
	"path/filepath"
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
	const unused = `etcd on n1 started empty, and not from n1/elsewhere; .* --data-dir`
	astray := "--copy=" + filepath.Join(root, "var/lib/etcd") + "=n1/elsewhere"
	boot := scenarioFile(t, "boot.txtar", "cluster n1\nstart n1\neventually healthy n1\ncrash n1\nstart n1\neventually healthy n1\n")
	etcdsim(t, "run", astray, boot).exits(exitPassed, unused)
	etcdsim(t, "run", astray, file).exits(exitFailed, unused)
	etcdsim(t, "survive", "--only=power-loss-all", astray, boot).exits(exitPassed, unused)
	etcdsim(t, "shell", astray, boot).exits(exitPassed, unused)
	typed := etcdsim(t, "shell", astray)
	typed.Stdin = strings.NewReader("cluster n1\nstart n1\nsleep 1s\n")
	if out := typed.exits(exitPassed, unused).stdout.String(); strings.Count(out, "note: ") != 1 {
		t.Errorf("want the note once:\n%s", out)
	}
	if got := etcdsim(t, "run", "--json", data, boot).exits(exitPassed).results()[0].Notes; len(got) > 0 {
		t.Errorf("a copy that is used got the notes %q", got)
	}
	restore := "cluster n1\non n1 etcdutl snapshot restore /s.db --data-dir=/var/lib/etcd --name=n1 " +
		"--initial-cluster=n1=http://10.0.0.11:2380 --initial-advertise-peer-urls=http://10.0.0.11:2380\n"
	etcdsim(t, "run", "--copy", filepath.Join(root, "s.db")+"=n1/", scenarioFile(t, "restore.txtar", restore+check)).exits(exitPassed)

	etcdsim(t, "run", data, scenarioFile(t, "fails.txtar", "cluster n1\nrunning n1\n")).exits(exitFailed, `replay: etcdsim run .*--copy \S+=n1/var/lib/etcd`)
	etcdsim(t, "run", "--copy", database+"=n9/db", file).exits(exitBadInput, "--copy names the host n9, which the scenario lacks; it has n1")
	etcdsim(t, "run", "--copy", database+"=n1/../db", file).exits(exitBadInput, "may leave its host")
}

func TestCopiedCertificatesAreNotReplaced(t *testing.T) {
	own := filepath.Join(t.TempDir(), "ca.crt")
	mustDo(t, os.WriteFile(own, []byte("my own\n"), 0o400))
	etcdsim(t, "run", "--copy", own+"=n1/etc/etcd/", scenarioFile(t, "tls.txtar", "cluster -tls n1\ngrep 'my own' n1/etc/etcd/ca.crt\n")).exits(exitPassed)
}
