// Package gotool runs the go command so that the user's settings for their own
// builds do not reach ours. Those for downloads, such as GOPROXY, still do.
package gotool

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// A Tool is a go command and where to run it.
type Tool struct {
	Path, Dir    string
	GOOS, GOARCH string
	Env          []string
	Meter        *Meter // may be nil
}

// An Error is a go command that failed.
type Error struct {
	Summary string
	Stderr  string // without its news of downloads and packages
}

func (e *Error) Error() string { return strings.TrimSpace(e.Summary + "\n" + e.Stderr) }

// Run returns the command's output. When ctx ends, so do the compilers that it started.
func (t Tool) Run(ctx context.Context, verb string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, t.Path, append([]string{verb}, args...)...)
	cmd.Dir = t.Dir
	// An empty variable would let the value of "go env -w" through.
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GO111MODULE=on", "GOFLAGS=-mod=mod -trimpath -buildvcs=false",
		"GOEXPERIMENT=,", "GOFIPS140=off", "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOOS="+t.GOOS, "GOARCH="+t.GOARCH)
	cmd.Env = append(cmd.Env, t.Env...)
	stderr := &sieve{meter: t.Meter}
	cmd.Stderr = stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err == nil {
		return string(out), nil
	}
	return "", &Error{Summary: fmt.Sprintf("go %s: %v", verb, err), Stderr: stderr.String()}
}
