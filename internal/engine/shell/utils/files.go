package utils

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
)

// walk visits root and, wherever visit returns true, what lies beneath it. Names begin as root is spelled.
func walk(c *call, root string, visit func(name string, info fs.FileInfo, depth int) bool) {
	var descend func(name string, depth int)
	descend = func(name string, depth int) {
		c.Process.Step()
		info, err := os.Stat(c.Path(name))
		if !c.OK(err) || !visit(name, info, depth) || !info.IsDir() {
			return
		}
		entries, _ := os.ReadDir(c.Path(name)) // visit may have removed it
		for _, entry := range entries {
			descend(strings.TrimSuffix(name, "/")+"/"+entry.Name(), depth+1)
		}
	}
	descend(root, 0)
}

func mkdir(c *call) {
	o := c.Options("p|parents m|mode= v|verbose")
	for _, name := range o.Need(1) {
		if mode := applyMode(c, o.Get("m", fmt.Sprintf("%o", 0o777&^uint32(c.Umask))), fs.ModeDir|0o755); o.Has("p") {
			_ = c.OK(os.MkdirAll(path.Dir(c.Path(name)), 0o755)) && c.OK(os.MkdirAll(c.Path(name), mode))
		} else {
			c.OK(os.Mkdir(c.Path(name), mode))
		}
	}
}

func rmdir(c *call) {
	for _, name := range c.Options("").Need(1) {
		if Unary(c, "-f", name) {
			c.Warn("failed to remove '%s': Not a directory", name)
		} else {
			c.OK(os.Remove(c.Path(name)))
		}
	}
}

func rm(c *call) {
	o := c.Options("r|R|recursive f|force v|verbose")
	if !o.Has("f") {
		o.Need(1)
	}
	for _, name := range o.Args {
		switch info, err := os.Stat(c.Path(name)); {
		case err != nil && o.Has("f") || !c.OK(err):
		case c.Path(name) == "/":
			c.Warn("it is dangerous to operate recursively on '/'")
		case info.IsDir() && !o.Has("r"):
			c.Warn("cannot remove '%s': Is a directory", name)
		default:
			c.OK(os.RemoveAll(c.Path(name)))
		}
	}
}

// eachTarget pairs each source of cp, mv or install with where it goes.
func eachTarget(c *call, o command.Options, f func(from, to string)) {
	args := o.Args
	if o.Has("t") {
		args = append(args, o.Get("t", "")+"/")
	}
	if len(args) < 2 {
		c.Fail(1, "missing destination file operand")
	}
	target := args[len(args)-1]
	isDir := Unary(c, "-d", target) && !o.Has("T")
	if !isDir && (len(args) > 2 || strings.HasSuffix(target, "/") && !Unary(c, "-d", args[0])) {
		c.Fail(1, "target '%s': No such file or directory", target)
	}
	for _, from := range args[:len(args)-1] {
		to := target
		if isDir {
			to = path.Join(target, path.Base(from))
		}
		if c.Path(to) == c.Path(from) || strings.HasPrefix(c.Path(to), strings.TrimSuffix(c.Path(from), "/")+"/") {
			c.Warn("cannot put '%s' into itself, '%s'", from, to)
		} else if !o.Has("n") || !Unary(c, "-e", to) {
			f(from, to)
		}
	}
}

func cp(c *call) {
	o := c.Options("r|R|recursive a|archive p preserve? f|force n|no-clobber L|dereference v|verbose T t|target-directory=")
	eachTarget(c, o, func(from, to string) {
		if from == os.DevNull || c.Descriptor(from) != nil {
			copyFile(c, from, to, 0o644)
			return
		}
		walk(c, from, func(name string, info fs.FileInfo, _ int) bool {
			target := path.Join(to, name[len(from):])
			switch {
			case !info.IsDir():
				copyFile(c, name, target, info.Mode())
			case !o.Has("r", "a"):
				c.Warn("-r not specified; omitting directory '%s'", name)
				return false
			case !Unary(c, "-d", target):
				return c.OK(os.Mkdir(c.Path(target), info.Mode().Perm()))
			}
			return true
		})
	})
}

func copyFile(c *call, from, to string, mode fs.FileMode) {
	for _, in := range c.Inputs([]string{from}) {
		c.OK(writeFrom(c, to, mode, in))
	}
}

// writeFrom gives the file that mode if it is new.
func writeFrom(c *call, name string, mode fs.FileMode, r io.Reader) error {
	out, err := os.OpenFile(c.Path(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, r)
	return errors.Join(err, out.Close())
}

func mv(c *call) {
	eachTarget(c, c.Options("f|force n|no-clobber v|verbose T t|target-directory="), func(from, to string) {
		if err := os.Rename(c.Path(from), c.Path(to)); err != nil {
			c.Warn("cannot move '%s' to '%s': %s", from, to, command.Describe(err))
		}
	})
}

func install(c *call) {
	o := c.Options("d|directory D m|mode= o|owner= g|group= v|verbose T t|target-directory=")
	mode := applyMode(c, o.Get("m", "755"), 0)
	if o.Has("d") {
		for _, name := range o.Need(1) {
			_ = c.OK(os.MkdirAll(c.Path(name), 0o755)) && c.OK(os.Chmod(c.Path(name), mode))
		}
		return
	}
	eachTarget(c, o, func(from, to string) {
		if o.Has("D") {
			c.OK(os.MkdirAll(path.Dir(c.Path(to)), 0o755))
		}
		if copyFile(c, from, to, mode); c.Status == 0 {
			c.OK(os.Chmod(c.Path(to), mode))
		}
	})
}

func touch(c *call) {
	for _, name := range c.Options("").Need(1) {
		if Unary(c, "-e", name) {
			continue
		}
		if f, err := c.Create(name, os.O_APPEND); c.OK(err) {
			c.OK(f.Close())
		}
	}
}

func mktemp(c *call) {
	o := c.Options("d|directory u|dry-run q t p|tmpdir= suffix=")
	template := append(o.AtMost(1), "tmp.XXXXXXXXXX")[0]
	if len(o.Args) == 0 || o.Has("t", "p") {
		template = path.Join(o.Get("p", "/tmp"), template)
	}
	name := regexp.MustCompile("XXX+").ReplaceAllStringFunc(template, func(marks string) string {
		return strings.Map(func(rune) rune { return 'a' + rand.Int32N(26) }, marks)
	}) + o.Get("suffix", "")
	switch {
	case o.Has("u"):
	case o.Has("d"):
		c.Must(os.Mkdir(c.Path(name), 0o700))
	default:
		c.Must(writeFrom(c, name, 0o600, strings.NewReader("")))
	}
	c.Println(name)
}

func chmod(c *call) {
	for i, arg := range c.Args { // -x is a mode
		if len(arg) > 1 && arg[0] == '-' && strings.Trim(arg[1:], "rwx") == "" {
			c.Args[i] = "a" + arg
		}
	}
	o := c.Options("R|recursive f v|verbose")
	for _, root := range o.Need(2)[1:] {
		walk(c, root, func(name string, info fs.FileInfo, _ int) bool {
			return c.OK(os.Chmod(c.Path(name), applyMode(c, o.Args[0], info.Mode()))) && o.Has("R")
		})
	}
}

// applyMode returns the permissions that a mode such as 600 or u+x,go-w makes of old.
func applyMode(c *call, text string, old fs.FileMode) fs.FileMode {
	if n, err := strconv.ParseUint(text, 8, 12); err == nil {
		return fs.FileMode(n).Perm()
	}
	bits := func(letters string) (sum fs.FileMode) {
		for _, letter := range letters {
			sum |= map[rune]fs.FileMode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111}[letter]
			if letter == 'X' && (old.IsDir() || old&0o111 != 0) {
				sum |= 0o111
			}
		}
		return sum
	}
	mode := old.Perm()
	for clause := range strings.SplitSeq(text, ",") {
		parts := regexp.MustCompile(`^([ugoa]*)([-+=])([rwxXst]*)$`).FindStringSubmatch(clause)
		if parts == nil {
			c.Lacks("the mode %q", text)
		}
		who := bits(parts[1])
		if who == 0 {
			who = 0o755
		}
		switch what := who & bits(parts[3]); parts[2] {
		case "+":
			mode |= what
		case "-":
			mode &^= what
		default:
			mode = mode&^who | what
		}
	}
	return mode
}

// chown only checks that the files exist, as a host has one user.
func chown(c *call) {
	for _, name := range c.Options("R|recursive f h v|verbose").Need(2)[1:] {
		_, err := os.Stat(c.Path(name))
		c.OK(err)
	}
}

// syncFiles makes the named files durable, or else all of the host's.
func syncFiles(c *call) {
	roots := c.Options("").Args
	for _, root := range append(roots, "/")[:max(1, len(roots))] {
		walk(c, root, func(name string, _ fs.FileInfo, _ int) bool {
			if f, err := os.Open(c.Path(name)); !errors.Is(err, syscall.ENOENT) && c.OK(err) {
				c.OK(errors.Join(f.Sync(), f.Close()))
			}
			return len(roots) == 0
		})
	}
}

func pwd(c *call) {
	c.Options("L P")
	c.Println(c.Dir)
}

func basename(c *call) {
	o := c.Options("+")
	o.Need(1)
	args := append(o.AtMost(2), "")
	if base := path.Base(args[0]); args[0] == "" || base == args[1] {
		c.Println(args[0][:min(len(args[0]), len(base))])
	} else {
		c.Println(strings.TrimSuffix(base, args[1]))
	}
}

func dirname(c *call) {
	for _, name := range c.Options("").Need(1) {
		dir, _ := path.Split(strings.TrimRight(name, "/"))
		if dir = strings.TrimRight(dir, "/"); dir == "" {
			dir = path.Dir(name[:min(1, len(name))])
		}
		c.Println(dir)
	}
}

// realpath is readlink too, for a host without links.
func realpath(c *call) {
	o := c.Options("f|canonicalize|m e")
	for _, name := range o.Need(1) {
		if c.Name == "readlink" && len(o.Given) == 0 || o.Has("e") && !Unary(c, "-e", name) {
			c.Status = 1
		} else {
			c.Println(c.Path(name))
		}
	}
}
