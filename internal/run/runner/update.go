package runner

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/etcdsim/etcdsim/internal/language/script"
)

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
