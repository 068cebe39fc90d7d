package runner

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/machine"
	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/format"
)

// A workDir holds the hosts' files during a run.
type workDir struct {
	path string
	keep bool
	lock *os.File // held while a temporary directory is in use
}

func newWorkDir(job Job, result *reports.Result) (workDir, error) {
	if job.Keep == "" {
		path, err := os.MkdirTemp("", tempPrefix)
		if err == nil {
			err = makePlain(path, 0o700)
		}
		if err != nil {
			return workDir{}, fmt.Errorf("no work directory: %w; set TMPDIR to a directory that you can write to", err)
		}
		lock, _ := lockDir(path) // where locks fail, so does the one that a sweep needs
		return workDir{path: path, lock: lock}, nil
	}
	err := os.MkdirAll(job.Keep, 0o777)
	name := fmt.Sprintf("%s-seed%d", job.Name(), result.Seed)
	for n, path := 2, filepath.Join(job.Keep, name); err == nil; n++ {
		if err = os.Mkdir(path, 0o755); err == nil {
			result.Kept = path
			return workDir{path: path, keep: true}, makePlain(path, 0o755)
		}
		if errors.Is(err, fs.ErrExist) {
			err, path = nil, filepath.Join(job.Keep, fmt.Sprint(name, "-", n))
		}
	}
	return workDir{}, fmt.Errorf("cannot keep the run's files: %w", err)
}

// clear removes what a run has left that must begin again.
func (d workDir) clear() error {
	entries, err := os.ReadDir(d.path)
	for _, entry := range entries {
		err = errors.Join(err, removeAll(filepath.Join(d.path, entry.Name())))
	}
	return err
}

// finish removes the directory, or adds each host's log to it.
func (d workDir) finish(result *reports.Result) error {
	if !d.keep {
		defer d.lock.Close()
		return removeAll(d.path)
	}
	root, err := os.OpenRoot(d.path)
	if err != nil {
		return err
	}
	defer root.Close()
	var errs []error
	written := map[string]bool{}
	for _, e := range result.Events {
		if e.Kind != reports.KindHost || written[e.Host] {
			continue
		}
		written[e.Host] = true
		var log bytes.Buffer
		errs = append(errs, format.Log(&log, result.Events, e.Host), root.WriteFile(e.Host+".log", log.Bytes(), 0o644))
	}
	return errors.Join(errs...)
}

// machineFault finds a real process that met a limit of the machine. Even a run
// that passes then proves nothing. A simulated world ends by itself at such a limit.
func machineFault(events []reports.Event) error {
	var limited []string
	most, _ := machine.OpenFiles.Value()
	for _, e := range events {
		limited = append(limited, leftFewFiles(e, most)...)
		if e.Kind != reports.KindLog || !showsErrors(e) || slices.Contains(limited, e.Host) && strings.Contains(e.Text, syscall.EMFILE.Error()) {
			continue
		}
		if advice := machine.AdviceIn(e.Text); advice != "" {
			return fmt.Errorf("%s on %s met a limit: %s\n%.300s", e.Program, e.Host, advice, e.Text)
		}
	}
	return nil
}

// leftFewFiles returns the hosts on which an event sets a limit of open files that binds before the machine's.
func leftFewFiles(e reports.Event, machines uint64) (hosts []string) {
	var limit int
	switch e.Kind {
	case reports.KindFault:
		hosts, limit = e.Fault.Hosts, e.Fault.OpenFiles
	case reports.KindStart:
		hosts, limit = []string{e.Host}, e.Start.OpenFiles
	}
	if limit == 0 || uint64(limit) > machines {
		return nil
	}
	return hosts
}

// showsErrors is false for the lines of commands that may be a scenario's own keys and values.
func showsErrors(e reports.Event) bool {
	return e.Program == engine.Etcd || strings.HasPrefix(e.Text, "Error: ") || strings.HasPrefix(e.Text, "fatal error: ")
}

// makePlain takes from a new directory what it has from its parent and the umask,
// and would pass on to the hosts' files: a setgid bit, and default ACLs.
func makePlain(dir string, mode fs.FileMode) error {
	_ = unix.Removexattr(dir, "system.posix_acl_default") // fails where there is none
	return os.Chmod(dir, mode)
}

// removeAll also removes directories that a scenario made read-only.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what is left
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// diskUse counts allocated blocks, as etcd's files are sparse.
func diskUse(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // the world is changing the tree
		}
		if info, err := entry.Info(); err == nil {
			bytes += info.Sys().(*syscall.Stat_t).Blocks * 512
		}
		return nil
	})
	return bytes
}
