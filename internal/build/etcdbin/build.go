package etcdbin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"golang.org/x/mod/modfile"

	"github.com/etcdsim/etcdsim/internal/build/buildcache"
	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/build/gotool"
	"github.com/etcdsim/etcdsim/internal/engine"
)

// goModHeader has an old go line, which the go command raises to that of the
// release. The release then gets the GODEBUG defaults that it was made for.
const goModHeader = "module etcdsim.invalid/real\n\ngo 1.21\n"

// build returns the binaries of source, and builds them unless they are cached.
func build(ctx context.Context, source etcdmod.Source, progress func(string)) (engine.Binaries, error) {
	cache, err := buildcache.Open()
	if err != nil {
		return engine.Binaries{}, err
	}
	id, err := source.ID()
	if err != nil {
		return engine.Binaries{}, err
	}
	dir, err := cache.Fill(ctx, "real-"+id, func(scratch, out string) error {
		if _, err := exec.LookPath("go"); err != nil {
			return notAvailable(source.Version, "there is no go command to build it with")
		}
		progress("building etcd " + source.Version + " (once; it can take a few minutes)")
		return compile(ctx, source, scratch, out, gotool.NewMeter(progress))
	})
	if err != nil {
		return engine.Binaries{}, err
	}
	return engine.Binaries{
		Version: source.Version, Etcd: filepath.Join(dir, engine.Etcd),
		Etcdctl: filepath.Join(dir, engine.Etcdctl), Etcdutl: filepath.Join(dir, engine.Etcdutl),
	}, nil
}

func compile(ctx context.Context, source etcdmod.Source, scratch, out string, meter *gotool.Meter) error {
	file, err := modfile.Parse("go.mod", []byte(goModHeader), nil)
	if err != nil {
		return err
	}
	pinErr := source.Pin(file)
	goMod, err := file.Format()
	if err := errors.Join(pinErr, err, os.WriteFile(filepath.Join(scratch, "go.mod"), goMod, 0o666)); err != nil {
		return err
	}
	tool := gotool.Tool{Path: "go", Dir: scratch, Meter: meter, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH, Env: []string{"GOTMPDIR=" + scratch}}
	if err := source.Download(ctx, tool); err != nil {
		return err
	}
	for program, module := range map[string]string{engine.Etcd: "server", engine.Etcdctl: "etcdctl", engine.Etcdutl: "etcdutl"} {
		if _, err := tool.Run(ctx, "build", "-v", "-ldflags=-w", "-o", filepath.Join(out, program), etcdmod.Prefix+module+"/v3"); err != nil {
			return fmt.Errorf("building etcd %s: %w", source.Version, err)
		}
	}
	return nil
}
