package shell

import (
	"errors"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/syntax"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
)

// firstSubstitution is the lowest descriptor of a <(...) or >(...).
const firstSubstitution = 1000

// A file is closed when the last descriptor lets go of it.
type file struct {
	*os.File
	holds int
}

func (f *file) release() {
	if f == nil {
		return
	}
	if f.holds--; f.holds == 0 {
		f.Close()
	}
}

// files are a shell's descriptors.
type files map[int]*file

func hold(open map[int]*os.File) files {
	all := files{}
	for fd, f := range open {
		all.set(fd, &file{File: f})
	}
	return all
}

// set closes the descriptor if f is nil.
func (all files) set(fd int, f *file) {
	defer all[fd].release()
	if f == nil {
		delete(all, fd)
		return
	}
	f.holds++
	all[fd] = f
}

func (all files) share() files {
	shared := files{}
	for fd, f := range all {
		shared.set(fd, f)
	}
	return shared
}

func (all files) release() {
	for _, f := range all {
		f.release()
	}
}

func (all files) plain() map[int]*os.File {
	open := map[int]*os.File{}
	for fd, f := range all {
		open[fd] = f.File
	}
	return open
}

func (all files) restore(replaced files) {
	for fd, f := range replaced {
		all.set(fd, f)
		f.release()
	}
}

// unused returns the lowest descriptor from fd on that is closed.
func (all files) unused(fd int) int {
	for all[fd] != nil {
		fd++
	}
	return fd
}

// replace sets a descriptor for the current statement.
func (sh *shell) replace(fd int, f *file) {
	if _, saved := sh.replaced[fd]; !saved && sh.replaced != nil {
		if sh.replaced[fd] = sh.files[fd]; sh.files[fd] != nil {
			sh.files[fd].holds++
		}
	}
	sh.files.set(fd, f)
}

// keepRedirections makes those of the current statement last.
func (sh *shell) keepRedirections() {
	for fd, f := range sh.replaced {
		if fd < firstSubstitution {
			f.release()
			delete(sh.replaced, fd)
		}
	}
}

// redirect reports whether all succeed.
func (sh *shell) redirect(redirects []*syntax.Redirect) bool {
	for _, rd := range redirects {
		fds := []int{1}
		if rd.Op.String()[0] == '<' {
			fds[0] = 0
		}
		if rd.N != nil {
			var err error
			if fds[0], err = strconv.Atoi(rd.N.Value); err != nil {
				sh.lacks("the redirection %s%s", rd.N.Value, rd.Op)
			}
		}
		f, both, err := sh.target(rd, fds[0])
		if err != nil {
			sh.complain(command.Describe(err))
			return false
		}
		if both {
			fds = []int{1, 2}
		}
		for _, fd := range fds {
			sh.replace(fd, f)
		}
	}
	return true
}

// target returns what a descriptor is to lead to, and whether that is for standard output and error.
func (sh *shell) target(rd *syntax.Redirect, fd int) (f *file, both bool, err error) {
	switch rd.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return piped(strings.NewReader(sh.hereDocument(rd))), false, nil
	case syntax.WordHdoc:
		return piped(strings.NewReader(sh.literal(rd.Word) + "\n")), false, nil
	}
	word, flag := sh.literal(rd.Word), os.O_WRONLY|os.O_CREATE|os.O_TRUNC
	switch rd.Op {
	case syntax.DplIn, syntax.DplOut:
		from, notNumber := strconv.Atoi(word)
		switch {
		case word == "-" && fd > 2:
			return nil, false, nil
		case word == "-":
			word, flag = os.DevNull, os.O_RDWR
		case notNumber == nil && sh.files[from] == nil:
			return nil, false, &os.PathError{Path: word, Err: syscall.EBADF}
		case notNumber == nil:
			return sh.files[from], false, nil
		default:
			both = true
		}
	case syntax.RdrIn:
		flag = os.O_RDONLY
	case syntax.RdrInOut:
		flag = os.O_RDWR | os.O_CREATE
	case syntax.AppOut, syntax.AppAll:
		flag = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	case syntax.RdrOut:
		if sh.options["noclobber"] && word != os.DevNull {
			flag |= os.O_EXCL
		}
	}
	f, err = sh.open(word, flag)
	return f, both || rd.Op == syntax.RdrAll || rd.Op == syntax.AppAll, err
}

func (sh *shell) open(name string, flag int) (*file, error) {
	c := sh.call("shell")
	if open := c.Descriptor(name); open != nil {
		for _, f := range sh.files {
			if f.File == open {
				return f, nil
			}
		}
		return &file{File: open, holds: 1}, nil
	}
	if device := command.Device(name); device != nil {
		return piped(device), nil
	}
	if address, ok := strings.CutPrefix(name, "/dev/tcp/"); ok && flag&os.O_RDWR == 0 {
		return connect(address, flag)
	} else if ok || strings.HasPrefix(name, "/dev/udp/") || name == "/dev/tty" {
		sh.lacks("this use of %s", name)
	}
	f, err := os.OpenFile(c.Path(name), flag, 0o666&^sh.umask)
	return &file{File: f}, err
}

// piped returns a file that reads as r.
func piped(r io.Reader) *file {
	out, in := command.Pipe()
	go func() {
		defer in.Close()
		_, _ = io.Copy(in, r) // the reader may leave early
	}()
	return &file{File: out}
}

// connect opens HOST/PORT for one direction.
func connect(address string, flag int) (*file, error) {
	host, port, _ := strings.Cut(address, "/")
	conn, err := net.Dial("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, errors.New("connect: " + command.Describe(err))
	}
	if flag == os.O_RDONLY {
		return piped(conn), nil
	}
	out, in := command.Pipe()
	go func() {
		defer conn.Close()
		defer out.Close()
		_, _ = io.Copy(conn, out) // the writer then finds its pipe broken
	}()
	return &file{File: in}, nil
}
