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
	ImportPath, Name, Dir       string
	Standard                    bool
	GoFiles, SFiles, EmbedFiles []string
	CgoFiles                    []string
	Module                      struct {
		Path, Dir, GoMod string
		Main             bool
		Replace          *struct{ Version string }
	}
}

// list returns the packages that args name, each after all that it imports.
func (w *workspace) list(ctx context.Context, args ...string) (packages []listedPackage, err error) {
	const fields = "-json=ImportPath,Name,Dir,Standard,GoFiles,SFiles,EmbedFiles,CgoFiles,Module"
	out, err := w.tool().Run(ctx, "list", slices.Concat(w.flags, []string{"-deps", fields}, args)...)
	for decoder := json.NewDecoder(strings.NewReader(out)); err == nil && decoder.More(); {
		var pkg listedPackage
		err = decoder.Decode(&pkg)
		packages = append(packages, pkg)
	}
	if w.meter != nil {
		w.meter.Packages = max(w.meter.Packages, len(packages))
	}
	return packages, err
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
	if w.spec.TestDir != "" {
		if err := w.patchUsersCode(ctx, files); err != nil {
			return fmt.Errorf("reading the source of this test binary: %w", err)
		}
	}
	if err := w.replaceModules(w.goModPath(), links); err != nil {
		return err
	}
	return w.useOverlay(files)
}

// replaceModules writes the build's go.mod: a copy of goMod, in which modules lie in other directories.
func (w *workspace) replaceModules(goMod string, dirs map[string]string) error {
	return editGoMod(goMod, w.goModPath(), func(file *modfile.File) error {
		for module, dir := range dirs {
			if err := file.AddReplace(module, "", dir, ""); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *workspace) useOverlay(files overlay.Files) error {
	index, err := files.Write(w.overlayDir())
	w.overlay, w.flags = files, append(w.flags, "-overlay="+index)
	return err
}

func (w *workspace) overlayDir() string { return filepath.Join(w.scratch, "overlay") }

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
	changed, err := modpatch.Files(modpatch.Build{
		Target: w.target, Sources: w.sources, UserPrograms: w.spec.TestDir != "", Locate: locate,
		Linked: slices.Sorted(maps.Keys(packages)),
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
	listed, err := w.list(ctx, modulePath+"/internal/cmd/simworld")
	packages := map[string]listedPackage{}
	for _, pkg := range listed {
		packages[pkg.ImportPath] = pkg
	}
	return packages, err
}
