package worldbuild

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/build/modpatch"
	"github.com/etcdsim/etcdsim/internal/build/overlay"
)

// patchUsersCode adds to files the changes to the code of a test's or a program's own modules.
func (w *workspace) patchUsersCode(ctx context.Context, files overlay.Files) error {
	args := []string{"-e", w.pkg}
	if w.spec.TestDir != "" {
		args = []string{"-e", "-test", w.pkg}
	}
	packages, err := w.list(ctx, args...)
	if err != nil {
		return err
	}
	var paths []string
	for _, pkg := range packages {
		for _, name := range pkg.GoFiles {
			path := filepath.Join(pkg.Dir, name)
			// The test's generated main is a file of the build cache.
			if filepath.Ext(name) != ".go" || slices.Contains(paths, path) || !w.isUsers(pkg, path) {
				continue
			}
			paths = append(paths, path)
			if !slices.Contains(w.userModules, pkg.Module.Path) && pkg.Module.Path != modulePath {
				w.userModules = append(w.userModules, pkg.Module.Path)
			}
			if w.spec.Cover && !strings.HasSuffix(name, "_test.go") {
				if err := w.countStatements(ctx, pkg, name, len(paths), files); err != nil {
					return err
				}
			}
		}
	}
	return modpatch.CountLoops(paths, files)
}

// isUsers reports whether a file is of the main module, or of one that it has in a directory.
// Of etcdsim's module, only tests and examples are.
func (w *workspace) isUsers(pkg listedPackage, path string) bool {
	switch module := pkg.Module; {
	case module.Path == modulePath:
		return module.Main && (strings.HasSuffix(path, "_test.go") || strings.HasPrefix(pkg.ImportPath, modulePath+"/examples/"))
	case module.Main:
		return true
	default:
		return module.Replace != nil && module.Replace.Version == "" && !strings.HasPrefix(module.Path, "go.etcd.io/")
	}
}

// countStatements has Go's own tool put counters into a file, as "go build -cover" ignores
// overlays, and writes its counts only at an orderly exit.
func (w *workspace) countStatements(ctx context.Context, pkg listedPackage, name string, number int, files overlay.Files) error {
	const register = `package %s

import simruntime "runtime"

func init() {
	cover := simruntime.SimCover{File: %q, Count: %s.Count[:], Pos: %[3]s.Pos[:], NumStmt: %[3]s.NumStmt[:]}
	simruntime.SimAllCover = append(simruntime.SimAllCover, cover)
}
`
	path, variable := filepath.Join(pkg.Dir, name), fmt.Sprint("simCover", number)
	text, err := w.tool().Run(ctx, "tool", "cover", "-mode=count", "-var="+variable, path)
	if err != nil {
		return err
	}
	_, files[path], _ = strings.Cut(text, "\n") // the first line names the file by its real path
	importPath, _, _ := strings.Cut(pkg.ImportPath, " ")
	files[filepath.Join(pkg.Dir, "etcdsim_"+variable+".go")] = fmt.Sprintf(register, pkg.Name, importPath+"/"+name, variable)
	return nil
}
