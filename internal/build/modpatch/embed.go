package modpatch

import (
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
