package realengine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// enterRoot makes l.root the whole file system of this mount namespace, with the
// files of libraries read-only in libraryDir. The kernel is then the file guard:
// no path, link or unix socket leads anywhere else.
func (l launch) enterRoot(libraries map[string]string) error {
	root := l.root
	if err := checkPlainDir(root); err != nil {
		return err
	}
	// Without noexec, LD_PRELOAD would run a file of the scenario as code.
	if err := bind(root, root, unix.MS_NOEXEC|unix.MS_NODEV); err != nil {
		return err
	}
	if err := mountDevices(root, l.stdout, l.stderr); err != nil {
		return err
	}
	if len(libraries) > 0 {
		if err := mountLibraries(filepath.Join(root, libraryDir), libraries); err != nil {
			return err
		}
	}
	if err := os.Chdir(root); err != nil {
		return err
	}
	// This stacks the old root on the new one, so it needs no mount point.
	if err := unix.PivotRoot(".", "."); err != nil {
		return os.NewSyscallError("pivot_root", err)
	}
	return os.NewSyscallError("umount", unix.Unmount(".", unix.MNT_DETACH))
}

// checkPlainDir refuses a symbolic link, which mount would follow.
func checkPlainDir(path string) error {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a directory", filepath.Base(path))
	}
	return nil
}

func makePlainDir(path string) error {
	if err := os.Mkdir(path, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return checkPlainDir(path)
}

func mountLibraries(dir string, files map[string]string) error {
	if err := makePlainDir(dir); err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", dir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"); err != nil {
		return &os.PathError{Op: "mount", Path: dir, Err: err}
	}
	for name, source := range files {
		target := filepath.Join(dir, name)
		if err := os.WriteFile(target, nil, 0o444); err != nil {
			return err
		}
		if err := bind(source, target, unix.MS_RDONLY); err != nil {
			return err
		}
	}
	return restrict(dir, unix.MS_RDONLY)
}

func bind(source, target string, flags uintptr) error {
	if err := unix.Mount(source, target, "", unix.MS_BIND, ""); err != nil {
		return &os.PathError{Op: "mount", Path: source, Err: err}
	}
	return restrict(target, flags)
}

// restrict adds flags to a mount. A user namespace may not drop those it has.
func restrict(target string, flags uintptr) error {
	var stat unix.Statfs_t
	err := unix.Statfs(target, &stat)
	if err == nil {
		flags |= uintptr(stat.Flags) & (unix.MS_RDONLY | unix.MS_NOEXEC | unix.MS_NODEV) // the same bits as in statfs
		err = unix.Mount("", target, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_NOSUID|flags, "")
	}
	if err != nil {
		return &os.PathError{Op: "remount", Path: target, Err: err}
	}
	return nil
}
