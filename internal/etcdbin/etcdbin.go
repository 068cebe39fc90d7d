// Package etcdbin finds or builds the etcd binaries that the real engine runs.
// It knows nothing of hosts or scenarios.
package etcdbin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/mod/semver"
)

// PathVariable names the environment variable that lists, as PATH does, the
// directories in which the user offers binaries as vX.Y.Z/etcd.
const PathVariable = "ETCDSIM_BINARIES"

// oldestModule is the first release whose programs are Go modules.
const oldestModule = "v3.5.0"

// Binaries are the absolute paths of the programs of one etcd.
type Binaries struct {
	Version                string // such as "v3.7.4"
	Etcd, Etcdctl, Etcdutl string
}

// A NotAvailableError says that this machine has no way to get a release. It
// is a reason to skip a scenario, not a fault in it.
type NotAvailableError struct {
	Version string
	Reason  string // why it cannot be built
	Dir     string // where its binaries would be found
}

func (e *NotAvailableError) Error() string {
	return fmt.Sprintf("etcd %s is not available: %s; put its etcd and etcdctl in %s, or in DIR/%s with %s=DIR",
		e.Version, e.Reason, e.Dir, e.Version, PathVariable)
}

// Resolve returns the binaries for what the user named: a release, an etcd
// checkout, a binary, or a directory that holds one. It runs what it finds, so
// text from a scenario goes to ResolveRelease instead.
//
// A missing etcdctl or etcdutl comes from defaultRelease. It stays empty if that
// is empty, as does etcdutl if that is not available. progress, which may be nil,
// hears of each build before it starts.
func Resolve(ctx context.Context, cacheDir, versionOrPath, defaultRelease string, progress func(string)) (Binaries, error) {
	if _, ok := ParseRelease(versionOrPath); ok {
		return ResolveRelease(ctx, cacheDir, versionOrPath, defaultRelease, progress)
	}
	c, err := newCache(cacheDir, progress)
	if err != nil {
		return Binaries{}, err
	}
	path, err := filepath.Abs(versionOrPath)
	if err != nil {
		return Binaries{}, err
	}
	switch {
	case isFile(filepath.Join(path, "server", "go.mod")):
		return c.buildCheckout(ctx, path)
	case isFile(filepath.Join(path, "etcd")):
		path = filepath.Join(path, "etcd")
	case !isFile(path):
		return Binaries{}, fmt.Errorf("%q is not a release such as v3.6.3, an etcd binary, or a checkout of etcd 3.5 or later", versionOrPath)
	}
	found, err := inspect(ctx, path)
	if err != nil {
		return Binaries{}, err
	}
	return c.complete(ctx, found, defaultRelease)
}

// ResolveRelease is Resolve for text that may come from a stranger. It accepts
// only the name of a release, and returns binaries that the user offered under
// that name or else builds them. The error may be a *NotAvailableError.
func ResolveRelease(ctx context.Context, cacheDir, version, defaultRelease string, progress func(string)) (Binaries, error) {
	c, err := newCache(cacheDir, progress)
	if err != nil {
		return Binaries{}, err
	}
	found, err := c.release(ctx, version)
	if err != nil {
		return Binaries{}, err
	}
	return c.complete(ctx, found, defaultRelease)
}

// ParseRelease returns the usual spelling of a release's name, such as "v3.6.3"
// for "3.6.3". The result is safe as a file name.
func ParseRelease(text string) (release string, ok bool) {
	release = "v" + strings.TrimPrefix(strings.ToLower(text), "v")
	if semver.Canonical(release) != release {
		return "", false
	}
	return release, true
}

func (c cache) release(ctx context.Context, text string) (Binaries, error) {
	version, ok := ParseRelease(text)
	if !ok {
		return Binaries{}, fmt.Errorf("%q is not a release such as v3.6.3; to run a binary of your own, put it at DIR/vX.Y.Z/etcd and set %s=DIR", text, PathVariable)
	}
	for _, dir := range append(filepath.SplitList(os.Getenv(PathVariable)), c.offered()) {
		if dir == "" {
			continue // not the current directory, where a scenario may have come with files
		}
		path, err := filepath.Abs(filepath.Join(dir, version, "etcd"))
		if err != nil || !isFile(path) {
			continue
		}
		found, err := inspect(ctx, path)
		if err == nil && withoutSuffix(found.Version) != withoutSuffix(version) {
			return Binaries{}, fmt.Errorf("%s is etcd %s, not %s; rename its directory", path, found.Version, version)
		}
		return found, err
	}
	if semver.Compare(version, oldestModule) < 0 {
		return Binaries{}, c.notAvailable(version, "releases before "+oldestModule+" cannot be built from Go modules")
	}
	return c.buildRelease(ctx, version)
}

func withoutSuffix(version string) string {
	return strings.TrimSuffix(version, semver.Prerelease(version))
}

// complete fills in the tools that found lacks.
func (c cache) complete(ctx context.Context, found Binaries, defaultRelease string) (Binaries, error) {
	if defaultRelease == "" || found.Etcdctl != "" && found.Etcdutl != "" {
		return found, nil
	}
	fallback, err := c.release(ctx, defaultRelease)
	if _, missing := errors.AsType[*NotAvailableError](err); missing && found.Etcdctl != "" {
		return found, nil // few scenarios use etcdutl, and releases before 3.5 have none
	}
	if err != nil {
		return Binaries{}, fmt.Errorf("%s has no etcdctl or no etcdutl beside it: %w", found.Etcd, err)
	}
	if found.Etcdctl == "" {
		found.Etcdctl = fallback.Etcdctl
	}
	if found.Etcdutl == "" {
		found.Etcdutl = fallback.Etcdutl
	}
	return found, nil
}

// inspect asks a binary for its version, and looks for the tools beside it.
func inspect(ctx context.Context, etcd string) (Binaries, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, etcd, "--version")
	cmd.Env = []string{} // etcd acts on ETCD_* variables even here
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return Binaries{}, fmt.Errorf("%s --version: %w", etcd, err)
	}
	version, ok := parseVersion(string(out))
	if !ok {
		return Binaries{}, fmt.Errorf("%s is not etcd: --version printed %.80q", etcd, out)
	}
	beside := func(name string) string {
		if path := filepath.Join(filepath.Dir(etcd), name); isFile(path) {
			return path
		}
		return ""
	}
	return Binaries{Version: version, Etcd: etcd, Etcdctl: beside("etcdctl"), Etcdutl: beside("etcdutl")}, nil
}

// parseVersion reads the output of etcd --version.
func parseVersion(output string) (string, bool) {
	for line := range strings.Lines(output) {
		if rest, ok := strings.CutPrefix(line, "etcd Version:"); ok {
			rest, _, _ = strings.Cut(rest, "+")
			return ParseRelease(strings.TrimSpace(rest))
		}
	}
	return "", false
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
