// Package etcdbin finds or builds the etcd binaries that the real engine runs.
// It knows nothing of hosts or scenarios.
package etcdbin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/etcdsim/etcdsim/internal/build/buildcache"
	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/engine"
)

// PathVariable names the environment variable that lists, as PATH does, the
// directories in which the user offers binaries as vX.Y.Z/etcd.
const PathVariable = "ETCDSIM_BINARIES"

func notAvailable(version, reason string) error {
	return &etcdmod.UnavailableError{Message: fmt.Sprintf("etcd %s is not available: %s; put its etcd and etcdctl in DIR/%[1]s, and set %[3]s=DIR",
		version, reason, PathVariable)}
}

// Resolve returns the binaries for what the user named: a release, an etcd
// checkout, a binary, or a directory that holds one. It runs what it finds, so
// text from a scenario goes to ResolveOffered instead.
//
// Where there is no etcdctl, the default release's tools stand in. progress hears
// of each build before it starts. What cannot be had is an *etcdmod.UnavailableError.
func Resolve(ctx context.Context, versionOrPath string, progress func(string)) (engine.Binaries, error) {
	if version, ok := etcdmod.ParseRelease(versionOrPath); ok {
		return resolveRelease(ctx, version, progress)
	}
	path, err := filepath.Abs(versionOrPath)
	if err != nil {
		return engine.Binaries{}, err
	}
	switch {
	case etcdmod.IsCheckout(path):
		source, err := etcdmod.Parse(path)
		if err != nil {
			return engine.Binaries{}, err
		}
		return build(ctx, source, progress)
	case isFile(filepath.Join(path, "etcd")):
		path = filepath.Join(path, "etcd")
	case !isFile(path):
		return engine.Binaries{}, &etcdmod.UnavailableError{Message: fmt.Sprintf(
			"%q is not a release such as v3.6.3, an etcd binary, or a checkout of etcd 3.5 or later", versionOrPath)}
	}
	return resolveBinary(ctx, path, progress)
}

func resolveBinary(ctx context.Context, path string, progress func(string)) (engine.Binaries, error) {
	found, err := inspect(ctx, path)
	if err != nil {
		return engine.Binaries{}, &etcdmod.UnavailableError{Message: err.Error()}
	}
	return complete(ctx, found, progress)
}

// ErrRefused is wrapped by the error for text that ResolveOffered does not accept.
var ErrRefused = errors.New("a scenario may not run that")

// ResolveOffered is Resolve for text that may come from a stranger. It accepts a
// release, or the path of an etcd beneath a directory in which the user offers binaries.
func ResolveOffered(ctx context.Context, text string, progress func(string)) (engine.Binaries, error) {
	if version, ok := etcdmod.ParseRelease(text); ok {
		return resolveRelease(ctx, version, progress)
	}
	path, err := filepath.Abs(text)
	if err != nil || !IsOffered(text) {
		return engine.Binaries{}, fmt.Errorf("%w: %q is not a release such as v3.6.3, nor a path that you offered; "+
			"if you trust it, name it with --etcd, or list its directory in %s", ErrRefused, text, PathVariable)
	}
	if info, err := os.Stat(path); err != nil {
		return engine.Binaries{}, &etcdmod.UnavailableError{Message: fmt.Sprintf("etcd %s is not available: there is no such file", text)}
	} else if info.IsDir() {
		path = filepath.Join(path, "etcd")
	}
	// The directory may hold other programs, and inspect runs one outside the namespaces.
	if name := filepath.Base(path); name != "etcd" && !strings.HasPrefix(name, "etcd-") {
		return engine.Binaries{}, fmt.Errorf("%w: %q is not named etcd or etcd-SOMETHING", ErrRefused, text)
	}
	return resolveBinary(ctx, path, progress)
}

// IsOffered reports whether a path lies beneath a directory in which the user offers binaries or checkouts.
func IsOffered(text string) bool {
	// Abs takes out every "..", so the path that is checked is the one that runs.
	path, err := filepath.Abs(text)
	return err == nil && text != "" && slices.ContainsFunc(offered(), func(dir string) bool { return beneath(dir, path) })
}

func beneath(dir, path string) bool {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return false
	}
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// resolveRelease prefers binaries that the user offers under that name to a build.
func resolveRelease(ctx context.Context, version string, progress func(string)) (engine.Binaries, error) {
	found, err := release(ctx, version, progress)
	if err != nil {
		return engine.Binaries{}, err
	}
	return complete(ctx, found, progress)
}

// offered lists the directories in which the user may have put binaries.
func offered() []string {
	dirs := filepath.SplitList(os.Getenv(PathVariable))
	if cache, err := buildcache.Open(); err == nil {
		dirs = append(dirs, filepath.Join(cache.Dir, "binaries"))
	}
	// "" would be the current directory, where a scenario may have come with files.
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
}

func release(ctx context.Context, version string, progress func(string)) (engine.Binaries, error) {
	for _, dir := range offered() {
		path, err := filepath.Abs(filepath.Join(dir, version, "etcd"))
		if err != nil || !isFile(path) {
			continue
		}
		found, err := inspect(ctx, path)
		if err == nil && withoutSuffix(found.Version) != withoutSuffix(version) {
			return engine.Binaries{}, fmt.Errorf("%s is etcd %s, not %s; rename its directory", path, found.Version, version)
		}
		return found, err
	}
	if semver.Compare(version, etcdmod.Oldest) < 0 {
		return engine.Binaries{}, notAvailable(version, "releases before "+etcdmod.Oldest+" cannot be built from Go modules")
	}
	return build(ctx, etcdmod.Source{Version: version}, progress)
}

func withoutSuffix(version string) string {
	return strings.TrimSuffix(version, semver.Prerelease(version))
}

// complete fills in the tools that found lacks. It does without etcdutl if that is all.
func complete(ctx context.Context, found engine.Binaries, progress func(string)) (engine.Binaries, error) {
	if found.Etcdctl != "" && found.Etcdutl != "" {
		return found, nil
	}
	fallback, err := release(ctx, etcdmod.Default, progress)
	if err != nil && found.Etcdctl == "" {
		return engine.Binaries{}, fmt.Errorf("%s has no etcdctl beside it: %w", found.Etcd, err)
	}
	found.Etcdctl, found.Etcdutl = cmp.Or(found.Etcdctl, fallback.Etcdctl), cmp.Or(found.Etcdutl, fallback.Etcdutl)
	return found, nil
}

// inspect asks a binary for its version, and looks for the tools beside it.
func inspect(ctx context.Context, etcd string) (engine.Binaries, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, etcd, "--version")
	cmd.Env = []string{} // etcd acts on ETCD_* variables even here
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return engine.Binaries{}, fmt.Errorf("%s --version: %w", etcd, err)
	}
	version, ok := parseVersion(string(out))
	if !ok {
		return engine.Binaries{}, fmt.Errorf("%s is not etcd: --version printed %.80q", etcd, out)
	}
	beside := func(name string) string {
		if path := filepath.Join(filepath.Dir(etcd), name); isFile(path) {
			return path
		}
		return ""
	}
	return engine.Binaries{Version: version, Etcd: etcd, Etcdctl: beside("etcdctl"), Etcdutl: beside("etcdutl")}, nil
}

// parseVersion reads the output of etcd --version.
func parseVersion(output string) (string, bool) {
	for line := range strings.Lines(output) {
		if rest, ok := strings.CutPrefix(line, "etcd Version:"); ok {
			rest, _, _ = strings.Cut(rest, "+")
			return etcdmod.ParseRelease(strings.TrimSpace(rest))
		}
	}
	return "", false
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
