package sim

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
	"github.com/etcdsim/etcdsim/internal/engine/sim/simdisk"
)

// isInstalled reports whether a full path is one at which a host's programs seem to lie.
func (e *Engine) isInstalled(file string) bool {
	dirs := []string{lockstep.ProgramDir, "/usr/local/sbin", "/usr/bin", "/usr/sbin", "/bin", "/sbin"}
	return slices.Contains(dirs, path.Dir(file)) && e.hasProgram(path.Base(file))
}

func installedInfo(name string) fs.FileInfo {
	return sched.FileInfo(name, syscall.Stat_t{Mode: syscall.S_IFREG | 0o755})
}

// resolve returns what the kernel would run for a path. A file on the host must be a script. Where
// there is none, the last element names a program, as no scenario says where those are installed.
func (g guest) resolve(name string, argv, env []string, dir string) (engine.Spec, error) {
	const maxInterpreters = 4
	spec := engine.Spec{Args: slices.Clone(argv[min(1, len(argv)):]), Env: slices.Clone(env), Dir: g.abs(dir)}
	spec.OpenFiles = g.p.spec.OpenFiles
	if info, err := g.Stat(spec.Dir); err != nil || !info.IsDir() {
		return spec, syscall.ENOENT
	}
	for range maxInterpreters {
		file := name
		if !path.IsAbs(file) {
			file = path.Join(spec.Dir, file)
		}
		first, err := g.firstLine(file)
		if spec.Program = path.Base(name); os.IsNotExist(err) && g.p.host.engine.hasProgram(spec.Program) {
			return spec, nil
		} else if err != nil {
			return spec, err
		}
		rest, isScript := strings.CutPrefix(first, "#!")
		interpreter, option, _ := strings.Cut(strings.Trim(rest, " \t"), " ")
		if !isScript || interpreter == "" {
			return spec, syscall.ENOEXEC
		}
		spec.Args = slices.Insert(spec.Args, 0, name)
		if option = strings.TrimSpace(option); option != "" {
			spec.Args = slices.Insert(spec.Args, 0, option)
		}
		name = interpreter
	}
	return spec, syscall.ELOOP
}

// firstLine reads a file that may be run.
func (g guest) firstLine(file string) (line string, err error) {
	err = g.p.host.engine.onMachine(func() error {
		info, err := g.p.host.disk.Stat(file)
		if err != nil {
			return err
		}
		if info.IsDir() || info.Mode()&0o111 == 0 {
			return syscall.EACCES
		}
		f, err := g.p.host.disk.Open(file, file, os.O_RDONLY, 0)
		if err != nil {
			return err
		}
		defer f.Close()
		head, err := io.ReadAll(io.LimitReader(f.OS, 256))
		line, _, _ = strings.Cut(string(head), "\n")
		return err
	})
	return line, err
}

// offer lets the harness decide on a child.
func (p *process) offer(child engine.Child) (err error) {
	decide := p.spec.Child
	p.asHarness(func() {
		if decide != nil {
			err = decide(child)
		} else {
			_, err = child.Start(child.Spec)
		}
	})
	return err
}

// StartProcess leaves a standard stream closed if its file is nil.
func (g guest) StartProcess(name string, argv []string, attr *os.ProcAttr) (pid int, err error) {
	spec, err := g.resolve(name, argv, attr.Env, attr.Dir)
	if err != nil {
		return 0, err
	}
	return g.p.spawn(spec, attr.Files, func(*process) {})
}

// spawn starts a child with those standard files, and calls born before it runs.
func (p *process) spawn(spec engine.Spec, files []*os.File, born func(child *process)) (pid int, err error) {
	if len(p.host.processes) >= engine.MaxProcesses {
		return 0, syscall.EAGAIN
	}
	err = p.offer(engine.Child{Spec: spec, Start: func(spec engine.Spec) (engine.Process, error) {
		if p.ending {
			return nil, syscall.ESRCH
		}
		child, err := p.host.start(spec)
		if err != nil {
			return nil, err
		}
		child.parent, child.root, pid = p, p.root, child.pid
		if child.output.copies = spec.Output != nil; !child.output.copies {
			child.output.sink = p.output.sink
		}
		child.standard = [3]stream{closed{}, closed{}, closed{}}
		for fd, f := range files {
			child.standard[fd] = p.lend(f)
		}
		p.children = append(p.children, child)
		born(child)
		return child, nil
	}})
	return pid, err
}

// lend returns a child's hold on one of the process's files.
func (p *process) lend(f *os.File) stream {
	if s := p.streamOf(f); s != nil {
		return s.share()
	}
	if i := slices.IndexFunc(p.files, func(x *simdisk.File) bool { return x.OS == f }); i >= 0 {
		return diskStream{p.host, p.files[i]}.share()
	}
	return closed{}
}

func (g guest) WaitProcess(pid int) (syscall.WaitStatus, error) {
	i := slices.IndexFunc(g.p.children, func(c *process) bool { return c.pid == pid })
	if i < 0 {
		return 0, syscall.ECHILD
	}
	child := g.p.children[i]
	<-child.done
	g.p.children = slices.DeleteFunc(g.p.children, func(c *process) bool { return c == child })
	if child.exit.Signal != 0 {
		return syscall.WaitStatus(cmp.Or(child.endedBy, syscall.SIGKILL)), nil
	}
	return syscall.WaitStatus(child.exit.Code << 8), nil
}

// Exec keeps the process's PID, standard streams and children.
func (g guest) Exec(name string, argv, env []string) error {
	p := g.p
	spec, err := g.resolve(name, argv, env, "")
	if err != nil {
		return err
	}
	return p.offer(engine.Child{Spec: spec, Replaces: true, Start: func(spec engine.Spec) (engine.Process, error) {
		program, err := p.host.engine.program(spec) //nolint:staticcheck // WaitIdle returns only in a world
		if err != nil {
			return nil, err
		}
		sched.WaitIdle() // its goroutines leave the locks that they share, and the caller never wakes
		if p.ending {
			return nil, syscall.ESRCH
		}
		p.unload()
		p.inherit(spec)
		p.load(program)
		return p, nil
	}})
}

// inherit gives the process a new Spec, with the functions of the old one where it has none.
func (p *process) inherit(spec engine.Spec) {
	old := p.spec
	if spec.Output != nil && p.output.owner == p { // its children go on writing there
		p.output.take, p.output.copies = spec.Output, true
	} else if spec.Output != nil {
		p.closeOutput()
		p.output = output{sink: &sink{owner: p, take: spec.Output}, copies: true}
	}
	if spec.Syncing == nil {
		spec.Syncing = old.Syncing
	}
	if spec.Ready == nil {
		spec.Ready = old.Ready
	}
	if spec.Child == nil {
		spec.Child = old.Child
	}
	if spec.Noted == nil {
		spec.Noted = old.Noted
	}
	spec.Service = old.Service
	p.spec = spec
}

// descendsFrom reports whether p is ancestor, or was started by it, directly or not.
func (p *process) descendsFrom(ancestor *process) bool {
	return p == ancestor || p.parent != nil && p.parent.descendsFrom(ancestor)
}

// family returns the processes that descend from p and are not done.
func (p *process) family() []*process {
	return slices.DeleteFunc(slices.Clone(p.host.processes), func(other *process) bool { return !other.descendsFrom(p) })
}
