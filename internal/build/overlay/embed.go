package overlay

import (
	"fmt"
	"path/filepath"
)

// WatchEmbedders returns the overlay of etcd's package embed in dir, for a world
// that holds users' programs. It adds one call to StartEtcd, through which the
// harness reads a configuration that no flag shows. Nothing else sees that call.
func WatchEmbedders(target Target, dir string) (Files, error) {
	sources, err := readPackage(target, dir)
	if err != nil {
		return nil, err
	}
	path, err := sources.apply(enter("func StartEtcd(inCfg *Config)", "SimStarting(inCfg)"))
	if err != nil {
		return nil, fmt.Errorf("watching embed.StartEtcd: %w", err)
	}
	return Files{
		path:                                 sources[path],
		filepath.Join(dir, "sim_watcher.go"): "package embed\n\nvar SimStarting = func(*Config) {}\n",
	}, nil
}
