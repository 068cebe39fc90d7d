package worldbuild

import (
	"bytes"
	"context"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/etcdsim/etcdsim/internal/overlay"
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
		cmd := exec.CommandContext(ctx, "go", "env", "GOROOT", "GOVERSION")
		cmd.Dir = os.TempDir()
		cmd.Env = append(cmd.Environ(), "GOTOOLCHAIN="+toolchain, "GOROOT=", "GOWORK=off", "GOFLAGS=-mod=mod")
		out, cmdErr := output(ctx, cmd)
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

// output runs cmd. When ctx ends, so do the compilers that cmd started.
func output(ctx context.Context, cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", &commandError{fmt.Sprintf("go %s: %v", cmd.Args[1], err), stderr.String()}
	}
	return string(out), nil
}

type commandError struct{ summary, stderr string }

func (e *commandError) Error() string {
	text := e.summary
	for line := range strings.Lines(e.stderr) {
		if !strings.HasPrefix(line, "go: downloading") {
			text += "\n" + strings.TrimRight(line, "\n")
		}
	}
	return text
}
