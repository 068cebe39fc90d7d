package worldbuild

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/build/overlay"
)

func TestAForkOfEtcdIsNotDroppedInSilence(t *testing.T) {
	for replace, refused := range map[string]bool{
		"go.etcd.io/etcd/server/v3 => example.com/etcd/server/v3 v3.6.1": true,
		"go.etcd.io/etcd/client/v3 => ../etcd/client/v3":                 true,
		"go.etcd.io/etcd/api/v3 => go.etcd.io/etcd/api/v3 v3.6.1":        false,
		"example.com/operator => ../":                                    false,
	} {
		err := checkNoFork("go.mod", []byte("module m\nreplace "+replace+"\n"), "v3.7.4")
		if (err != nil) != refused || refused && !strings.HasPrefix(err.Error(), "go.mod:2: ") {
			t.Errorf("%s: got %v", replace, err)
		}
	}
}

func TestAnEditedVendorDirectoryIsRefused(t *testing.T) {
	tools, err := findToolchain(t.Context())
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod":     "module m\ngo 1.24\nrequire example.com/lib v0.0.0\nreplace example.com/lib => ./lib\n",
		"m.go":       "package m\nimport _ \"example.com/lib\"\n",
		"lib/go.mod": "module example.com/lib\n",
		"lib/lib.go": "package lib\n",
	} {
		err = errors.Join(err, writeFile(filepath.Join(dir, name), []byte(text)))
	}
	w := &workspace{dir: dir, scratch: t.TempDir(), target: overlay.Target{GOROOT: tools.root, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH}}
	_, vendorErr := w.tool().Run(t.Context(), "mod", "vendor")
	if err := errors.Join(err, vendorErr, w.checkOwnCode(t.Context(), filepath.Join(dir, "go.mod"))); err != nil {
		t.Fatal(err)
	}
	edited := filepath.Join(dir, "vendor/example.com/lib/lib.go")
	if err := os.WriteFile(edited, []byte("package lib\nvar Fixed bool\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := w.checkOwnCode(t.Context(), filepath.Join(dir, "go.mod")); err == nil || !strings.Contains(err.Error(), edited) {
		t.Errorf("got %v", err)
	}
}

func TestTheNameTellsTheGo(t *testing.T) {
	older, err1 := Spec{}.nameWith("go1.26.1")
	newer, err2 := Spec{}.nameWith("go1.26.8")
	if err := errors.Join(err1, err2); err != nil || older == newer {
		t.Errorf("got %s, %s and %v", older, newer, err)
	}
}
