package utils

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func ls(c *call) {
	o := c.Options("1 a|all A|almost-all d|directory l h r|reverse color?")
	show := func(name string, info fs.FileInfo) {
		if o.Has("l") {
			c.Printf("%s 1 root root %d %s ", info.Mode(), info.Size(), info.ModTime().Format("Jan _2 15:04"))
		}
		c.Println(name)
	}
	ordered := func(names []string) []string {
		if slices.Sort(names); o.Has("r") {
			slices.Reverse(names)
		}
		return names
	}
	var dirs []string
	gap := ""
	for _, name := range ordered(append(o.Args, ".")[:max(1, len(o.Args))]) {
		switch info, err := os.Stat(c.Path(name)); {
		case !c.OK(err):
		case info.IsDir() && !o.Has("d"):
			dirs = append(dirs, name)
		default:
			show(name, info)
			gap = "\n"
		}
	}
	for _, dir := range dirs {
		if len(o.Args) > 1 {
			c.Printf("%s%s:\n", gap, dir)
		}
		gap = "\n"
		entries, err := os.ReadDir(c.Path(dir))
		c.OK(err)
		var names []string
		if o.Has("a") {
			names = []string{".", ".."}
		}
		for _, entry := range entries {
			if entry.Name()[0] != '.' || o.Has("a", "A") {
				names = append(names, entry.Name())
			}
		}
		if o.Has("l") {
			c.Printf("total %d\n", 4*len(names))
		}
		for _, name := range ordered(names) {
			if info, err := os.Stat(c.Path(dir + "/" + name)); c.OK(err) {
				show(name, info)
			}
		}
	}
	c.Status *= 2
}

func stat(c *call) {
	o := c.Options("c|format= L")
	if !o.Has("c") {
		c.Lacks("its long form; give it -c FORMAT")
	}
	for _, name := range o.Need(1) {
		if info, err := os.Stat(c.Path(name)); c.OK(err) {
			c.Println(regexp.MustCompile("%.").ReplaceAllStringFunc(o.Get("c", ""), func(directive string) string {
				value, ok := map[string]string{
					"%n": name, "%s": fmt.Sprint(info.Size()), "%a": fmt.Sprintf("%o", info.Mode().Perm()), "%A": info.Mode().String(),
					"%u": "0", "%g": "0", "%U": "root", "%G": "root", "%%": "%",
				}[directive]
				if !ok {
					c.Lacks("the directive %s", directive)
				}
				return value
			}))
		}
	}
}

// du adds up the lengths of files.
func du(c *call) {
	o := c.Options("s|summarize h|human-readable b|bytes k m")
	for _, root := range o.Need(1) {
		if !o.Has("s") && Unary(c, "-d", root) {
			c.Lacks("a line for each directory; give it -s")
		}
		var size int64
		walk(c, root, func(_ string, info fs.FileInfo, _ int) bool {
			size += info.Size()
			return true
		})
		unit, suffix := int64(1<<10), "K"
		if o.Has("b") {
			unit = 1
		} else if o.Has("m") || o.Has("h") && size >= 1<<20 {
			unit, suffix = 1<<20, "M"
		}
		c.Printf("%d%s\t%s\n", (size+unit-1)/unit, map[bool]string{true: suffix}[o.Has("h")], root)
	}
}

// A finder parses the expression of find into a predicate.
type finder struct {
	*call
	minDepth, maxDepth int
	acts               bool
	last               []func() // what is done after the walk, in reverse
}

type predicate func(name string, info fs.FileInfo) bool

func find(c *call) {
	takeIf(c, "-L", "-P")
	start := slices.IndexFunc(append(c.Args, "-"), func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "!" || arg == "(" })
	roots := slices.Clone(takeArgs(c, start))
	f := &finder{call: c, maxDepth: 1 << 30}
	holds := f.either()
	if len(c.Args) > 0 {
		c.Lacks("a use for %q", c.Args[0])
	}
	for _, root := range append(roots, ".")[:max(1, len(roots))] {
		walk(c, root, func(name string, info fs.FileInfo, depth int) bool {
			if depth >= f.minDepth && holds(name, info) && !f.acts {
				c.Println(name)
			}
			return depth < f.maxDepth
		})
	}
	for _, act := range slices.Backward(f.last) {
		act()
	}
}

func (f *finder) either() predicate {
	var all []predicate
	for len(f.Args) > 0 && f.Args[0] != "-o" && f.Args[0] != ")" {
		takeIf(f.call, "-a")
		all = append(all, f.primary())
	}
	other := func(string, fs.FileInfo) bool { return false }
	if takeIf(f.call, "-o") != "" {
		other = f.either()
	}
	return func(name string, info fs.FileInfo) bool {
		return !slices.ContainsFunc(all, func(p predicate) bool { return !p(name, info) }) || other(name, info)
	}
}

func (f *finder) primary() predicate {
	always := func(act func(name string)) predicate {
		return func(name string, _ fs.FileInfo) bool {
			act(name)
			return true
		}
	}
	word := takeArgs(f.call, 1)[0]
	f.acts = f.acts || slices.Contains([]string{"-print", "-print0", "-delete", "-exec"}, word)
	switch word {
	case "!", "-not":
		inner := f.primary()
		return func(name string, info fs.FileInfo) bool { return !inner(name, info) }
	case "(":
		defer takeArgs(f.call, 1)
		return f.either()
	case "-maxdepth":
		f.maxDepth = integer(f.call, takeArgs(f.call, 1)[0])
	case "-mindepth":
		f.minDepth = integer(f.call, takeArgs(f.call, 1)[0])
	case "-name":
		pattern := strings.ReplaceAll(takeArgs(f.call, 1)[0], "[!", "[^")
		return func(name string, _ fs.FileInfo) bool {
			ok, err := path.Match(pattern, path.Base(name))
			return err == nil && ok
		}
	case "-type":
		op := "-" + strings.Replace(takeArgs(f.call, 1)[0], "l", "L", 1)
		return func(name string, _ fs.FileInfo) bool { return Unary(f.call, op, name) }
	case "-empty":
		return func(name string, info fs.FileInfo) bool {
			entries, _ := os.ReadDir(f.Path(name))
			return info.Size() == 0 || info.IsDir() && len(entries) == 0
		}
	case "-print":
		return always(func(name string) { f.Println(name) })
	case "-print0":
		return always(func(name string) { f.Print(name + "\x00") })
	case "-delete":
		return always(func(name string) { f.last = append(f.last, func() { f.OK(os.Remove(f.Path(name))) }) })
	case "-exec":
		return f.exec()
	default:
		f.Lacks("%s; it has -name -type -empty -mindepth -maxdepth -print -print0 -delete -exec", strconv.Quote(word))
	}
	return always(func(string) {})
}

func (f *finder) exec() predicate {
	end := slices.IndexFunc(f.Args, func(arg string) bool { return arg == ";" || arg == "+" })
	if end < 1 {
		f.Fail(1, "missing argument to `-exec'")
	}
	words, names := takeArgs(f.call, end), []string{}
	if takeIf(f.call, ";", "+") == ";" {
		return func(name string, _ fs.FileInfo) bool { return f.Sub(replaceAll(words, "{}", name)...).Run() == 0 }
	}
	f.last = append(f.last, func() {
		if len(names) > 0 && f.Sub(slices.Concat(words[:end-1], names)...).Run() != 0 {
			f.Status = 1
		}
	})
	return func(name string, _ fs.FileInfo) bool {
		names = append(names, name)
		return true
	}
}

func replaceAll(words []string, old, with string) (replaced []string) {
	for _, word := range words {
		replaced = append(replaced, strings.ReplaceAll(word, old, with))
	}
	return replaced
}
