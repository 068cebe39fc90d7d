package worldbuild

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/build/overlay"
	"github.com/etcdsim/etcdsim/internal/engine"
)

// Vet runs "go vet" on the code that builds only under the overlay: the
// standard library's packages that it changes, and the world's own.
func Vet(ctx context.Context, scratch string) error {
	spec := Spec{Engine: engine.Sim, Etcd: etcdmod.Source{Version: etcdmod.Default}, TestDir: filepath.Join(scratch, "etcdsim")}
	tools, err := findToolchain(ctx)
	if err != nil {
		return err
	}
	w, err := newWorkspace(ctx, spec, tools, scratch, nil)
	if err != nil {
		return err
	}
	std, err := w.patchedStd()
	if err != nil {
		return err
	}
	if err := w.hideTests(std); err != nil {
		return err
	}
	own := []string{"./internal/engine/sim/sched", "./internal/engine/sim/lockstep", "./internal/engine/sim/programs/...", "./internal/cmd/simworld"}
	// With a world's flags, the packages that vet compiles serve the next world too. Go's own runtime
	// fails the unsafeptr check, and the go command excuses it only in the usual GOROOT.
	_, err = w.tool().Run(ctx, "vet", slices.Concat(w.flags, quickFlags(), []string{"-unsafeptr=false"}, own, std)...)
	return err
}

// patchedStd returns the import paths of the packages that the overlay changes.
func (w *workspace) patchedStd() (packages []string, err error) {
	patched, err := overlay.Std(w.target)
	for path := range patched {
		packages = append(packages, strings.TrimPrefix(filepath.Dir(path), filepath.Join(w.target.GOROOT, "src")+"/"))
	}
	slices.Sort(packages)
	return slices.Compact(packages), err
}

// hideTests takes Go's own tests out of its packages. For those of each, vet would compile much of the library again.
func (w *workspace) hideTests(packages []string) error {
	for _, pkg := range packages {
		dir := filepath.Join(w.target.GOROOT, "src", pkg)
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasSuffix(e.Name(), "_test.s") }) {
			continue // that assembly is always built, and only the tests declare its functions
		}
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), "_test.go") {
				w.overlay[filepath.Join(dir, entry.Name())] = "//go:build ignore\n\npackage ignored\n"
			}
		}
	}
	_, err := w.overlay.Write(w.overlayDir())
	return err
}
