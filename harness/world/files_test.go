package world

import (
	"errors"
	"io/fs"
	"net/netip"
	"testing"

	"github.com/etcdsim/etcdsim/internal/engine/enginetest"
)

func wantFile(t *testing.T, w *World, name, want string) {
	t.Helper()
	if got, err := w.ReadFile(name); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
	}
}

func TestPreloadedFilesWin(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, _ *enginetest.Engine) {
		ok(t, errors.Join(w.Preload("n2/etc/hosts", []byte("mine")), w.Preload("n2/etc/etcd/ca.crt", []byte("mine"))))
		ok(t, w.AddHost("n2", netip.MustParseAddr("10.0.0.12")))
		ok(t, w.Trust(TrustOptions{}, "n2"))
		wantFile(t, w, "n2/etc/hosts", "mine")
		wantFile(t, w, "n2/etc/etcd/ca.crt", "mine")
		wantFile(t, w, "n2/etc/resolv.conf", "nameserver 10.0.0.2\n")
	})
}

// Root passes this without the world's help, so it tells most as an ordinary user.
func TestModesDoNotBindTheScenario(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, _ *enginetest.Engine) {
		ok(t, w.Preload("n1/a/b/f", []byte("data\x00\x00")))
		ok(t, errors.Join(w.Chmod("n1/a/b/f", 0), w.Chmod("n1/a/b", 0o500), w.Chmod("n1/a", 0)))
		ok(t, errors.Join(w.WriteFile("n1/a/b/g", []byte("new")), w.Mkdir("n1/a/c/d"), w.Chmod("n1/a/c", 0o111)))
		ok(t, errors.Join(w.Copy("n1/a/b", "n1/a/copy"), w.Rename("n1/a/b", "n1/a/c")))
		wantFile(t, w, "n1/a/copy/f", "data\x00\x00")
		wantFile(t, w, "n1/a/c/b/g", "new")
		for name, want := range map[string]fs.FileMode{
			"n1/a": 0, "n1/a/c": 0o111, "n1/a/c/b": 0o500, "n1/a/c/b/f": 0, "n1/a/copy": 0o500, "n1/a/copy/f": 0,
		} {
			if got, err := w.Stat(name); err != nil || got.Perm() != want {
				t.Errorf("%s has mode %v, %v; want %v", name, got, err, want)
			}
		}
		ok(t, w.Remove("n1/a"))
		_, err := w.Stat("n1/a")
		wantError(t, err, ErrFailed, "stat n1/a: no such file or directory")
	})
}

func TestFilesStayInside(t *testing.T) {
	inWorld(t, func(t *testing.T, w *World, _ *enginetest.Engine) {
		for _, name := range []string{"", "../x", "n1/../../x", t.TempDir() + "/x"} {
			wantError(t, w.WriteFile(name, nil), ErrBadScenario, "not inside the work directory")
			wantError(t, w.Copy("n1/etc/hosts", name), ErrBadScenario, "not inside the work directory")
		}
		wantError(t, w.Remove("n1/"), ErrBadScenario, "root of a host")
		wantError(t, w.Copy("n1/etc", "n1/etc/x"), ErrBadScenario, "into itself")
		wantError(t, w.Rename("n1/none", "n1/x"), ErrFailed, "move n1/none to n1/x: no such file or directory")

		ok(t, w.Preload("keep/f", []byte("kept")))
		ok(t, w.SetFlags("n1", "--data-dir=../../keep"))
		ok(t, w.Wipe("n1"))
		wantFile(t, w, "keep/f", "kept")
	})
}
