package os

import (
	"internal/stringslite"
	"io"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// SimGuest is a simulated process's side of this package.
type SimGuest interface {
	SimParent
	Exit(code int)
	Hostname() string
	Executable() string
	Getwd() string
	Chdir(dir string) error

	OpenFile(name string, flag int, perm FileMode) (*File, error)
	Stat(name string) (FileInfo, error)
	Mkdir(name string, perm FileMode) error
	Remove(name string, all bool) error
	Rename(from, to string) error
	Chmod(name string, mode FileMode) error

	// WriteFile writes at the file's own offset when off is negative.
	WriteFile(f *File, b []byte, off int64) (int, error)
	TruncateFile(f *File, size int64) error
	SyncFile(f *File) error
	CloseFile(f *File) error
}

func init() { runtime.SimPartition("process", &Args) }

func simGuest() SimGuest {
	g, _ := runtime.SimGuest().(SimGuest)
	return g
}

func Exit(code int) {
	if g := simGuest(); g != nil {
		g.Exit(code)
	}
	stdExit(code)
}

func Hostname() (string, error) {
	if g := simGuest(); g != nil {
		return g.Hostname(), nil
	}
	return stdHostname()
}

func Getwd() (string, error) {
	if g := simGuest(); g != nil {
		return g.Getwd(), nil
	}
	return stdGetwd()
}

func Chdir(dir string) error {
	if g := simGuest(); g != nil {
		return g.Chdir(dir)
	}
	return stdChdir(dir)
}

// Executable keeps the file from protobuf, as its bytes differ between two builds of one source.
func Executable() (string, error) {
	if _, file, _, _ := runtime.Caller(1); stringslite.HasSuffix(file, "/internal/detrand/rand.go") {
		return "", ErrNotExist
	}
	if g := simGuest(); g != nil {
		return g.Executable(), nil
	}
	return stdExecutable()
}

func OpenFile(name string, flag int, perm FileMode) (*File, error) {
	if g := simGuest(); g != nil {
		return g.OpenFile(name, flag, perm)
	}
	return stdOpenFile(name, flag, perm)
}

func openDir(name string) (*File, error) {
	if g := simGuest(); g != nil {
		return g.OpenFile(name, O_RDONLY, 0)
	}
	return stdopenDir(name)
}

func Stat(name string) (FileInfo, error) {
	if g := simGuest(); g != nil {
		return simStable(g.Stat(name))
	}
	return stdStat(name)
}

// Lstat is Stat in a simulated host, which has no links.
func Lstat(name string) (FileInfo, error) {
	if simGuest() != nil {
		return Stat(name)
	}
	return stdLstat(name)
}

func (f *File) Stat() (FileInfo, error) {
	switch {
	case simGuest() == nil:
		return f.stdStat()
	case f.simIsStream():
		return simStable(SimFileInfo(f.name, syscall.Stat_t{Mode: syscall.S_IFIFO | 0o600}), nil)
	}
	return simStable(f.stdStat())
}

// SimFileInfo describes a file as the system has.
func SimFileInfo(name string, sys syscall.Stat_t) FileInfo {
	info := &fileStat{sys: sys}
	fillFileStatFromSys(info, name)
	return info
}

const simBlockSize = 4096

// simStable hides what depends on the real machine. A file always seems just
// changed, so caches that compare times read it again.
func simStable(info FileInfo, err error) (FileInfo, error) {
	if s, ok := info.(*fileStat); ok {
		s.modTime = time.Now().Round(0)
		if s.mode.IsDir() {
			s.size = simBlockSize
		}
		s.sys = syscall.Stat_t{ // SameFile needs the first two
			Dev: s.sys.Dev, Ino: s.sys.Ino, Mode: s.sys.Mode, Nlink: 1, Size: s.size,
			Blksize: simBlockSize, Blocks: (s.size + simBlockSize - 1) / simBlockSize * (simBlockSize / 512),
		}
	}
	return info, err
}

func Mkdir(name string, perm FileMode) error {
	if g := simGuest(); g != nil {
		return g.Mkdir(name, perm)
	}
	return stdMkdir(name, perm)
}

func Remove(name string) error {
	if g := simGuest(); g != nil {
		return g.Remove(name, false)
	}
	return stdRemove(name)
}

func RemoveAll(name string) error {
	if g := simGuest(); g != nil {
		return g.Remove(name, true)
	}
	return stdRemoveAll(name)
}

func Rename(from, to string) error {
	if g := simGuest(); g != nil {
		return g.Rename(from, to)
	}
	return stdRename(from, to)
}

func Chmod(name string, mode FileMode) error {
	if g := simGuest(); g != nil {
		return g.Chmod(name, mode)
	}
	return stdChmod(name, mode)
}

func Truncate(name string, size int64) error {
	if simGuest() == nil {
		return stdTruncate(name, size)
	}
	f, err := OpenFile(name, O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Truncate(size)
}

func (f *File) read(b []byte) (int, error) {
	if g := simGuest(); g != nil && f.simIsStream() {
		return g.ReadStream(f, b)
	}
	return f.stdread(b)
}

// simIsDir remembers a plain file, as etcd seeks at each write to its WAL.
func (f *File) simIsDir() bool {
	if !f.simPlain {
		info, err := f.stdStat()
		f.simPlain = err != nil || !info.IsDir()
	}
	return !f.simPlain
}

// seek answers for a directory as for a file of its size, and knows of no holes.
func (f *File) seek(offset int64, whence int) (int64, error) {
	if simGuest() == nil {
		return f.stdseek(offset, whence)
	}
	if f.simIsStream() {
		return 0, syscall.ESPIPE
	}
	if whence > io.SeekEnd {
		return 0, syscall.EINVAL
	}
	if !f.simIsDir() {
		return f.stdseek(offset, whence)
	}
	if whence == io.SeekEnd {
		offset += simBlockSize
	}
	if offset < 0 {
		return 0, syscall.EINVAL
	}
	if offset == 0 && whence == io.SeekStart {
		f.simListed = ""
	}
	return offset, nil
}

func (f *File) write(b []byte) (int, error) {
	if g := simGuest(); g != nil {
		return g.WriteFile(f, b, -1)
	}
	return f.stdwrite(b)
}

func (f *File) pwrite(b []byte, off int64) (int, error) {
	if g := simGuest(); g != nil {
		return g.WriteFile(f, b, off)
	}
	return f.stdpwrite(b, off)
}

func (f *File) Truncate(size int64) error {
	if g := simGuest(); g != nil && f != nil {
		return g.TruncateFile(f, size)
	}
	return f.stdTruncate(size)
}

func (f *File) Sync() error {
	if g := simGuest(); g != nil && f != nil {
		return g.SyncFile(f)
	}
	return f.stdSync()
}

func (f *File) Close() error {
	if g := simGuest(); g != nil && f != nil {
		return g.CloseFile(f)
	}
	return f.stdClose()
}

// Copies inside the kernel would pass by write.

func (f *File) readFrom(io.Reader) (int64, bool, error) { return 0, false, nil }
func (f *File) writeTo(io.Writer) (int64, bool, error)  { return 0, false, nil }

// readdir sorts, as the order of a directory differs between file systems. For a
// simulated process it reads all each time, and goes on after the last name that it gave.
func (f *File) readdir(n int, mode readdirMode) ([]string, []DirEntry, []FileInfo, error) {
	isGuest, limit := simGuest() != nil, n
	left := runtime.SimEnter(nil)
	if isGuest {
		_, _ = f.stdseek(0, io.SeekStart) // reading reports any trouble
		limit = -1
	}
	names, entries, infos, err := f.stdreaddir(limit, mode)
	runtime.SimEnter(left)
	slices.Sort(names)
	slices.SortFunc(entries, simByName)
	slices.SortFunc(infos, simByName)
	for _, info := range infos {
		simStable(info, nil)
	}
	if !isGuest || err != nil {
		return names, entries, infos, err
	}
	names = simNextPage(f, n, names, func(name string) string { return name })
	entries, infos = simNextPage(f, n, entries, DirEntry.Name), simNextPage(f, n, infos, FileInfo.Name)
	if n > 0 && len(names)+len(entries)+len(infos) == 0 {
		err = io.EOF
	}
	return names, entries, infos, err
}

func simNextPage[T any](f *File, n int, sorted []T, name func(T) string) []T {
	page := slices.DeleteFunc(sorted, func(x T) bool { return name(x) <= f.simListed })
	if n > 0 {
		page = page[:min(n, len(page))]
	}
	if len(page) > 0 {
		f.simListed = name(page[len(page)-1])
	}
	return page
}

func simByName[T interface{ Name() string }](a, b T) int {
	if a.Name() < b.Name() {
		return -1
	}
	return 1
}
