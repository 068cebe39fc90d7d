//go:build unix

package etcdbin

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/build/buildcache"
	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/engine"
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

func quiet(string) {}

// isolate gives the test a cache of its own, and returns it.
func isolate(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv(buildcache.DirVariable, dir)
	t.Setenv(PathVariable, "")
	return dir
}

func TestOfferedBinaries(t *testing.T) {
	cacheDir, offered := isolate(t), t.TempDir()
	t.Setenv(PathVariable, t.TempDir()+"::"+offered)
	want := engine.Binaries{
		Version: "v3.1.12",
		Etcd:    fakeEtcd(t, "3.1.12", offered, "v3.1.12"),
		Etcdctl: write(t, "", offered, "v3.1.12", "etcdctl"),
		Etcdutl: write(t, "", cacheDir, "binaries", etcdmod.Default, "etcdutl"),
	}
	fakeEtcd(t, etcdmod.Default[1:], cacheDir, "binaries", etcdmod.Default)
	for _, name := range []string{"v3.1.12", "3.1.12", "V3.1.12", want.Etcd, filepath.Dir(want.Etcd)} {
		if got, err := Resolve(t.Context(), name, quiet); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}

	fakeEtcd(t, "3.3.1", offered, "v3.2.0")
	_, err := Resolve(t.Context(), "v3.2.0", quiet)
	wantError(t, err, "is etcd v3.3.1, not v3.2.0")
	_, err = Resolve(t.Context(), write(t, "#!/bin/sh\necho hello\n", offered, "other"), quiet)
	wantError(t, err, "is not etcd")
	_, err = Resolve(t.Context(), "v3.6", quiet)
	wantError(t, err, "not a release such as")
}

func TestAScenarioNamesOnlyWhatIsOffered(t *testing.T) {
	dir := isolate(t)
	t.Chdir(dir)
	t.Setenv(PathVariable, ":"+filepath.Join(dir, "offered"))
	etcd, sibling := fakeEtcd(t, "3.1.12", dir, "v3.1.12"), fakeEtcd(t, "3.1.12", dir, "offered-not")
	other := filepath.Join(dir, "offered", "other")
	check(t, os.Rename(fakeEtcd(t, "3.1.12", dir, "offered"), other))
	for _, name := range []string{etcd, sibling, other, "./v3.1.12", "offered/../v3.1.12", "v3.1.12/etcd", "v3.1.12-x/../../v3.1.12", "v3.6", ""} {
		if got, err := ResolveOffered(t.Context(), name, quiet); !errors.Is(err, ErrRefused) {
			t.Errorf("%q: got %+v, %v", name, got, err)
		}
	}
	_, err := ResolveOffered(t.Context(), "v3.1.12", quiet)
	wantError(t, err, "not available")
	if isFile(etcd+".ran") || isFile(sibling+".ran") || isFile(other+".ran") {
		t.Error("a binary was run")
	}

	vendor := fakeEtcd(t, "3.5.21", dir, "offered", "acme")
	write(t, "", dir, "offered", "acme", "etcdctl")
	write(t, "", dir, "offered", "acme", "etcdutl")
	for _, name := range []string{vendor, "offered/acme"} {
		if got, err := ResolveOffered(t.Context(), name, quiet); err != nil || got.Etcd != vendor {
			t.Errorf("%q: got %+v, %v", name, got, err)
		}
	}
}

func TestNotAvailable(t *testing.T) {
	isolate(t)
	t.Setenv("PATH", t.TempDir())
	for version, reason := range map[string]string{"v3.4.23": "before v3.5.0", "v3.6.3": "no go command"} {
		_, err := ResolveOffered(t.Context(), version, quiet)
		if _, ok := errors.AsType[*etcdmod.UnavailableError](err); !ok {
			t.Errorf("%s: got %#v", version, err)
		}
		wantError(t, err, reason)
		wantError(t, err, PathVariable)
	}

	dir := t.TempDir()
	etcd := fakeEtcd(t, "3.4.23", dir)
	_, err := Resolve(t.Context(), etcd, quiet)
	wantError(t, err, "has no etcdctl")
	write(t, "", dir, "etcdctl")
	if got, err := Resolve(t.Context(), etcd, quiet); err != nil || got.Etcdutl != "" {
		t.Errorf("without etcdutl: got %+v, %v", got, err)
	}
}

func TestCheckoutIsBuiltAsItIsNow(t *testing.T) {
	isolate(t)
	checkout := filepath.Join(t.TempDir(), "my etcd")
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOFLAGS", "-mod=vendor")
	for _, dir := range []string{"api", "client", "client/pkg", "pkg", "server", "etcdctl", "etcdutl"} {
		module := etcdmod.Prefix + dir + "/v3"
		if dir == "client" {
			dir += "/v3"
		}
		write(t, "module "+module+"\ngo 1.22.0\n", checkout, dir, "go.mod")
		write(t, "package main\nfunc main() {}\n", checkout, dir, "main.go")
	}
	write(t, "package version\nvar Version = \"3.8.0-alpha.0\"\n", checkout, "api", "version", "version.go")
	for _, word := range []string{"before", "after"} {
		write(t, "package main\nfunc main() { print(\""+word+"\") }\n", checkout, "server", "main.go")
		got, err := Resolve(t.Context(), checkout, quiet)
		check(t, err)
		if out, err := exec.Command(got.Etcd).CombinedOutput(); err != nil || string(out) != word || got.Version != "v3.8.0-alpha.0" {
			t.Errorf("etcd %s printed %q, want %q: %v", got.Version, out, word, err)
		}
	}
}

func FuzzParseVersion(f *testing.F) {
	for _, seed := range []string{"etcd Version: 3.1.12\r\nGit SHA: a81f470\n", "etcd Version: 3.3.0+git", "etcd Version: 3.5.0-../x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, output string) {
		version, ok := parseVersion(output)
		if again, _ := etcdmod.ParseRelease(version); ok && (again != version || filepath.Base(version) != version) {
			t.Errorf("%q gives %q", output, version)
		}
	})
}
