package ssh

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
)

// An entry is a file or a directory on its way. Its name begins with that of the operand.
type entry struct {
	Name string
	Mode fs.FileMode
	Data []byte
}

// Copy is scp.
func Copy(c *command.Call) {
	o := c.Options("r p q o= i= P= C O 3 4")
	if o.Int("P", port) != port {
		c.Lacks("other ports than %d", port)
	}
	args := o.Need(2)
	ask := func(host string, r request) []entry {
		last := open(c, o, host, r).finish(c)
		c.Status = max(c.Status, last.Status)
		return last.Files
	}
	var files []entry
	for _, source := range args[:len(args)-1] {
		if host, name := splitRemote(source); host != "" {
			files = append(files, ask(host, request{Fetch: name, Recursive: o.Has("r")})...)
		} else if more, err := fetch(c, name, o.Has("r")); c.OK(err) {
			files = append(files, more...)
		}
	}
	target := args[len(args)-1]
	if strings.HasSuffix(target, "/") && len(files) > 0 && !files[0].Mode.IsDir() {
		for i := range files {
			files[i].Name = "./" + files[i].Name
		}
	}
	if host, name := splitRemote(target); host != "" {
		ask(host, request{Store: name, Files: files})
	} else {
		c.OK(store(c.Path(name), files))
	}
}

func splitRemote(operand string) (host, name string) {
	parts := regexp.MustCompile(`^((?:[^/@]+@)?(?:\[[^/]+\]|[^/:]+)):(?:~/?)?(.*)$`).FindStringSubmatch(operand)
	if parts == nil {
		return "", operand
	}
	return parts[1], cmp.Or(parts[2], ".")
}

func fetch(c *command.Call, pattern string, recursive bool) (files []entry, err error) {
	roots, _ := filepath.Glob(c.Path(pattern)) // a malformed pattern is a name
	if len(roots) == 0 {
		roots = []string{c.Path(pattern)}
	}
	size := 0
	for _, root := range roots {
		err := filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
			if err != nil {
				return err
			}
			file := entry{Name: path.Base(root) + strings.TrimPrefix(name, root), Mode: info.Mode()}
			if info.IsDir() && !recursive {
				return fmt.Errorf("%s: not a regular file", name)
			} else if !info.IsDir() {
				size += int(info.Size())
				c.CheckSize(size)
				file.Data, err = os.ReadFile(name)
			}
			files = append(files, file)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// store puts files into target if that is a directory. Otherwise the first becomes target,
// unless its name begins with "./".
func store(target string, files []entry) (err error) {
	info, statErr := os.Stat(target)
	for _, file := range files {
		name := path.Join(target, file.Name)
		if statErr != nil || !info.IsDir() {
			below, ok := strings.CutPrefix(file.Name+"/", files[0].Name+"/")
			if !ok || strings.HasPrefix(file.Name, "./") {
				return fmt.Errorf("%s: No such directory", target)
			}
			name = path.Join(target, below)
		}
		if file.Mode.IsDir() {
			err = os.MkdirAll(name, file.Mode.Perm())
		} else {
			err = os.WriteFile(name, file.Data, file.Mode.Perm())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
