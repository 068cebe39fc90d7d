package modpatch

import (
	"fmt"
	"path/filepath"

	"github.com/etcdsim/etcdsim/internal/build/overlay"
)

// watchEmbedders adds one call to StartEtcd of etcd's package embed. Through it,
// the harness reads a configuration that no flag shows. Nothing else sees that call.
type watchEmbedders struct{}

func (watchEmbedders) files(_ Build, pkg source) (overlay.Files, error) {
	path, err := pkg.files.Enter("func StartEtcd(inCfg *Config)", "SimStarting(inCfg)")
	if err != nil {
		return nil, err
	}
	return overlay.Files{
		path:                                     pkg.files[path],
		filepath.Join(pkg.dir, "sim_watcher.go"): "package embed\n\nvar SimStarting = func(*Config) {}\n",
	}, nil
}

// WatchEmbedder makes that change in a program of its own, to the package in dir. The call leads to the
// copies of packages lockstep and etcdconf that have these import paths.
func WatchEmbedder(target overlay.Target, dir string, earlier overlay.Files, lockstep, etcdconf string) (overlay.Files, error) {
	const report = "package embed\n\nimport %q\nimport %q\n\n" +
		"func init() { SimStarting = func(cfg *Config) { lockstep.Embedding(etcdconf.EmbedFlags(cfg)) } }\n"
	b := Build{Target: target, Locate: func(string) (string, error) { return dir, nil }}
	files, err := b.changePackage("embed", watchEmbedders{}, earlier)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration of its embedded etcd: %w", err)
	}
	files[filepath.Join(dir, "sim_report.go")] = fmt.Sprintf(report, lockstep, etcdconf)
	return files, nil
}
