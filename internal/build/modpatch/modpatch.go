// Package modpatch holds the changes that a world's build makes to modules: to
// etcd's, and to its libraries. Package overlay does the same for the standard
// library. Nothing is written to a module. The changes are files for "go build
// -overlay", and none moves a line, so stack traces still fit etcd's source.
//
// The table in table.go lists them all. An entry names a package, and a change to
// make there. Every entry must match, or the build fails: a world that lacked one
// would still run, and give wrong results.
//
// To change one more package, add an entry. For a new kind of change, add a file
// with a type that implements change.
package modpatch

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/build/overlay"
)

// A Build is the world that the changes are for.
type Build struct {
	Target overlay.Target
	// Sources is the root of etcdsim's own module.
	Sources string
	// UserPrograms says that the world also holds the programs of a user's test.
	UserPrograms bool
	// Linked holds the import path of every package that all worlds link.
	Linked []string
	// Locate returns the directory of a package, or "" if the world does not link
	// it. It is asked only about packages that an entry names.
	Locate func(importPath string) (dir string, err error)
}

// An entry is a row of the table.
type entry struct {
	purpose string // completes "cannot ..." in an error
	// packages are the places that the code has had in different versions. The
	// change is made in each that has it, and at least one must.
	packages     []string
	trees        []string // stand for each linked package at or beneath them
	change       change
	userPrograms bool // it is needed only in a world that holds some
}

// A change is one kind of alteration to a package.
type change interface {
	// files returns the files to add or replace. Its error wraps errAbsent if the
	// code may just be in another of the entry's packages.
	files(b Build, pkg source) (overlay.Files, error)
}

var errAbsent = errors.New("nothing to change")

// A source is a package, with the edits that earlier entries made to its files.
type source struct {
	importPath string
	dir        string
	files      overlay.Files
}

// Files returns the overlay that makes every change.
func Files(b Build) (overlay.Files, error) { return b.apply(table()) }

func (b Build) apply(entries []entry) (overlay.Files, error) {
	files := overlay.Files{}
	for _, e := range entries {
		if e.userPrograms && !b.UserPrograms {
			continue
		}
		if err := b.applyEntry(e, files); err != nil {
			return nil, fmt.Errorf("cannot %s: %w", e.purpose, err)
		}
	}
	return files, nil
}

func (b Build) applyEntry(e entry, files overlay.Files) error {
	for _, importPath := range b.Linked {
		if slices.ContainsFunc(e.trees, func(tree string) bool { return strings.HasPrefix(importPath+"/", tree+"/") }) {
			e.packages = append(e.packages, importPath)
		}
	}
	if len(e.packages) == 0 {
		return fmt.Errorf("the world links nothing of %s", strings.Join(e.trees, " or "))
	}
	var misses []string
	for _, importPath := range e.packages {
		changed, err := b.changePackage(importPath, e.change, files)
		switch {
		case errors.Is(err, errAbsent):
			misses = append(misses, importPath+": "+err.Error())
		case err != nil:
			return fmt.Errorf("%s: %w", importPath, err)
		}
		maps.Copy(files, changed)
	}
	if len(misses) == len(e.packages) {
		return errors.New(strings.Join(misses, "; "))
	}
	return nil
}

func (b Build) changePackage(importPath string, c change, earlier overlay.Files) (overlay.Files, error) {
	dir, err := b.Locate(importPath)
	if err != nil {
		return nil, err
	}
	if dir == "" {
		return nil, fmt.Errorf("%w, as the world does not link it", errAbsent)
	}
	files, err := overlay.ReadPackage(b.Target, dir)
	if err != nil {
		return nil, err
	}
	for path := range files {
		if text, edited := earlier[path]; edited {
			files[path] = text
		}
	}
	return c.files(b, source{importPath, dir, files})
}
