package runner

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	tempPrefix = "etcdsim-work-"
	// sweepAge spares a directory that is made but not yet locked.
	sweepAge = time.Minute
)

// lockDir fails if another run holds the directory. The lock ends with its process.
func lockDir(path string) (*os.File, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = dir.Close()
		return nil, err
	}
	return dir, nil
}

// sweep removes this user's work directories that a killed etcdsim has left.
func sweep() {
	entries, _ := os.ReadDir(os.TempDir()) // making a work directory reports any trouble
	for _, entry := range entries {
		number, ours := strings.CutPrefix(entry.Name(), tempPrefix)
		if _, err := strconv.ParseUint(number, 10, 64); !ours || err != nil || !entry.IsDir() {
			continue
		}
		info, err := entry.Info()
		if err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() || time.Since(info.ModTime()) < sweepAge {
			continue
		}
		path := filepath.Join(os.TempDir(), entry.Name())
		if lock, err := lockDir(path); err == nil {
			_ = removeAll(path) // the next sweep tries again
			_ = lock.Close()
		}
	}
}
