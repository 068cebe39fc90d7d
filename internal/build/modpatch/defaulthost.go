package modpatch

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/etcdsim/etcdsim/internal/build/overlay"
	"github.com/etcdsim/etcdsim/internal/engine/vargroup"
)

// findDefaultHost is the statement by which etcd's package embed, as it is
// initialised, asks the kernel for the address of the default route.
const findDefaultHost = "defaultHostname, defaultHostStatus = netutil.GetDefaultHost()"

// ownDefaultHost has each process repeat that statement as it starts, on its own
// copy of the two variables. It adds one file, and changes none.
type ownDefaultHost struct{}

func (ownDefaultHost) files(_ Build, pkg source) (overlay.Files, error) {
	const file = `package embed

import (
	"net"
	"runtime"

	"go.etcd.io/etcd/pkg/v3/netutil"
)

func init() {
	runtime.SimPartition(%q, &defaultHostname, &defaultHostStatus)
	net.SimInits = append(net.SimInits, func() { %s })
}
`
	for _, text := range pkg.files {
		if strings.Contains(text, findDefaultHost) {
			added := fmt.Sprintf(file, vargroup.Process.Name(), findDefaultHost)
			return overlay.Files{filepath.Join(pkg.dir, "sim_default_host.go"): added}, nil
		}
	}
	return nil, fmt.Errorf("%w, as it lacks %q", errAbsent, findDefaultHost)
}
