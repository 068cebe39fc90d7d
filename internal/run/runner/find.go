package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ignoreFile keeps a search from entering the directory that holds it. One that the user names is searched.
const ignoreFile = ".etcdsim-ignore"

// ErrNoScenario marks a directory that holds no scenario.
var ErrNoScenario = errors.New("no .txtar files in this directory")

// Find returns the files that paths name, and the .txtar files beneath the
// directories among them. A path that yields none is an error.
func Find(paths ...string) ([]string, error) {
	var files []string
	var errs []error
	seen := map[string]bool{}
	for _, path := range paths {
		found, err := find(path)
		errs = append(errs, err)
		for _, file := range found {
			if !seen[filepath.Clean(file)] {
				seen[filepath.Clean(file)], files = true, append(files, file)
			}
		}
	}
	return files, errors.Join(errs...)
}

func find(path string) (files []string, err error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: no such file or directory; name a scenario file, or a directory of .txtar files", path)
	case err != nil:
		return nil, err
	case !info.IsDir():
		return []string{path}, nil
	}
	// The separator makes the walk follow a link that the user named.
	root := path + string(filepath.Separator)
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != root {
			if _, err := os.Stat(filepath.Join(name, ignoreFile)); err == nil {
				return fs.SkipDir
			}
		}
		if err == nil && !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".txtar") && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, name)
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: %w, so there is nothing to run", path, ErrNoScenario)
	}
	return files, err
}
