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

// findToolchain returns the root and version of GoVersion, which the go command
// downloads if need be. Failing that, it settles for the installed Go.
func findToolchain(ctx context.Context) (root, goVersion string, err error) {
	if _, err := exec.LookPath("go"); err != nil {
		return "", "", fmt.Errorf("building a world needs Go, and there is no go command in PATH; install %s", GoVersion())
	}
	for _, toolchain := range []string{GoVersion(), "local"} {
		tool := gotool.Tool{Path: "go", Dir: "/", Env: []string{"GOTOOLCHAIN=" + toolchain, "GOROOT="}}
		out, cmdErr := tool.Run(ctx, "env", "GOROOT", "GOVERSION")
		root, goVersion, _ = strings.Cut(strings.TrimSpace(out), "\n")
		goVersion, _, _ = strings.Cut(goVersion, " ")
		if cmdErr == nil && overlay.Supports(goVersion) {
			return root, goVersion, nil
		}
		if err == nil {
			err = cmdErr
		}
	}
	return "", "", fmt.Errorf("building a world needs %s, and the installed Go is %s; install one of %s (fetching it failed: %w)",
		GoVersion(), goVersion, strings.Join(overlay.GoVersions(), " or "), err)
}
