package copyin

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// files makes a new directory the current one. Each file in it holds its own name.
func files(t *testing.T, names ...string) {
	t.Chdir(t.TempDir())
	for _, name := range names {
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(name), 0o644))
	}
}

func TestCopiesArePlainFilesThatTheirOwnerMayWrite(t *testing.T) {
	files(t, "a=b.db", "secret/..data/tls.key")
	must(t, os.Chmod("a=b.db", 0o400))
	must(t, os.Symlink("..data/tls.key", "secret/tls.key"))
	must(t, os.Symlink("a=b.db", "latest"))
	var s Set
	for _, spec := range []string{"a=b.db=n1,n2/var/x.db", "latest=n1:/var/", "secret=n2/etc/tls", "latest=n3/"} {
		must(t, s.Add(spec))
	}
	dir := t.TempDir()
	must(t, s.Into(dir))
	want := []string{"n1/var/latest", "n1/var/x.db", "n2/etc/tls/..data/tls.key", "n2/etc/tls/tls.key", "n2/var/x.db", "n3/latest"}
	if !slices.Equal(s.Files(), want) {
		t.Fatalf("got %v, want %v", s.Files(), want)
	}
	for _, name := range want {
		text, mode := "a=b.db", fs.FileMode(0o600)
		if strings.HasSuffix(name, ".key") {
			text, mode = "secret/..data/tls.key", 0o644
		}
		info, err := os.Lstat(filepath.Join(dir, name))
		must(t, err)
		if data, _ := os.ReadFile(filepath.Join(dir, name)); string(data) != text || info.Mode() != mode {
			t.Errorf("%s holds %q with the mode %v", name, data, info.Mode())
		}
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("changed"), 0))
	}
	if data, _ := os.ReadFile("a=b.db"); string(data) != "a=b.db" {
		t.Errorf("the original now holds %q", data)
	}
}

func TestWhatCannotBeCopiedIsRefusedWithAWayOut(t *testing.T) {
	files(t, "f", "half", "out/f", "circle/f", "pipe/f", "broken/f", strings.Repeat("deep/", maxDepth+1)+"f")
	must(t, os.Symlink("../f", "out/link"))
	must(t, os.Symlink(".", "circle/again"))
	must(t, os.Symlink("gone", "broken/link"))
	must(t, syscall.Mkfifo("pipe/p", 0o600))
	must(t, os.Truncate("half", maxBytes/2+1))
	must(t, os.Mkdir("many", 0o755))
	for i := range maxEntries / 100 {
		must(t, os.WriteFile(fmt.Sprint("many/", i), nil, 0o644))
	}
	var hundred []string
	for i := range 100 {
		hundred = append(hundred, fmt.Sprint("n", i))
	}
	for specs, want := range map[string]string{
		"f":                    "want LOCAL=HOST/PATH",
		"f=n1":                 "want LOCAL=HOST/PATH",
		"=n1/f":                "want LOCAL=HOST/PATH",
		"f=/tmp/f":             "want LOCAL=HOST/PATH",
		"f=../f":               "cannot name a host",
		"f=n1,/f":              "cannot name a host",
		"f=n1/../../f":         "may leave its host",
		"gone=n1/f":            "cannot read gone",
		"broken=n1/d":          "cannot read broken/link",
		"out=n1/d":             "the link out/link leads out",
		"circle=n1/d":          "limit of 32 directories",
		"deep=n1/d":            "limit of 32 directories",
		"pipe=n1/d":            "only files and directories",
		"pipe/p=n1/f":          "only files and directories",
		"half=n1,n2/f":         "limit of 4 GiB",
		"f=n1/f f=n1/f":        "two copies go to n1/f",
		"f=n1/f f=n1/f/g":      "two copies go to n1/f",
		"f=n1/d/f out/f=n1/d/": "two copies go to n1/d/f",

		"many=" + strings.Join(hundred, ",") + "/":    "limit of 10000 files",
		"f=n1/" + strings.Repeat("x", maxPathBytes+1): "limit of 1024 bytes",
	} {
		var s Set
		var err error
		for spec := range strings.FieldsSeq(specs) {
			must(t, err)
			err = s.Add(spec)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", specs, err, want)
		}
	}
}

func TestAFileThatGrowsIsAnError(t *testing.T) {
	files(t, "db")
	var s Set
	must(t, s.Add("db=n1/db"))
	must(t, os.Truncate("db", 100))
	if err := s.Into(t.TempDir()); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("got %v", err)
	}
}

func FuzzASpecStaysOnItsHosts(f *testing.F) {
	for _, seed := range []string{"a=n1/b", "a=b=n1,n2:/c/", "a=n1/../b", "a=n1//./b", "a=./b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, _ := parseSpec(text) // after an error it has no hosts
		for _, host := range s.hosts {
			if name := path.Join(host, s.path); !filepath.IsLocal(name) || !strings.HasPrefix(name+"/", host+"/") {
				t.Errorf("%q leads to %s", text, name)
			}
		}
	})
}
