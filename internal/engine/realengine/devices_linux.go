package realengine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// A host has the same few special files as a simulated one. The usual links from
// /dev/stdout into /proc would need a real /proc, which leads to files outside.
const (
	devNull   = "dev/null"
	devStdout = "dev/stdout"
	devStderr = "dev/stderr"
	procFDs   = "proc/self/fd" // empty; etcd counts its entries, and warns if it cannot
)

// fixtureDirs lists parents first.
func fixtureDirs() []string { return []string{"dev", "proc", "proc/self", procFDs} }

// mountDevices gives root its special files. stdout and stderr are named pipes.
func mountDevices(root, stdout, stderr string) error {
	for _, dir := range fixtureDirs() {
		if err := makePlainDir(filepath.Join(root, dir)); err != nil {
			return err
		}
	}
	for name, source := range map[string]string{devNull: os.DevNull, devStdout: stdout, devStderr: stderr} {
		target := filepath.Join(root, name)
		if err := unix.Mknod(target, unix.S_IFREG|0o644, 0); err != nil && !errors.Is(err, fs.ErrExist) {
			return &os.PathError{Op: "create", Path: "/" + name, Err: err}
		}
		if info, err := os.Lstat(target); err != nil || !info.Mode().IsRegular() {
			return fmt.Errorf("/%s is not a file", name)
		}
		// A read-only device still takes writes, but not a change of its mode.
		if err := bind(source, target, unix.MS_RDONLY); err != nil {
			return err
		}
	}
	return nil
}

// removeFixtures removes what the launcher adds to a host's root, but no
// directory that holds more.
func removeFixtures(work *os.Root, host string) {
	for _, name := range slices.Backward(append(fixtureDirs(), libraryDir, devNull, devStdout, devStderr)) {
		_ = work.Remove(filepath.Join(host, name))
	}
}
