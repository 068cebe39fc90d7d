package worldbuild

import (
	"context"
	"fmt"
	"go/version"
	"os/exec"
	"runtime"
	"strings"

	"github.com/etcdsim/etcdsim/internal/build/gotool"
	"github.com/etcdsim/etcdsim/internal/build/overlay"
)

// GoVersion returns the Go that worlds are built with: the one that built this
// program if the overlay fits it, or else the newest that it does fit.
func GoVersion() string {
	own, _, _ := strings.Cut(runtime.Version(), " ")
	if own, _, _ = strings.Cut(own, "-"); version.IsValid(own) && overlay.Supports(own) {
		return own
	}
	tested := overlay.GoVersions()
	return tested[len(tested)-1]
}

// A toolchain is an installation of Go.
type toolchain struct{ root, version string }

// findToolchain returns that of GoVersion, which the go command
// downloads if need be. Failing that, it settles for the installed Go.
func findToolchain(ctx context.Context) (toolchain, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return toolchain{}, fmt.Errorf("building a world needs Go, and there is no go command in PATH; install %s", GoVersion())
	}
	var root, goVersion string
	var err error
	for _, name := range []string{GoVersion(), "local"} {
		tool := gotool.Tool{Path: "go", Dir: "/", Env: []string{"GOTOOLCHAIN=" + name, "GOROOT="}}
		out, cmdErr := tool.Run(ctx, "env", "GOROOT", "GOVERSION")
		root, goVersion, _ = strings.Cut(strings.TrimSpace(out), "\n")
		goVersion, _, _ = strings.Cut(goVersion, " ")
		if cmdErr == nil && overlay.Supports(goVersion) {
			return toolchain{root, goVersion}, nil
		}
		if err == nil {
			err = cmdErr
		}
	}
	return toolchain{}, fmt.Errorf("building a world needs %s, and the installed Go is %s; install one of %s (fetching it failed: %w)",
		GoVersion(), goVersion, strings.Join(overlay.GoVersions(), " or "), err)
}
