package modpatch

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/build/gotool"
	"github.com/etcdsim/etcdsim/internal/build/overlay"
	"github.com/etcdsim/etcdsim/internal/engine/vargroup"
)

const (
	osutil    = "go.etcd.io/etcd/pkg/v3/osutil/"
	newLogger = "google.golang.org/grpc/grpclog/internal/"
	oldLogger = "google.golang.org/grpc/internal/grpclog/"
	ctlRoot   = "go.etcd.io/etcd/etcdctl/v3/ctlv3/ctl.go"
	embedFile = "go.etcd.io/etcd/server/v3/embed/etcd.go"
	mainFile  = "go.etcd.io/etcd/server/v3/etcdmain/main.go"
)

// fitting returns the least source that the table fits, by import path and file name.
func fitting() map[string]string {
	return map[string]string{
		osutil + "a.go":         "package osutil\nvar a, _ int\nconst c = 1\nvar (\n\tb = 2\n)\n",
		osutil + "a_test.go":    "package osutil\nvar inTest int\n",
		osutil + "a_windows.go": "package osutil\nvar elsewhere int\n",
		newLogger + "a.go":      "package internal\nvar logger int\n",
		oldLogger + "a.go":      "package grpclog\n",
		ctlRoot:                 "package ctlv3\nfunc init() {\n}\nfunc init() {\n}\n",
		mainFile:                "package etcdmain\nfunc notifySystemd(lg *zap.Logger) {\n\tnotify()\n}\n",
		embedFile:               "package embed\nfunc StartEtcd(inCfg *Config) {\n\tstart()\n}\n",

		"go.etcd.io/etcd/server/v3/auth/a.go": "package auth\nvar reportRev, reportRevMu, other int\n",
		"go.etcd.io/etcd/pkg/v3/wait/a.go":    "package wait\nfunc f() { g() }\n",
		"go.etcd.io/etcd/client/v3/a.go":      "package clientv3\nfunc f() { g() }\n",
		"go.etcd.io/raft/v3/a.go":             "package raft\nfunc f() { g() }\n",
		"go.etcd.io/bbolt/a.go":               "package bbolt\nfunc f() { g() }\n",

		"go.etcd.io/etcd/etcdctl/v3/ctlv3/command/a.go": "package command\nvar flag int\n",
		"go.etcd.io/etcd/server/v3/embed/config.go":     "package embed\nfunc init() {\n\t" + findDefaultHost + "\n}\n",
		"go.etcd.io/etcd/etcdutl/v3/ctl.go":             "package main\nfunc init() {\n}\n",
		"go.etcd.io/etcd/etcdutl/v3/etcdutl/a.go":       "package etcdutl\nvar flag int\n",
	}
}

// buildOf writes the files into a directory, which is also the build's Sources.
func buildOf(t *testing.T, files map[string]string) Build {
	t.Helper()
	root, dirs := t.TempDir(), map[string]string{}
	for name, text := range files {
		path := filepath.Join(root, name)
		dirs[filepath.Dir(name)] = filepath.Dir(path)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return Build{
		Target: overlay.Target{GOOS: "linux", GOARCH: "amd64"}, Sources: root, UserPrograms: true,
		Linked: slices.Sorted(maps.Keys(dirs)),
		Locate: func(importPath string) (string, error) { return dirs[importPath], nil },
	}
}

func TestChanges(t *testing.T) {
	b := buildOf(t, fitting())
	files, err := Files(b)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		osutil + "sim_partition.go":    `SimPartition("process", &a, &b)`,
		newLogger + "sim_partition.go": `SimPartition("logger", &logger)`,
		embedFile:                      "(inCfg *Config) {SimStarting(inCfg)\n",
		mainFile:                       "(lg *zap.Logger) {SimReady()\n",

		"go.etcd.io/etcd/server/v3/auth/sim_partition.go": `SimPartition("process", &reportRev)`,
		"internal/engine/sim/programs/etcdctl/root.go":    "package etcdctl\nfunc setUp0() {\n}\nfunc setUp9() {\n}\n\nfunc setUp() { setUp0();setUp9(); }",
	} {
		if got := files[filepath.Join(b.Sources, name)]; !strings.Contains(got, want) {
			t.Errorf("%s is %q, which lacks %q", name, got, want)
		}
	}
	b.UserPrograms = false
	if files, err := Files(b); err != nil || strings.Contains(files[filepath.Join(b.Sources, embedFile)], "SimStarting") {
		t.Errorf("a world without users' programs watches embed, or fails: %v", err)
	}
}

func TestAnOlderPlaceMatchesToo(t *testing.T) {
	old := fitting()
	delete(old, newLogger+"a.go")
	old[oldLogger+"a.go"] = "package grpclog\nvar Logger int\n"
	b := buildOf(t, old)
	files, err := Files(b)
	if got := files[filepath.Join(b.Sources, oldLogger, "sim_partition.go")]; !strings.Contains(got, `("logger", &Logger)`) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnEntryThatDoesNotMatchFailsTheBuild(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{newLogger + "a.go", "", "gRPC logger: .*grpclog/internal: .*does not link it; .*internal/grpclog: .*no variables"},
		{osutil + "a.go", "package osutil\n", "shutdown handlers: .*osutil: .*no variables"},
		{"go.etcd.io/bbolt/a.go", "", "points into bbolt: the world links nothing of go.etcd.io/bbolt"},
		{ctlRoot, "package ctlv3\n", "cannot run etcdctl more than once: .*ctl.go has no func init"},
		{"go.etcd.io/etcd/etcdutl/v3/ctl.go", "", "cannot run etcdutl more than once: .*ctl.go"},
		{"go.etcd.io/etcd/server/v3/embed/config.go", "package embed\n", "default route: .*lacks .*GetDefaultHost"},
		{embedFile, "package embed\nfunc StartEtcd(cfg *Config) {\n\tstart()\n}\n", "embedded etcd: .*StartEtcd.* occurs 0 times"},
	} {
		files := fitting()
		files[c.file] = c.text
		if c.text == "" {
			delete(files, c.file)
		}
		if _, err := Files(buildOf(t, files)); err == nil || !regexp.MustCompile(c.want).MatchString(err.Error()) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

// addComment is a change that appends a comment to every file.
type addComment struct{}

func (addComment) files(_ Build, pkg source) (overlay.Files, error) {
	for path := range pkg.files {
		pkg.files[path] += "// earlier"
	}
	return pkg.files, nil
}

func TestAnEntryKeepsTheEditsOfEarlierOnes(t *testing.T) {
	b := buildOf(t, fitting())
	embed := []string{filepath.Dir(embedFile)}
	files, err := b.apply([]entry{{packages: embed, change: addComment{}}, {packages: embed, change: watchEmbedders{}}})
	got := files[filepath.Join(b.Sources, embedFile)]
	if !strings.Contains(got, "SimStarting") || !strings.Contains(got, "// earlier") {
		t.Errorf("got %q, %v", got, err)
	}
}

// The runtime knows groups by name only. It skips one that has no variables, and
// the standard library's overlay cannot import the names.
func TestTheBuildFillsExactlyTheKnownGroups(t *testing.T) {
	out, err := gotool.Tool{Path: "go"}.Run(t.Context(), "env", "GOROOT", "GOVERSION")
	if err != nil {
		t.Fatal(err)
	}
	root, version, _ := strings.Cut(strings.TrimSpace(out), "\n")
	files, err := overlay.Std(overlay.Target{GOROOT: root, GoVersion: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		t.Fatal(err)
	}
	modules, err := Files(buildOf(t, fitting()))
	if err != nil {
		t.Fatal(err)
	}
	maps.Copy(files, modules)
	filled, known := map[string]bool{}, map[string]bool{}
	call := regexp.MustCompile(`\.SimPartition\("(.*?)"`)
	for _, text := range files {
		for _, match := range call.FindAllStringSubmatch(text, -1) {
			filled[match[1]] = true
		}
	}
	for _, group := range vargroup.All() {
		known[group.Name()] = true
	}
	if !maps.Equal(filled, known) {
		t.Errorf("the build fills %v, and the groups are %v", slices.Sorted(maps.Keys(filled)), slices.Sorted(maps.Keys(known)))
	}
}
