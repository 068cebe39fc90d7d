package etcdmod

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/etcdsim/etcdsim/internal/build/gotool"
)

// Prefix starts the path of every module in etcd's repository.
const Prefix = "go.etcd.io/etcd/"

// A module is one of the Go modules in etcd's repository.
type module struct {
	path    string // after Prefix
	dir     string // in a checkout
	version string
}

func (s Source) modules() []module {
	var all []module
	for _, dir := range []string{"api", "client/pkg", "etcdctl", "etcdutl", "pkg", "server"} {
		all = append(all, module{dir + "/v3", dir, s.Version})
	}
	all = append(all, module{"client/v3", "client/v3", s.Version})
	// v3.5.9 goes with v2.305.9, and v3.6.1 with v2.306.1.
	v2 := "v2.30" + strings.TrimPrefix(s.Version, "v3.")
	for _, m := range []module{{"raft/v3", "raft", s.Version}, {"client/v2", "client/v2", v2}} {
		_, err := os.Stat(filepath.Join(s.Checkout, m.dir, "go.mod"))
		if s.Checkout != "" && err == nil || s.Checkout == "" && semver.MajorMinor(s.Version) == "v3.5" {
			all = append(all, m)
		}
	}
	return all
}

// Pin makes a go.mod require every module of s, and no other version of them. It
// replaces them too, as a requirement alone is only a lower bound.
func (s Source) Pin(file *modfile.File) error {
	var errs []error
	for _, r := range file.Require {
		if strings.HasPrefix(r.Mod.Path, Prefix) {
			errs = append(errs, file.DropRequire(r.Mod.Path))
		}
	}
	for _, m := range s.modules() {
		path := Prefix + m.path
		errs = append(errs, file.AddRequire(path, m.version))
		if s.Checkout != "" {
			errs = append(errs, file.AddReplace(path, "", filepath.Join(s.Checkout, m.dir), ""))
		} else {
			errs = append(errs, file.AddReplace(path, "", path, m.version))
		}
	}
	file.Cleanup()
	return errors.Join(errs...)
}

// Download fetches a release's modules. If they cannot be had, the error is an *UnavailableError.
func (s Source) Download(ctx context.Context, tool gotool.Tool) error {
	if s.Checkout != "" {
		return nil
	}
	args := []string{"download"}
	for _, m := range s.modules() {
		args = append(args, Prefix+m.path+"@"+m.version)
	}
	_, err := tool.Run(ctx, "mod", args...)
	var failed *gotool.Error
	if !errors.As(err, &failed) || strings.Contains(failed.Stderr, "no space left") {
		return err
	}
	reason, _, _ := strings.Cut(failed.Stderr, "\n")
	return unavailable("cannot download etcd %s: %.300s\nCheck that the release exists and that GOPROXY serves it, or give the path of a checkout", s.Version, reason)
}
