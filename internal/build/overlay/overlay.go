// Package overlay turns Go's standard library into a deterministic simulator,
// as a set of files for "go build -overlay". The patched code only calls hooks:
// what a process, a disk or a network does is in package sim.
package overlay

import (
	"embed"
	"encoding/json"
	"fmt"
	"go/build"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed all:_std
var added embed.FS

// GoVersions returns the tested toolchain of each Go release that the patches fit, oldest first.
func GoVersions() []string { return []string{"go1.26.8", "go1.27.3"} }

// Supports reports whether the patches are written for a toolchain such as "go1.26.2".
func Supports(goVersion string) bool {
	return slices.ContainsFunc(GoVersions(), func(v string) bool { return version.Lang(v) == version.Lang(goVersion) })
}

// A Target is the toolchain and platform that a world is built for.
type Target struct {
	GOROOT, GoVersion string
	GOOS, GOARCH      string
}

// Files maps the path of each file that is replaced or added to its text.
type Files map[string]string

// Write puts the files into dir, and returns the path of the index that "-overlay" takes.
func (files Files) Write(dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	replace := map[string]string{}
	for i, path := range slices.Sorted(maps.Keys(files)) {
		replace[path] = filepath.Join(dir, fmt.Sprint(i, "_", filepath.Base(path)))
		if err := os.WriteFile(replace[path], []byte(files[path]), 0o666); err != nil {
			return "", err
		}
	}
	index, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, index, 0o666)
}

// Std returns the overlay of the standard library.
func Std(target Target) (Files, error) {
	src := filepath.Join(target.GOROOT, "src")
	files := Files{}
	packages := map[string]Files{}
	for _, p := range patches() {
		if p.onlyOS != "" && p.onlyOS != target.GOOS || p.onlyGo != "" && p.onlyGo != version.Lang(target.GoVersion) {
			continue
		}
		if packages[p.pkg] == nil {
			sources, err := ReadPackage(target, filepath.Join(src, p.pkg))
			if err != nil {
				return nil, err
			}
			packages[p.pkg] = sources
		}
		for _, e := range p.edits {
			path, err := packages[p.pkg].apply(e)
			if err != nil {
				return nil, fmt.Errorf("patch %s (%s) does not fit package %s of %s: %w; use one of the tested toolchains, such as GOTOOLCHAIN=%s",
					p.name, p.reason, p.pkg, target.GoVersion, err, GoVersions()[0])
			}
			files[path] = packages[p.pkg][path]
		}
	}
	err := fs.WalkDir(added, "_std", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := added.ReadFile(name)
		files[filepath.Join(src, strings.TrimPrefix(name, "_std"))] = string(text)
		return err
	})
	return files, err
}

// ReadPackage reads the Go files in dir that a world for target compiles.
func ReadPackage(target Target, dir string) (Files, error) {
	ctx := build.Default
	ctx.GOOS, ctx.GOARCH, ctx.CgoEnabled, ctx.BuildTags = target.GOOS, target.GOARCH, false, []string{"faketime"}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	sources := Files{}
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		if match, err := ctx.MatchFile(dir, name); err != nil || !match {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		sources[filepath.Join(dir, name)] = string(text)
	}
	return sources, nil
}

// Enter makes a statement the first of the one function that starts with
// signature, without adding a line. It returns the path of the file that it changed.
func (files Files) Enter(signature, statement string) (string, error) {
	return files.apply(enter(signature, statement))
}

// apply makes the edit in the one file that holds its anchor, and returns that file's path.
func (files Files) apply(e edit) (string, error) {
	var found string
	count := 0
	for path, text := range files {
		if n := strings.Count(text, e.anchor); n > 0 {
			found, count = path, count+n
		}
	}
	if count != 1 {
		return "", fmt.Errorf("the anchor %q occurs %d times", e.anchor, count)
	}
	text := files[found]
	at := strings.Index(text, e.anchor)
	files[found] = text[:at] + e.apply(text[at:])
	if files[found] == text {
		return "", fmt.Errorf("the code after %q has changed", e.anchor)
	}
	return found, nil
}
