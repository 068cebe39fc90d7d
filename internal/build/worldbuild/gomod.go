package worldbuild

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
)

func (w *workspace) goModPath() string { return filepath.Join(w.scratch, "world.mod") }

// writeGoMod writes the go.mod and go.sum that the build uses in place of the main module's.
func (w *workspace) writeGoMod(ctx context.Context) error {
	own := filepath.Join(w.sources, "go.mod")
	main := own
	if w.spec.TestDir != "" {
		w.dir, w.pkg = w.spec.TestDir, "."
		out, err := w.tool().Run(ctx, "env", "GOMOD")
		if err != nil {
			return err
		}
		if main = strings.TrimSpace(out); main == os.DevNull {
			return errors.New("the test binary must run in its package's directory, as under go test, to be built again as a world")
		}
		if err := w.checkOwnCode(ctx, main); err != nil {
			return err
		}
	}
	var sums []byte
	for _, mod := range []string{own, main} {
		sum, err := os.ReadFile(strings.TrimSuffix(mod, ".mod") + ".sum")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		sums = append(sums, sum...)
	}
	if err := writeFile(strings.TrimSuffix(w.goModPath(), ".mod")+".sum", sums); err != nil {
		return err
	}
	ownDependency := false
	err := editGoMod(main, w.goModPath(), func(file *modfile.File) error {
		if ownDependency = file.Module.Mod.Path != modulePath; !ownDependency {
			w.sources = filepath.Dir(main)
		} else if err := file.AddReplace(modulePath, "", w.sources, ""); err != nil {
			return err
		}
		return w.useEtcd(file)
	})
	if err != nil || !ownDependency {
		return err
	}
	return editGoMod(own, own, w.useEtcd)
}

func editGoMod(from, to string, edit func(*modfile.File) error) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	file, err := modfile.Parse(from, data, nil)
	if err != nil {
		return err
	}
	if err := edit(file); err != nil {
		return err
	}
	file.Cleanup()
	if data, err = file.Format(); err != nil {
		return err
	}
	return writeFile(to, data)
}

// useEtcd pins the etcd under test. Another release than the default also gets
// to choose its own libraries: old ones do not compile against new ones.
func (w *workspace) useEtcd(file *modfile.File) error {
	if w.spec.Etcd != (etcdmod.Source{Version: etcdmod.Default}) {
		etcdsLibraries := []string{
			"go.etcd.io/bbolt", "go.etcd.io/raft/v3",
			"google.golang.org/grpc", "google.golang.org/protobuf", "github.com/golang/protobuf", "go.uber.org/zap",
			"github.com/spf13/cobra", "github.com/spf13/pflag", "github.com/prometheus/client_golang",
			"github.com/prometheus/client_model", "github.com/sirupsen/logrus",
		}
		for _, r := range file.Require {
			if r.Indirect || slices.Contains(etcdsLibraries, r.Mod.Path) {
				if err := file.DropRequire(r.Mod.Path); err != nil {
					return err
				}
			}
		}
	}
	return w.spec.Etcd.Pin(file)
}
