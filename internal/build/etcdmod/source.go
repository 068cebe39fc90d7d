// Package etcdmod knows etcd as a set of Go modules: how a release or a checkout
// is named, and what a go.mod must say to build against it.
package etcdmod

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/mod/semver"
)

const (
	// Default is the release that etcdsim's own go.mod requires.
	Default = "v3.7.5"
	// Oldest is the first release whose programs are Go modules.
	Oldest = "v3.5.0"
)

// A Source is a release of etcd, or a checkout.
type Source struct {
	Version  string // such as "v3.6.3"; a checkout's is the one in its source
	Checkout string // an absolute path, or ""
}

// An UnavailableError says that the user named an etcd that cannot be had.
type UnavailableError struct{ Message string }

func (e *UnavailableError) Error() string { return e.Message }

func unavailable(format string, args ...any) error {
	return &UnavailableError{fmt.Sprintf(format, args...)}
}

// ParseRelease returns the usual spelling of a release's name, such as "v3.6.3"
// for "3.6.3". The result is safe as a file name.
func ParseRelease(text string) (release string, ok bool) {
	release = "v" + strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "v")
	if semver.Canonical(release) != release {
		return "", false
	}
	return release, true
}

// Parse reads the name of a release or the path of a checkout. "" is Default.
func Parse(text string) (Source, error) {
	if text == "" {
		return Source{Version: Default}, nil
	}
	if release, ok := ParseRelease(text); ok {
		switch {
		case semver.Compare(release, Oldest) < 0:
			return Source{}, unavailable("etcd %s is too old to simulate; use %s or later, or run its binary with --engine real", release, Oldest)
		case semver.Major(release) != semver.Major(Default):
			return Source{}, unavailable("etcd %s is not known; name a release such as %s", release, Default)
		}
		return Source{Version: release}, nil
	}
	dir, err := filepath.Abs(text)
	if err != nil {
		return Source{}, err
	}
	if !IsCheckout(dir) {
		return Source{}, unavailable("%q is neither a release with three numbers, such as %s, nor a checkout of etcd 3.5 or later; a binary needs --engine real", text, Default)
	}
	file := filepath.Join(dir, "api", "version", "version.go")
	code, _ := os.ReadFile(file) // a missing file has no version either
	match := regexp.MustCompile(`\sVersion\s+= "(.+)"`).FindSubmatch(code)
	if match == nil || !semver.IsValid("v"+string(match[1])) {
		return Source{}, unavailable("%s does not give etcd's version; name the top directory of a whole checkout", file)
	}
	return Source{Version: "v" + string(match[1]), Checkout: dir}, nil
}

// IsCheckout reports whether dir is the top of etcd's repository.
func IsCheckout(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "server", "go.mod"))
	return err == nil
}

// ID changes whenever the code does. It is safe as a file name.
func (s Source) ID() (string, error) {
	if s.Checkout == "" {
		return s.Version, nil
	}
	digest := xxhash.New()
	for _, m := range s.modules() {
		sum, err := HashSources(os.DirFS(filepath.Join(s.Checkout, m.dir)))
		if err != nil {
			return "", err
		}
		fmt.Fprintln(digest, sum)
	}
	return fmt.Sprintf("%s-checkout-%016x", s.Version, digest.Sum64()), nil
}

// HashSources hashes the names and contents of the files that a build may read.
// The files that lie directly in the directories of except do not count.
func HashSources(tree fs.FS, except ...string) (uint64, error) {
	digest := xxhash.New()
	err := WalkSources(tree, func(name string, data []byte) error {
		if slices.Contains(except, path.Dir(name)) {
			return nil
		}
		fmt.Fprintln(digest, name, len(data))
		_, err := digest.Write(data)
		return err
	})
	return digest.Sum64(), err
}

// WalkSources visits every file but tests, their data and hidden ones.
func WalkSources(tree fs.FS, visit func(name string, data []byte) error) error {
	return fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		skip := entry.Name() == "testdata" || name != "." && strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(name, "_test.go")
		if skip && entry.IsDir() {
			return fs.SkipDir
		}
		if skip || !entry.Type().IsRegular() {
			return nil
		}
		data, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		return visit(name, data)
	})
}

// Newest returns the release that stands for each line of etcd 3, by the line's number.
func Newest() map[int]string { return map[int]string{5: "v3.5.37", 6: "v3.6.18", 7: Default} }
