package worldbuild

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
)

// checkOwnCode refuses a module whose tests would pass on other code than it uses:
// a world takes etcd from its Spec, and every module from the module cache.
func (w *workspace) checkOwnCode(ctx context.Context, goMod string) error {
	data, err := os.ReadFile(goMod)
	if err != nil {
		return err
	}
	if !w.spec.EtcdChosen {
		if err := checkNoFork(goMod, data, w.spec.Etcd.Version); err != nil {
			return err
		}
	}
	vendor := filepath.Join(filepath.Dir(goMod), "vendor")
	if _, err := os.Stat(filepath.Join(vendor, "modules.txt")); err != nil {
		return nil //nolint:nilerr // nothing is vendored
	}
	// The go command may write to these two, so it gets copies.
	sums, _ := os.ReadFile(strings.TrimSuffix(goMod, ".mod") + ".sum") // it adds what is missing
	base := filepath.Join(w.scratch, "vendored")
	for path, data := range map[string][]byte{base + ".mod": data, base + ".sum": sums} {
		if err := writeFile(path, data); err != nil {
			return err
		}
	}
	if _, err := w.tool().Run(ctx, "mod", "vendor", "-e", "-modfile="+base+".mod", "-o", base); err != nil {
		return fmt.Errorf("a world is built from the module cache and not from %s, so GOPROXY must serve its modules: %w", vendor, err)
	}
	return checkUnedited(vendor, base)
}

func checkNoFork(goMod string, data []byte, release string) error {
	file, err := modfile.Parse(goMod, data, nil)
	if err != nil {
		return err
	}
	for _, r := range file.Replace {
		if strings.HasPrefix(r.Old.Path, etcdmod.Prefix) && r.New.Path != r.Old.Path {
			return fmt.Errorf("%s:%d: %s is replaced by %s, but the world would run etcd %s; "+
				"set Params.Etcd to a checkout of the fork, or to a release to test without it",
				goMod, r.Syntax.Start.Line, r.Old.Path, r.New.Path, release)
		}
	}
	return nil
}

// checkUnedited compares a vendor directory with a fresh one.
func checkUnedited(vendor, fresh string) error {
	return etcdmod.WalkSources(os.DirFS(vendor), func(name string, data []byte) error {
		if filepath.Ext(name) != ".go" {
			return nil
		}
		original, _ := os.ReadFile(filepath.Join(fresh, name)) // a file that was added differs too
		// Git may have changed the ends of lines.
		if bytes.Equal(bytes.ReplaceAll(data, []byte("\r"), nil), bytes.ReplaceAll(original, []byte("\r"), nil)) {
			return nil
		}
		return fmt.Errorf("%s differs from its module, and a world is built from the modules; "+
			"run \"go mod vendor\", or keep the change in a copy of the module that go.mod names with replace",
			filepath.Join(vendor, name))
	})
}
