package etcdbin

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/mod/semver"
)

const modulePrefix = "go.etcd.io/etcd/"

// A module is one of the Go modules in etcd's repository.
type module struct {
	path string // after modulePrefix
	dir  string // in a checkout
}

func modules() []module {
	return []module{
		{"api/v3", "api"},
		{"client/pkg/v3", "client/pkg"},
		{"client/v2", "client/v2"}, // until 3.5
		{"client/v3", "client/v3"},
		{"etcdctl/v3", "etcdctl"},
		{"etcdutl/v3", "etcdutl"},
		{"pkg/v3", "pkg"},
		{"raft/v3", "raft"}, // until 3.5
		{"server/v3", "server"},
	}
}

// goModHeader has an old go line, which the go command raises to that of the
// release. The release then gets the GODEBUG defaults that it was made for.
const goModHeader = "module etcdsim.invalid/real\n\ngo 1.21\n\n"

// releaseGoMod pins every module of etcd, since a requirement alone is only a
// lower bound. The go command ignores the pins of modules that a release lacks.
func releaseGoMod(version string) string {
	text := goModHeader
	for _, program := range programs() {
		text += fmt.Sprintf("require %s %s\n", mainPackage(program), version)
	}
	for _, m := range modules() {
		pin := version
		if m.path == "client/v2" { // v3.5.9 goes with v2.305.9
			if semver.MajorMinor(version) != "v3.5" {
				continue
			}
			pin = "v2.305" + strings.TrimPrefix(version, "v3.5")
		}
		text += fmt.Sprintf("replace %s => %[1]s %s\n", modulePrefix+m.path, pin)
	}
	return text
}

func checkoutGoMod(checkout string) string {
	text := goModHeader
	for _, program := range programs() {
		text += fmt.Sprintf("require %s v3.0.0\n", mainPackage(program))
	}
	for _, m := range modules() {
		if dir := filepath.Join(checkout, m.dir); isFile(filepath.Join(dir, "go.mod")) {
			text += fmt.Sprintf("replace %s => %q\n", modulePrefix+m.path, dir)
		}
	}
	return text
}

func mainPackage(program string) string {
	if program == "etcd" {
		program = "server"
	}
	return modulePrefix + program + "/v3"
}

func (c cache) buildRelease(ctx context.Context, version string) (Binaries, error) {
	entry := c.entry(version)
	built := Binaries{
		Version: version,
		Etcd:    filepath.Join(entry, "etcd"),
		Etcdctl: filepath.Join(entry, "etcdctl"),
		Etcdutl: filepath.Join(entry, "etcdutl"),
	}
	if intact(entry) {
		return built, nil
	}
	if _, err := exec.LookPath("go"); err != nil {
		return Binaries{}, c.notAvailable(version, "there is no go command to build it with")
	}
	err := c.withLock(ctx, entry, func(scratch string) error {
		if intact(entry) {
			return nil
		}
		c.progress("building etcd " + version + " (once; it can take a few minutes)")
		return build(ctx, releaseGoMod(version), scratch, entry)
	})
	if err != nil {
		return Binaries{}, fmt.Errorf("building etcd %s: %w", version, err)
	}
	return built, nil
}

// buildCheckout always builds, and leaves it to the go command to see what changed.
func (c cache) buildCheckout(ctx context.Context, checkout string) (Binaries, error) {
	entry := c.entry(fmt.Sprintf("checkout-%.6x", sha256.Sum256([]byte(checkout))))
	err := c.withLock(ctx, entry, func(scratch string) error {
		c.progress("building etcd from " + checkout)
		return build(ctx, checkoutGoMod(checkout), scratch, entry)
	})
	if err != nil {
		return Binaries{}, fmt.Errorf("building etcd from %s: %w", checkout, err)
	}
	return inspect(ctx, filepath.Join(entry, "etcd"))
}

func build(ctx context.Context, goMod, scratch, entry string) error {
	if err := os.WriteFile(filepath.Join(scratch, "go.mod"), []byte(goMod), 0o666); err != nil {
		return err
	}
	for _, program := range programs() {
		cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-o", program, mainPackage(program))
		cmd.Dir = scratch
		// An empty GOFLAGS would let that of "go env -w" through.
		cmd.Env = append(cmd.Environ(), "GOFLAGS=-mod=mod", "GOWORK=off", "GO111MODULE=on", "CGO_ENABLED=0",
			"GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
		cmd.WaitDelay = time.Second
		if out, err := cmd.CombinedOutput(); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return fmt.Errorf("go build: %w\n%s", err, bytes.TrimSpace(out))
		}
	}
	return install(scratch, entry)
}
