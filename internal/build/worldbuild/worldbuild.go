// Package worldbuild builds and caches the program that holds a world, and users' programs
// that run in lockstep with one. It builds
// from the sources that are embedded in the running program, never from a checkout.
package worldbuild

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/cespare/xxhash/v2"

	"github.com/etcdsim/etcdsim"
	"github.com/etcdsim/etcdsim/internal/build/buildcache"
	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/build/gotool"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/machine"
)

const (
	modulePath = "github.com/etcdsim/etcdsim"
	binaryName = "world"
)

// A Spec says which world to build.
type Spec struct {
	Engine engine.Kind
	Etcd   etcdmod.Source // what the simulator links in
	// EtcdChosen says that the user named Etcd, which then overrules their go.mod.
	EtcdChosen bool
	// TestDir, if set, is the package of the running test binary. The world is
	// then that binary, built again.
	TestDir      string
	GOOS, GOARCH string // this machine's if empty
	Options
}

// Options are what a build does for someone who looks into their own code.
type Options struct {
	Debug bool // keep debug information, and do not optimise that code
	Cover bool // count its statements
}

func (s Spec) platform() (goos, goarch string) {
	return cmp.Or(s.GOOS, runtime.GOOS), cmp.Or(s.GOARCH, runtime.GOARCH)
}

// Name identifies the world's binary. It changes with anything that goes into it.
func (s Spec) Name() (string, error) { return s.nameWith(GoVersion()) }

func (s Spec) nameWith(goVersion string) (string, error) {
	// These packages start worlds, and never run in one.
	sources, err := etcdmod.HashSources(etcdsim.Sources(), "internal/search/fuzz", "internal/search/hunt", "internal/search/shrink")
	if err != nil {
		return "", err
	}
	etcd, err := s.Etcd.ID()
	if err != nil {
		return "", err
	}
	goos, goarch := s.platform()
	digest := xxhash.New()
	fmt.Fprintln(digest, sources, goVersion, goos, goarch, s.Options)
	kind := string(s.Engine)
	if s.TestDir != "" {
		kind = "test"
		fmt.Fprintln(digest, s.EtcdChosen)
		if err := hashExecutable(digest); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("world-%s-%s-%016x", kind, etcd, digest.Sum64()), nil
}

func hashExecutable(w io.Writer) error {
	path, err := os.Executable()
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// Get returns the path of the world's binary: the one that was shipped beside
// this program, or else the cached one. It calls progress before and while it builds.
func Get(ctx context.Context, spec Spec, progress func(string)) (string, error) {
	name, err := spec.Name()
	if err != nil {
		return "", err
	}
	if self, err := os.Executable(); err == nil {
		shipped := filepath.Join(filepath.Dir(self), name)
		if _, err := os.Stat(shipped); err == nil {
			return shipped, nil
		}
	}
	cache, err := buildcache.Open()
	if err != nil {
		return "", err
	}
	if cache.Has(name) {
		return filepath.Join(cache.Path(name), binaryName), nil
	}
	tools, err := findToolchain(ctx)
	if err != nil {
		return "", err
	}
	if name, err = spec.nameWith(tools.version); err != nil {
		return "", err
	}
	dir, err := cache.Fill(ctx, name, func(scratch, out string) error {
		what := "the world for etcd " + spec.Etcd.Version
		if spec.Engine == engine.Real {
			what = "the real engine"
		}
		if tools.version != GoVersion() {
			what += " with " + tools.version + ", as " + GoVersion() + " cannot be had; seeds may give other runs"
		}
		progress("building " + what + " (once; up to a few minutes)")
		w, err := newWorkspace(ctx, spec, tools, scratch, gotool.NewMeter(progress))
		if err != nil {
			return err
		}
		return w.build(ctx, filepath.Join(out, binaryName))
	})
	if err != nil && !errors.Is(err, buildcache.ErrUnwritable) && machine.AdviceIn(err.Error()) != "" {
		err = fmt.Errorf("the build met a limit: %s\n%.500s", machine.AdviceIn(err.Error()), err.Error())
	}
	return filepath.Join(dir, binaryName), err
}
