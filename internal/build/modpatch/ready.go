package modpatch

import (
	"path/filepath"

	"github.com/etcdsim/etcdsim/internal/build/overlay"
)

// hearReadiness adds one call where etcd tells systemd that it is ready. It stands in
// for the unix socket that carries the notice, which a simulated host lacks.
type hearReadiness struct{}

func (hearReadiness) files(_ Build, pkg source) (overlay.Files, error) {
	path, err := pkg.files.Enter("func notifySystemd(lg *zap.Logger)", "SimReady()")
	if err != nil {
		return nil, err
	}
	return overlay.Files{
		path:                                   pkg.files[path],
		filepath.Join(pkg.dir, "sim_ready.go"): "package etcdmain\n\nvar SimReady = func() {}\n",
	}, nil
}
