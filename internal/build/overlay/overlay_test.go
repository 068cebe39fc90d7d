package overlay

import (
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/build/gotool"
)

func installedGo(t *testing.T) Target {
	out, err := exec.Command("go", "env", "GOROOT", "GOVERSION").Output()
	if err != nil {
		t.Fatal(err)
	}
	root, version, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	return Target{GOROOT: root, GoVersion: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH}
}

func TestPatchesFitAndKeepLineNumbers(t *testing.T) {
	target := installedGo(t)
	for _, platform := range []string{"linux/amd64", "linux/arm64", "darwin/arm64"} {
		target.GOOS, target.GOARCH, _ = strings.Cut(platform, "/")
		files, err := Std(target)
		if err != nil {
			t.Fatalf("%s: %v", platform, err)
		}
		for path, text := range files {
			if _, err := parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution); err != nil {
				t.Error(err)
			}
			if original, err := os.ReadFile(path); err == nil && strings.Count(string(original), "\n") != strings.Count(text, "\n") {
				t.Errorf("%s: the patches of %s move its lines", platform, path)
			}
		}
	}
}

const sleeper = `package main

import (
	_ "flag"
	"fmt"
	_ "net/http"
	_ "os/exec"
	_ "os/signal"
	"runtime"
	"runtime/debug"
	"time"
	_ "unsafe"
)

//go:linkname writeBarrier runtime.writeBarrier
var writeBarrier struct{ marking bool }

var garbage []*[8]*int

func main() {
	woken := <-time.After(24 * time.Hour)
	debug.SetGCPercent(100)
	for range 1 << 20 {
		garbage = append(garbage, new([8]*int))
		if writeBarrier.marking {
			panic("a goroutine runs while the collector marks")
		}
	}
	runtime.GC()
	fmt.Print(woken.UTC().Format(time.DateTime))
}
`

func TestThePatchedLibraryRuns(t *testing.T) {
	target, scratch := installedGo(t), t.TempDir()
	link := filepath.Join(scratch, "goroot") // a downloaded toolchain takes overlays only through a link
	if err := os.Symlink(target.GOROOT, link); err != nil {
		t.Fatal(err)
	}
	target.GOROOT = link
	files, err := Std(target)
	if err != nil {
		t.Fatal(err)
	}
	index, err := files.Write(scratch)
	if err != nil {
		t.Fatal(err)
	}
	tool := gotool.Tool{Path: filepath.Join(link, "bin", "go"), Dir: scratch, Env: []string{"GOROOT=" + link, "GOTOOLCHAIN=local"}}
	if err := os.WriteFile(filepath.Join(scratch, "sleeper.go"), []byte(sleeper), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := tool.Run(t.Context(), "build", "-tags=faketime", "-overlay="+index, "sleeper.go"); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(scratch, "sleeper"))
	cmd.Env = []string{"GOMAXPROCS=1", "GOGC=off"}
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != "2026-01-02 00:00:00" {
		t.Errorf("got %v:\n%s", err, out)
	}
}

func TestAnAnchorMustOccurOnce(t *testing.T) {
	files := Files{"a.go": "\nfunc f() {\n\tx++\n}\n", "b.go": "\nfunc (t *T) g() {\n\tx++\n}\n"}
	for want, e := range map[string]edit{
		"occurs 2 times": swap("x++", "x--"),
		"occurs 0 times": enter("func h(", "return"),
		"has changed":    within("func f(", "y++", "y--"),
	} {
		if _, err := files.apply(e); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if path, err := files.apply(override("func (t *T) g(")[0]); err != nil || !strings.Contains(files[path], "func (t *T) stdg(") {
		t.Errorf("got %q, %v", files[path], err)
	}
}
