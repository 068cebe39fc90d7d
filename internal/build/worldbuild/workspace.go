package worldbuild

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim"
	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/build/gotool"
	"github.com/etcdsim/etcdsim/internal/build/overlay"
	"github.com/etcdsim/etcdsim/internal/engine"
)

const (
	worldTags   = "faketime,etcdsim_world"
	lockstepDir = "internal/engine/sim/lockstep"
)

// A workspace is a scratch directory that is ready for one build.
type workspace struct {
	spec    Spec
	scratch string
	target  overlay.Target
	sources string // the root of etcdsim's module
	dir     string // where the go command runs
	pkg     string // what it builds
	flags   []string
	overlay overlay.Files
	env     []string // for the go command
	meter   *gotool.Meter
	// guestPackage is the import path under which the build has package lockstep; "" for the real engine.
	guestPackage string
	userModules  []string
}

func emptyWorkspace(spec Spec, tools toolchain, scratch string, meter *gotool.Meter) (w *workspace, err error) {
	w = &workspace{spec: spec, scratch: scratch, meter: meter}
	w.target.GoVersion = tools.version
	w.target.GOOS, w.target.GOARCH = spec.platform()
	w.target.GOROOT, err = w.link(tools.root, "goroot")
	return w, err
}

func newWorkspace(ctx context.Context, spec Spec, tools toolchain, scratch string, meter *gotool.Meter) (*workspace, error) {
	w, err := emptyWorkspace(spec, tools, scratch, meter)
	if err != nil {
		return nil, err
	}
	w.sources = filepath.Join(scratch, "etcdsim")
	w.dir, w.pkg = w.sources, "./internal/cmd/"+string(spec.Engine)+"world"
	err = etcdmod.WalkSources(etcdsim.Sources(), func(name string, data []byte) error {
		return writeFile(filepath.Join(w.sources, name), data)
	})
	if err != nil || spec.Engine == engine.Real {
		return w, err
	}
	if err := spec.Etcd.Download(ctx, w.tool()); err != nil {
		return nil, err
	}
	if err := w.writeGoMod(ctx); err != nil {
		return nil, err
	}
	w.flags = []string{"-modfile=" + w.goModPath(), "-tags=" + w.tags()}
	w.guestPackage = modulePath + "/" + lockstepDir
	return w, w.writeOverlay(ctx)
}

// link gives dir a second path. The go command refuses overlays beneath the module
// cache, where modules and downloaded toolchains live, but not through a link.
func (w *workspace) link(dir, name string) (string, error) {
	path := filepath.Join(w.scratch, name)
	return path, os.Symlink(dir, path)
}

func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

func (w *workspace) tags() string {
	tags := worldTags
	if w.spec.TestDir == "" {
		return tags
	}
	tags += ",etcdsim_test_world"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "-tags" {
				tags += "," + setting.Value
			}
		}
	}
	return tags
}

func (w *workspace) tool() gotool.Tool {
	return gotool.Tool{
		Path: filepath.Join(w.target.GOROOT, "bin", "go"), Dir: w.dir, Meter: w.meter, GOOS: w.target.GOOS, GOARCH: w.target.GOARCH,
		Env: append([]string{"GOROOT=" + w.target.GOROOT, "GOTOOLCHAIN=local", "GOTMPDIR=" + w.scratch}, w.env...),
	}
}

func (w *workspace) compile(ctx context.Context, binary string) error {
	verb, args := "build", append([]string{"-v", "-o", binary}, w.flags...)
	if w.spec.TestDir != "" {
		verb, args = "test", append(args, "-c", "-vet=off")
	}
	linker := "-w"
	if w.spec.Debug {
		linker = "-w=false"
		for _, module := range w.userModules {
			args = append(args, "-gcflags="+module+"/...=-N -l")
		}
	} else if w.guestPackage != "" {
		args = append(args, quickFlags()...)
	}
	if w.guestPackage != "" {
		early, err := w.tool().Run(ctx, "list", append(slices.Clone(w.flags), "-deps", w.guestPackage)...)
		if err != nil {
			return err
		}
		linker += " -X runtime.simEarly=," + strings.ReplaceAll(early, "\n", ",")
	}
	_, err := w.tool().Run(ctx, verb, append(args, "-ldflags="+linker, w.pkg)...)
	return err
}

func (w *workspace) build(ctx context.Context, binary string) error {
	err := w.compile(ctx, binary)
	if err != nil && w.spec.TestDir != "" {
		return fmt.Errorf("building this test binary as a world, in which cgo is off: %w", err)
	} else if err != nil {
		return fmt.Errorf("building the world for etcd %s: %w", w.spec.Etcd.Version, err)
	}
	return nil
}
