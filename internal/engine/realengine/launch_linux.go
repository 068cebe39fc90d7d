package realengine

import (
	"errors"
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Go cannot run code between fork and exec, so the engine starts its own binary
// as a launcher, which enters the host and then becomes the program.
const (
	selfPath = "/proc/self/exe"

	// The first argument says why the binary was started again.
	launchMode = "-etcdsim-launch"
	toolMode   = "-etcdsim-tool"

	complaintFD = 3 // takes the launcher's error, and closes on success
	namespaceFD = 4 // the host's network namespace
)

// Init must come first in the main function of a binary that calls New. When the
// engine has started the binary to run a program, Init does so and never returns.
// lookup finds the programs that are not etcd's.
func Init(lookup func(name string) (Tool, bool)) {
	if len(os.Args) < 3 {
		return
	}
	switch os.Args[1] {
	case launchMode:
		request, err := decodeLaunch(os.Args[2:])
		if _, isTool := lookup(request.program); err == nil && request.binary == "" && !isTool {
			err = errors.New("there is no such program")
		}
		if err == nil {
			err = request.exec()
		}
		_, _ = fmt.Fprint(os.NewFile(complaintFD, "complaints"), err)
		os.Exit(1)
	case toolMode:
		tool, ok := lookup(os.Args[2])
		if !ok {
			os.Exit(127)
		}
		os.Exit(tool(os.Args[3:], os.Stdin, os.Stdout, os.Stderr))
	}
}

// A launch is a request to the launcher.
type launch struct {
	root, hostname, dir string
	program             string
	binary              string // on the machine; "" for a tool
	stdout, stderr      string // the paths of its output pipes
	openFiles           int    // its limit; zero for the machine's
	env, args           []string
}

// encode returns the launcher's command line, which carries any bytes but NUL.
func (l launch) encode() []string {
	fixed := []string{
		"etcdsim", launchMode, l.root, l.hostname, l.dir, l.program, l.binary, l.stdout, l.stderr,
		strconv.Itoa(l.openFiles), strconv.Itoa(len(l.env)),
	}
	return slices.Concat(fixed, l.env, l.args)
}

func decodeLaunch(args []string) (launch, error) {
	if len(args) >= 9 {
		rest := args[9:]
		files, filesErr := strconv.Atoi(args[7])
		if n, err := strconv.Atoi(args[8]); err == nil && filesErr == nil && 0 <= n && n <= len(rest) {
			return launch{args[0], args[1], args[2], args[3], args[4], args[5], args[6], files, rest[:n], rest[n:]}, nil
		}
	}
	return launch{}, errors.New("malformed request to the launcher")
}

// exec returns only if a step fails, so no program runs half confined.
func (l launch) exec() error {
	// Namespaces and capabilities belong to a thread, and exec keeps its caller's.
	runtime.LockOSThread()
	unix.CloseOnExec(complaintFD)
	unix.CloseOnExec(namespaceFD)
	if err := unix.Setns(namespaceFD, unix.CLONE_NEWNET); err != nil {
		return fmt.Errorf("entering the host's network: %w", err)
	}
	if err := unix.Sethostname([]byte(l.hostname)); err != nil {
		return fmt.Errorf("setting the host name: %w", err)
	}
	if l.binary == "" {
		l.binary, l.args = selfPath, slices.Concat([]string{toolMode, l.program}, l.args)
	}
	image, err := loadImage(l.binary)
	if err != nil {
		return err
	}
	// Run through a descriptor, a static binary needs no place in the host's files.
	entry, err := unix.Open(image.entry(), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return &os.PathError{Op: "open", Path: image.entry(), Err: err}
	}
	if err := l.enterRoot(image.mounts(l.program)); err != nil {
		return err
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	if err := os.Chdir(path.Join("/", l.dir)); err != nil {
		return err
	}
	if err := limitOwnFiles(l.openFiles); err != nil {
		return fmt.Errorf("limiting open files: %w", err)
	}
	return execFD(entry, append(image.command(l.program), l.args...), l.env)
}

// dropCapabilities leaves user 0 no more than the owner of the host's files.
func dropCapabilities() error {
	// An exec gives user 0 whatever is left in the bounding set.
	for capability := uintptr(0); ; capability++ {
		err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0)
		if capability > 0 && errors.Is(err, unix.EINVAL) {
			break // past the last that this kernel knows
		}
		if err != nil {
			return err
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	var none [2]unix.CapUserData
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
}

func execFD(fd int, args, env []string) error {
	argv, err := syscall.SlicePtrFromStrings(args)
	if err != nil {
		return err
	}
	envp, err := syscall.SlicePtrFromStrings(env)
	if err != nil {
		return err
	}
	_, _, errno := unix.Syscall6(unix.SYS_EXECVEAT, uintptr(fd), uintptr(unsafe.Pointer(new(byte))),
		uintptr(unsafe.Pointer(&argv[0])), uintptr(unsafe.Pointer(&envp[0])), unix.AT_EMPTY_PATH, 0)
	return os.NewSyscallError("exec", errno)
}
