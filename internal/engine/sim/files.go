package sim

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/simdisk"
)

// syncTime is the mean time of a sync on a healthy disk.
const syncTime = time.Millisecond

// onDisk runs f with access to the real files, and dresses its error as package os would.
func (g guest) onDisk(op, name string, f func(d *simdisk.Disk) error) error {
	var err error = syscall.ENOENT
	if name != "" {
		err = g.p.host.engine.onMachine(func() error { return f(g.p.host.disk) })
	}
	if err != nil {
		return &fs.PathError{Op: op, Path: name, Err: err}
	}
	return nil
}

// change is onDisk for what a muted process may not do.
func (g guest) change(op, name string, f func(d *simdisk.Disk) error) error {
	g.p.act()
	return g.onDisk(op, name, f)
}

func (g guest) abs(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(g.p.dir, name)
}

func (g guest) Getwd() string { return g.p.dir }

func (g guest) Chdir(dir string) error {
	return g.onDisk("chdir", dir, func(d *simdisk.Disk) error {
		info, err := d.Stat(g.abs(dir))
		if err != nil {
			return err
		}
		if !info.IsDir() {
			return syscall.ENOTDIR
		}
		g.p.dir = path.Clean(g.abs(dir))
		return nil
	})
}

func (g guest) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	target := g.abs(name)
	switch target {
	case "/dev/stdin":
		return g.p.openStream(name, g.p.standard[0].share()), nil
	case "/dev/stdout":
		return g.p.openStream(name, g.p.standard[1].share()), nil
	case "/dev/stderr":
		return g.p.openStream(name, g.p.standard[2].share()), nil
	case engine.FactsFile, engine.FailFile, engine.LacksFile:
		return g.p.openStream(name, notebook{file: target}), nil
	case "/proc/self/fd": // etcd counts the entries, and warns if it cannot
		target, flag = "/", os.O_RDONLY
	}
	if flag&(os.O_CREATE|os.O_TRUNC) != 0 {
		g.p.act()
	}
	if g.p.isOutOfDescriptors() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.EMFILE}
	}
	var f *simdisk.File
	err := g.onDisk("open", name, func(d *simdisk.Disk) (err error) {
		if target == os.DevNull {
			f, err = simdisk.OpenNull(flag)
		} else {
			f, err = d.Open(target, name, flag, perm)
		}
		if err != nil {
			return err
		}
		return checkDescriptor(f.FD)
	})
	if err != nil {
		return nil, err
	}
	g.p.files = append(g.p.files, f)
	return f.OS, nil
}

func (g guest) Stat(name string) (info fs.FileInfo, err error) {
	err = g.onDisk("stat", name, func(d *simdisk.Disk) (err error) {
		info, err = d.Stat(g.abs(name))
		return err
	})
	if os.IsNotExist(err) && g.p.host.engine.isInstalled(path.Clean(g.abs(name))) {
		return installedInfo(name), nil
	}
	return info, err
}

func (g guest) Mkdir(name string, perm fs.FileMode) error {
	return g.change("mkdir", name, func(d *simdisk.Disk) error { return d.Mkdir(g.abs(name), perm) })
}

func (g guest) Remove(name string, all bool) error {
	if all && name == "" {
		return nil
	}
	return g.change("remove", name, func(d *simdisk.Disk) error { return d.Remove(g.abs(name), all) })
}

func (g guest) Rename(from, to string) error {
	var cause error = syscall.ENOENT
	err := g.change("rename", from, func(d *simdisk.Disk) error {
		cause = d.Rename(g.abs(from), g.abs(to))
		return cause
	})
	if err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: cause}
	}
	return nil
}

func (g guest) Chmod(name string, mode fs.FileMode) error {
	return g.change("chmod", name, func(d *simdisk.Disk) error { return d.Chmod(g.abs(name), mode) })
}

// withFile runs op on one of the process's open files. Any other counts as closed.
func (g guest) withFile(f *os.File, op func(*simdisk.File) error) error {
	g.p.act()
	i := slices.IndexFunc(g.p.files, func(x *simdisk.File) bool { return x.OS == f })
	if i < 0 {
		return os.ErrClosed
	}
	return g.p.host.engine.onMachine(func() error { return op(g.p.files[i]) })
}

func fileError(op string, f *os.File, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: f.Name(), Err: err}
}

func (g guest) WriteFile(f *os.File, b []byte, off int64) (n int, err error) {
	if fd, ok := standardFD(f); ok && fd > 0 {
		return g.p.writeStandard(fd, b)
	}
	if s := g.p.streamOf(f); s != nil {
		return s.write(g.p, b)
	}
	g.p.host.engine.collector.moved(len(b))
	var synchronous bool
	err = g.withFile(f, func(f *simdisk.File) (err error) {
		n, err = f.Write(b, off)
		synchronous = f.Synchronous
		return err
	})
	if err == nil && synchronous && n > 0 {
		err = g.sync(f)
	}
	return n, err
}

func (g guest) TruncateFile(f *os.File, size int64) error {
	return fileError("truncate", f, g.withFile(f, func(f *simdisk.File) error { return f.Truncate(size) }))
}

func (g guest) CloseFile(f *os.File) error {
	if s := g.p.streamOf(f); s != nil {
		g.p.closeStream(f, s)
		return nil
	}
	return fileError("close", f, g.withFile(f, func(f *simdisk.File) error {
		g.p.files = slices.DeleteFunc(g.p.files, func(x *simdisk.File) bool { return x == f })
		return g.p.host.closeFile(f)
	}))
}

func (g guest) SyncFile(f *os.File) error {
	if g.p.streamOf(f) != nil {
		return fileError("sync", f, syscall.EINVAL)
	}
	return fileError("sync", f, g.sync(f))
}

// SyncFD returns only values of syscall.Errno.
func (g guest) SyncFD(fd int) error {
	i := slices.IndexFunc(g.p.files, func(x *simdisk.File) bool { return x.FD == fd })
	if i < 0 {
		return syscall.EBADF
	}
	err := g.sync(g.p.files[i].OS)
	if err == os.ErrClosed { //nolint:errorlint // withFile returns it bare
		return syscall.EBADF
	}
	return err
}

// sync makes nothing durable until its time has passed.
func (g guest) sync(f *os.File) error {
	p, h := g.p, g.p.host
	p.act()
	if p.spec.Syncing != nil {
		h.engine.outside(p.spec.Syncing)
	}
	g.writeOut(f)
	time.Sleep(cmp.Or(h.disk.Condition.SyncTime, h.around(syncTime)))
	return g.withFile(f, (*simdisk.File).Sync)
}
