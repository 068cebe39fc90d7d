package worldbuild

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/build/modpatch"
	"github.com/etcdsim/etcdsim/internal/build/overlay"
)

// A listedPackage is part of the output of "go list -json".
type listedPackage struct {
	ImportPath string
	Module     struct{ Path, Dir string }
}

// writeOverlay adds the flag -overlay to the workspace.
func (w *workspace) writeOverlay(ctx context.Context) error {
	files, err := overlay.Std(w.target)
	if err != nil {
		return err
	}
	links, err := w.patchModules(ctx, files)
	if err != nil {
		return err
	}
	err = editGoMod(w.goModPath(), w.goModPath(), func(file *modfile.File) error {
		for module, dir := range links {
			if err := file.AddReplace(module, "", dir, ""); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	index, err := files.Write(filepath.Join(w.scratch, "overlay"))
	w.flags = append(w.flags, "-overlay="+index)
	return err
}

// patchModules adds the changes of package modpatch to files, and returns the
// linked directory of each module that they touch.
func (w *workspace) patchModules(ctx context.Context, files overlay.Files) (map[string]string, error) {
	packages, err := w.listPackages(ctx)
	if err != nil {
		return nil, fmt.Errorf("finding the modules of etcd %s: %w", w.spec.Etcd.Version, err)
	}
	links := map[string]string{}
	locate := func(importPath string) (string, error) {
		pkg, listed := packages[importPath]
		if !listed {
			return "", nil
		}
		module := pkg.Module.Path
		if links[module] == "" {
			link, err := w.link(pkg.Module.Dir, strings.ReplaceAll(module, "/", "_"))
			if err != nil {
				return "", err
			}
			links[module] = link
		}
		return links[module] + strings.TrimPrefix(importPath, module), nil
	}
	userFiles, err := w.userFiles(ctx)
	if err != nil {
		return nil, fmt.Errorf("finding the source of this test binary: %w", err)
	}
	changed, err := modpatch.Files(modpatch.Build{
		Target: w.target, Sources: w.sources, UserPrograms: w.spec.TestDir != "", Locate: locate,
		UserFiles: userFiles, Linked: slices.Sorted(maps.Keys(packages)),
	})
	if err != nil {
		return nil, fmt.Errorf("the simulator does not fit etcd %s: %w; use a release such as %s, or run this one with --engine real",
			w.spec.Etcd.Version, err, etcdmod.Default)
	}
	maps.Copy(files, changed)
	return links, nil
}

// listPackages returns the packages that every world links, by import path.
func (w *workspace) listPackages(ctx context.Context) (map[string]listedPackage, error) {
	args := append(slices.Clone(w.flags), "-deps", "-json=ImportPath,Module", modulePath+"/internal/cmd/simworld")
	out, err := w.tool().Run(ctx, "list", args...)
	if err != nil {
		return nil, err
	}
	packages := map[string]listedPackage{}
	for decoder := json.NewDecoder(strings.NewReader(out)); decoder.More(); {
		var pkg listedPackage
		if err := decoder.Decode(&pkg); err != nil {
			return nil, err
		}
		packages[pkg.ImportPath] = pkg
	}
	return packages, nil
}
