package runner

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/etcdsim/etcdsim/internal/script"
	"github.com/etcdsim/etcdsim/internal/textfile"
)

// maxRead is more than vet accepts, so that it is vet that refuses a huge file.
const maxRead = 64 << 20

// A Scenario is a file that has passed vet.
type Scenario struct {
	Path   string
	Source []byte
	Script *script.Script

	call *Call // set for a scenario in Go
}

// Parse vets a scenario that need not be on disk. The error is a script.Problems.
func Parse(path string, source []byte) (*Scenario, error) {
	return parse(path, source, script.Dialect{})
}

// WithSource returns another scenario that may use the same programs and commands.
func (s *Scenario) WithSource(path string, source []byte) (*Scenario, error) {
	return parse(path, source, s.Script.Dialect)
}

func parse(path string, source []byte, dialect script.Dialect) (*Scenario, error) {
	parsed, err := dialect.Parse(path, source)
	if err != nil {
		return nil, err
	}
	return &Scenario{Path: path, Source: source, Script: parsed}, nil
}

// Load reads and vets a scenario.
func Load(path string, dialect script.Dialect) (*Scenario, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, maxRead))
	if err != nil {
		return nil, err
	}
	return parse(path, source, dialect)
}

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
	err = filepath.WalkDir(path+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".txtar") && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, name)
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: no .txtar files in this directory, so there is nothing to run", path)
	}
	return files, err
}

// Name is the file's name without directory and extension.
func (s *Scenario) Name() string {
	return strings.TrimSuffix(filepath.Base(s.Path), filepath.Ext(s.Path))
}

func (s *Scenario) text() string { return textfile.Clean(s.Source) }

// update replaces the file in one step, so that an interrupt leaves it whole.
func (s *Scenario) update(tables map[string]string) error {
	updated, err := script.Update(s.Source, tables)
	if err != nil {
		return err
	}
	if err := replaceFile(s.Path, s.Source, updated); err != nil {
		return fmt.Errorf("the file was not updated: %w", err)
	}
	return nil
}

func replaceFile(path string, old, data []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, old) {
		return errors.New("it changed during the run; run it again")
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".etcdsim-update-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Chmod(info.Mode().Perm()), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
