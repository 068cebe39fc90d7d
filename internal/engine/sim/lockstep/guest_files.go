//go:build etcdsim_world

package lockstep

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// A file is one that the stand-in holds open. The world makes every change to it.
type file struct {
	handle   int64
	fd       int  // the guest's own descriptor; negative for a stream
	mayBlock bool // a write
}

func (g *guest) file(f *os.File) file {
	if known, ok := g.files[f]; ok {
		return known
	}
	if fd := f.Fd(); fd <= 2 {
		return file{handle: int64(fd), fd: -1, mayBlock: true}
	}
	return file{handle: NoHandle, fd: -1}
}

func (g *guest) onPath(op Op, arg int64, paths ...string) Message {
	return g.callAtOnce(Message{Op: op, Words: paths, Ints: [4]int64{arg}})
}

func (g *guest) Getwd() string                { return g.onPath(Getwd, 0).Words[0] }
func (g *guest) Chdir(dir string) error       { return g.onPath(Chdir, 0, dir).Err }
func (g *guest) Rename(from, to string) error { return g.onPath(Rename, 0, from, to).Err }

func (g *guest) Mkdir(name string, perm fs.FileMode) error {
	return g.onPath(Mkdir, int64(perm), name).Err
}

func (g *guest) Chmod(name string, mode fs.FileMode) error {
	return g.onPath(Chmod, int64(mode), name).Err
}

func (g *guest) Remove(name string, all bool) error { return g.onPath(Remove, Bit(all), name).Err }

func (g *guest) Stat(name string) (fs.FileInfo, error) {
	reply := g.onPath(Stat, 0, name)
	if reply.Err != nil {
		return nil, reply.Err
	}
	stat := syscall.Stat_t{Size: reply.Ints[1], Ino: uint64(reply.Ints[3])}
	convert(&stat.Mode, reply.Ints[0])
	convert(&stat.Dev, reply.Ints[2])
	return os.SimFileInfo(name, stat), nil
}

// convert sets a field whose type differs between systems.
func convert[T uint16 | int32 | uint32 | uint64](field *T, value int64) { *field = T(value) }

func (g *guest) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	reply := g.callAtOnce(Message{Op: Open, Words: []string{name}, Ints: [4]int64{int64(flag), int64(perm)}})
	switch {
	case reply.Err != nil:
		return nil, reply.Err
	case reply.Ints[0] == 0:
		return g.newStream(name, reply.Handle), nil
	}
	defer runtime.SimEnter(runtime.SimEnter(g.kernel))
	fd, err := g.link.TakeFile()
	if err != nil {
		g.blameMachine("opening a file", err)
	}
	f := os.NewFile(uintptr(fd), name)
	g.files[f] = file{handle: reply.Handle, fd: fd, mayBlock: flag&(os.O_SYNC|syscall.O_DSYNC) != 0}
	return f, nil
}

func (g *guest) newStream(name string, handle int64) *os.File {
	f := os.SimNewStream(name)
	g.files[f] = file{handle: handle, fd: -1, mayBlock: true}
	return f
}

func (g *guest) Pipe() (r, w *os.File) {
	reply := g.callAtOnce(Message{Op: Pipe})
	return g.newStream("|0", reply.Ints[0]), g.newStream("|1", reply.Ints[1])
}

func (g *guest) ReadStream(f *os.File, b []byte) (int, error) {
	reply := g.call(Message{Op: ReadStream, Handle: g.file(f).handle, Ints: [4]int64{int64(len(b))}})
	return copy(b, reply.Data), reply.Err
}

func (g *guest) WriteFile(f *os.File, b []byte, off int64) (int, error) {
	return g.write(g.file(f), b, off)
}

func (g *guest) write(f file, b []byte, off int64) (int, error) {
	if uint64(f.handle) <= 2 && g.consoles[f.handle] {
		runtime.SimSpend(WriteWork)
		g.tell(Message{Op: Output, Handle: f.handle, Data: b})
		return len(b), nil
	}
	call := g.callAtOnce
	if f.mayBlock {
		call = g.call
	}
	reply := call(Message{Op: WriteFile, Handle: f.handle, Data: b, Ints: [4]int64{off, Bit(f.mayBlock)}})
	return int(reply.Ints[0]), reply.Err
}

func (g *guest) TruncateFile(f *os.File, size int64) error {
	return named(f, g.callAtOnce(Message{Op: Truncate, Handle: g.file(f).handle, Ints: [4]int64{size}}).Err)
}

func (g *guest) SyncFile(f *os.File) error {
	return named(f, g.call(Message{Op: Sync, Handle: g.file(f).handle}).Err)
}

// SyncFD returns only values of syscall.Errno.
func (g *guest) SyncFD(fd int) error {
	handle := int64(NoHandle)
	left := runtime.SimEnter(g.kernel) // whose walks over maps draw nothing
	for _, f := range g.files {
		if f.fd == fd && fd >= 0 {
			handle = f.handle
		}
	}
	runtime.SimEnter(left)
	err := g.call(Message{Op: Sync, Handle: handle}).Err
	if err == nil {
		return nil
	}
	errno := syscall.EBADF
	errors.As(err, &errno)
	return errno
}

func (g *guest) CloseFile(f *os.File) error {
	known := g.file(f)
	delete(g.files, f)
	err := g.callAtOnce(Message{Op: CloseFile, Handle: known.handle}).Err
	if known.fd >= 0 {
		defer runtime.SimEnter(runtime.SimEnter(g.kernel))
		_ = f.Close() // the stand-in's close is the one that counts
	}
	return named(f, err)
}

// named puts the file's name into an error, as the stand-in forgets it with the file.
func named(f *os.File, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		pathErr.Path = f.Name()
	}
	return err
}
