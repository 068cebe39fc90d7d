//go:build unix

package etcdbin

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/mod/modfile"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func write(t *testing.T, text string, path ...string) string {
	t.Helper()
	file := filepath.Join(path...)
	check(t, os.MkdirAll(filepath.Dir(file), 0o755))
	check(t, os.WriteFile(file, []byte(text), 0o755))
	return file
}

// fakeEtcd leaves a file beside itself when it is run.
func fakeEtcd(t *testing.T, version string, dir ...string) string {
	return write(t, "#!/bin/sh\n: >\"$0.ran\"\necho 'etcd Version: "+version+"'\n", append(dir, "etcd")...)
}

// fakeGo puts a go command on PATH whose builds are copies of go.mod.
func fakeGo(t *testing.T) {
	dir := t.TempDir()
	write(t, "#!/bin/sh\n[ \"$GOFLAGS $GOWORK $CGO_ENABLED\" = '-mod=mod off 0' ] && [ \"$5\" != \"$FAIL_AT\" ] && cp go.mod \"$5\"\n", dir, "go")
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("GOFLAGS", "-mod=vendor")
	t.Setenv(PathVariable, "")
}

func TestOfferedBinaries(t *testing.T) {
	cacheDir, offered := t.TempDir(), t.TempDir()
	t.Setenv(PathVariable, t.TempDir()+"::"+offered)
	want := Binaries{
		Version: "v3.1.12",
		Etcd:    fakeEtcd(t, "3.1.12", offered, "v3.1.12"),
		Etcdctl: write(t, "", offered, "v3.1.12", "etcdctl"),
		Etcdutl: write(t, "", cacheDir, "binaries", "v3.7.4", "etcdutl"),
	}
	fakeEtcd(t, "3.7.4", cacheDir, "binaries", "v3.7.4")
	for _, name := range []string{"v3.1.12", "3.1.12", "V3.1.12", want.Etcd, filepath.Dir(want.Etcd)} {
		if got, err := Resolve(t.Context(), cacheDir, name, "v3.7.4", nil); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}

	fakeEtcd(t, "3.3.1", offered, "v3.2.0")
	_, err := Resolve(t.Context(), cacheDir, "v3.2.0", "", nil)
	wantError(t, err, "is etcd v3.3.1, not v3.2.0")
	_, err = Resolve(t.Context(), cacheDir, write(t, "#!/bin/sh\necho hello\n", offered, "other"), "", nil)
	wantError(t, err, "is not etcd")
	_, err = Resolve(t.Context(), cacheDir, "v3.6", "", nil)
	wantError(t, err, "not a release such as")
}

func TestAScenarioCannotNameAPath(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv(PathVariable, ":"+filepath.Join(dir, "offered"))
	etcd := fakeEtcd(t, "3.1.12", dir, "v3.1.12")
	for _, name := range []string{etcd, "v3.1.12", "./v3.1.12", "../v3.1.12", "v3.1.12/etcd", "v3.1.12-x/../../v3.1.12", ""} {
		if got, err := ResolveRelease(t.Context(), t.TempDir(), name, "", nil); err == nil {
			t.Errorf("%q: got %+v", name, got)
		}
	}
	if isFile(etcd + ".ran") {
		t.Error("the binary was run")
	}
}

func TestNotAvailable(t *testing.T) {
	t.Setenv(PathVariable, "")
	t.Setenv("PATH", t.TempDir())
	for version, reason := range map[string]string{"v3.4.23": "before v3.5.0", "v3.6.3": "no go command"} {
		_, err := ResolveRelease(t.Context(), t.TempDir(), version, "", nil)
		if missing, ok := errors.AsType[*NotAvailableError](err); !ok || missing.Version != version {
			t.Errorf("%s: got %#v", version, err)
		}
		wantError(t, err, reason)
		wantError(t, err, PathVariable)
	}

	dir := t.TempDir()
	etcd := fakeEtcd(t, "3.4.23", dir)
	_, err := Resolve(t.Context(), t.TempDir(), etcd, "v3.7.4", nil)
	wantError(t, err, "has no etcdctl")
	write(t, "", dir, "etcdctl")
	if got, err := Resolve(t.Context(), t.TempDir(), etcd, "v3.7.4", nil); err != nil || got.Etcdutl != "" {
		t.Errorf("without etcdutl: got %+v, %v", got, err)
	}
}

func TestBuildsOnceAndMends(t *testing.T) {
	fakeGo(t)
	cacheDir := t.TempDir()
	var builds atomic.Int32
	resolve := func() (Binaries, error) {
		return Resolve(t.Context(), cacheDir, "v3.5.9", "", func(string) { builds.Add(1) })
	}

	t.Setenv("FAIL_AT", "etcdutl")
	_, err := resolve()
	wantError(t, err, "building etcd v3.5.9")
	t.Setenv("FAIL_AT", "")

	write(t, "half", cacheDir, "real-v3.5.9.tmp", "killed", "etcd")
	var callers sync.WaitGroup
	for range 16 {
		callers.Go(func() {
			if got, err := resolve(); err != nil || !isFile(got.Etcdutl) {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
	callers.Wait()
	if n := builds.Load(); n != 2 {
		t.Errorf("%d builds, want one that failed and one more", n)
	}
	if left, _ := filepath.Glob(filepath.Join(cacheDir, "*.tmp")); len(left) > 0 {
		t.Errorf("left behind: %s", left)
	}

	check(t, os.Truncate(filepath.Join(cacheDir, "real-v3.5.9", "etcd"), 10))
	got, err := resolve()
	check(t, err)
	goMod, err := os.ReadFile(got.Etcd)
	check(t, err)
	_, err = modfile.Parse("go.mod", goMod, nil)
	check(t, err)
	for _, pin := range []string{"=> go.etcd.io/etcd/client/pkg/v3 v3.5.9\n", "=> go.etcd.io/etcd/client/v2 v2.305.9\n"} {
		if !strings.Contains(string(goMod), pin) {
			t.Errorf("no %q in\n%s", pin, goMod)
		}
	}
}

func TestAnUnusableCache(t *testing.T) {
	fakeGo(t)
	_, err := Resolve(t.Context(), write(t, "", t.TempDir(), "file"), "v3.6.3", "", nil)
	wantError(t, err, "use another cache directory")

	cacheDir := t.TempDir()
	unlock, err := lock(t.Context(), filepath.Join(cacheDir, "real-v3.6.3.lock"))
	check(t, err)
	defer unlock()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Resolve(ctx, cacheDir, "v3.6.3", "", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("waiting for another build: got %v", err)
	}
}

func TestCheckoutIsBuiltAsItIsNow(t *testing.T) {
	cacheDir, checkout := t.TempDir(), filepath.Join(t.TempDir(), "my etcd")
	t.Setenv("GOPROXY", "off")
	for dir, module := range map[string]string{"server": "etcd", "etcdctl": "etcdctl", "etcdutl": "etcdutl"} {
		write(t, "module "+mainPackage(module)+"\ngo 1.22.0\n", checkout, dir, "go.mod")
		write(t, "package main\nfunc main() {}\n", checkout, dir, "main.go")
	}
	for _, version := range []string{"3.8.0-alpha.0", "3.8.0"} {
		write(t, "package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"etcd Version: "+version+"\\n\") }\n", checkout, "server", "main.go")
		if got, err := Resolve(t.Context(), cacheDir, checkout, "", nil); err != nil || got.Version != "v"+version || got.Etcdutl == "" {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func FuzzParseVersion(f *testing.F) {
	for _, seed := range []string{"etcd Version: 3.1.12\r\nGit SHA: a81f470\n", "etcd Version: 3.3.0+git", "etcd Version: 3.5.0-../x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, output string) {
		version, ok := parseVersion(output)
		if again, _ := ParseRelease(version); ok && (again != version || filepath.Base(version) != version) {
			t.Errorf("%q gives %q", output, version)
		}
	})
}
