package worldbuild

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/build/overlay"
)

// partitioned maps each package outside the standard library whose variables
// belong to one OS process to its group, as package sim names them.
func partitioned() map[string]string {
	return map[string]string{
		etcdmod.Prefix + "pkg/v3/osutil":            "process", // shutdown handlers
		"google.golang.org/grpc/grpclog/internal":   "logger",
		"google.golang.org/grpc/internal/grpclog":   "logger", // before gRPC 1.66
		etcdmod.Prefix + "etcdctl/v3/ctlv3/command": "commands",
		etcdmod.Prefix + "etcdutl/v3/etcdutl":       "commands",
	}
}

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
	links, err := w.partition(ctx, files)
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
	for command, root := range map[string]string{"etcdctl": "ctlv3/ctl.go", "etcdutl": "ctl.go"} {
		text, err := os.ReadFile(filepath.Join(links[etcdmod.Prefix+command+"/v3"], root))
		if err != nil {
			return err
		}
		files[filepath.Join(w.sources, "internal/engine/sim/programs", command, "root.go")] = commandRoot(command, string(text))
	}
	index, err := files.Write(filepath.Join(w.scratch, "overlay"))
	w.flags = append(w.flags, "-overlay="+index)
	return err
}

// partition adds the overlay of packages outside the standard library to files, and
// returns the linked directory of each of their modules.
func (w *workspace) partition(ctx context.Context, files overlay.Files) (map[string]string, error) {
	out, err := w.tool().Run(ctx, "list", append(w.flags, "-deps", "-json=ImportPath,Module", modulePath+"/internal/cmd/simworld")...)
	if err != nil {
		return nil, fmt.Errorf("finding the modules of etcd %s: %w", w.spec.Etcd.Version, err)
	}
	links, groups := map[string]string{}, partitioned()
	for packages := json.NewDecoder(strings.NewReader(out)); packages.More(); {
		var pkg listedPackage
		if err := packages.Decode(&pkg); err != nil {
			return nil, err
		}
		group, module := groups[pkg.ImportPath], pkg.Module.Path
		embedded := w.spec.TestDir != "" && pkg.ImportPath == etcdmod.Prefix+"server/v3/embed"
		if group == "" && !embedded {
			continue
		}
		if links[module] == "" {
			if links[module], err = w.link(pkg.Module.Dir, strings.ReplaceAll(module, "/", "_")); err != nil {
				return nil, err
			}
		}
		var added overlay.Files
		if dir := links[module] + strings.TrimPrefix(pkg.ImportPath, module); embedded {
			added, err = overlay.WatchEmbedders(w.target, dir)
		} else {
			added, err = overlay.Partition(w.target, dir, group)
		}
		if err != nil {
			return nil, err
		}
		maps.Copy(files, added)
	}
	return links, nil
}

// commandRoot turns the file that sets up etcdctl's or etcdutl's root command,
// which does so once in init, into one whose setUp does so on every call. Each
// release then has its own flags and commands.
func commandRoot(pkg, text string) string {
	var out strings.Builder
	var calls string
	for line := range strings.Lines(text) {
		switch {
		case strings.HasPrefix(line, "package "):
			line = "package " + pkg + "\n"
		case strings.HasPrefix(line, "func init() {"):
			name := "setUp" + strconv.Itoa(len(calls))
			line, calls = strings.Replace(line, "init", name, 1), calls+name+"();"
		}
		out.WriteString(line)
	}
	return out.String() + "\nfunc setUp() { " + calls + " }\n"
}
