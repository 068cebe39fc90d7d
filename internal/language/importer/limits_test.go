package importer

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestATextOverALimitIsRefused(t *testing.T) {
	const compose = "services:\n  etcd:\n    image: etcd\n    command: etcd --name ${A}\n"
	for _, c := range []struct{ want, archive string }{
		{"more than 10000 commands", "-- run.sh --\nfor a in {1..200}; do for b in {1..200}; do etcd --name n; done; done\n"},
		{"more than 4 MiB", "-- run.sh --\nA=x\n" + strings.Repeat("A=$A$A\n", 64) + "etcd --name $A\n"},
		{"brace expansion", "-- run.sh --\netcd --name {1..99999}{1..99999}\n"},
		{"more than 1 MiB", "-- compose.yml --\n" + compose + "-- .env --\nA=x\n" + strings.Repeat("A=${A}${A}\n", 64)},
		{"more than 2000 variables", "-- compose.yml --\n" + strings.Replace(compose, "${A}", strings.Repeat("${A}", 2001), 1)},
		{"include goes in a circle", "-- compose.yml --\ninclude: [compose.yml]\n" + compose},
	} {
		if _, err := Import(filesIn(c.archive, false)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %.200v", c.want, err)
		}
	}
}

func TestTooManyFilesAreRefused(t *testing.T) {
	for _, c := range []struct{ files, size int }{{maxFiles + 1, 1}, {maxTotalSize/maxFileSize + 1, maxFileSize}} {
		dir, text := t.TempDir(), bytes.Repeat([]byte("#"), c.size)
		for i := range c.files {
			if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".env")), text, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Read([]string{dir}, nil); err == nil || !strings.Contains(err.Error(), "more than 2000 files or 32 MiB") {
			t.Errorf("%d files of %d bytes: got %v", c.files, c.size, err)
		}
	}
}
