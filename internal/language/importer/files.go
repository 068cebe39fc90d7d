package importer

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Limits far above the configuration of any cluster.
const (
	maxFileSize  = 1 << 20
	maxFiles     = 2000
	maxTotalSize = 32 << 20
)

// A File is one input.
type File struct {
	Path  string // with slashes
	Data  []byte
	Named bool // asked for by name, not found in a directory, so it must be understood
}

// Read returns the files at paths, searching directories. "-" is stdin. In a
// directory it passes over hidden folders, links, and files that are too large to
// be configuration.
func Read(paths []string, stdin io.Reader) ([]File, error) {
	c := &collector{seen: map[string]bool{}}
	for _, name := range paths {
		var err error
		if name == "-" {
			err = c.add("stdin", stdin, true)
		} else {
			err = c.addPath(filepath.Clean(name))
		}
		if err != nil {
			return nil, err
		}
	}
	return c.files, nil
}

type collector struct {
	files []File
	seen  map[string]bool
	size  int
}

func (c *collector) addPath(root string) error {
	info, err := os.Stat(root)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return c.addFile(root, true)
	}
	// The separator makes the walk follow a root that is a link.
	start := root + string(filepath.Separator)
	return filepath.WalkDir(start, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != start && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case !entry.Type().IsRegular() || isKeyFile(name):
			return nil
		}
		return c.addFile(name, false)
	})
}

func isKeyFile(name string) bool {
	return strings.HasSuffix(name, ".key") || strings.HasSuffix(name, ".pem")
}

func (c *collector) addFile(name string, named bool) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	return c.add(filepath.ToSlash(name), f, named)
}

func (c *collector) add(name string, r io.Reader, named bool) error {
	if c.seen[name] {
		return nil
	}
	c.seen[name] = true
	data, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	c.size += len(data)
	switch {
	case err != nil:
		return fmt.Errorf("reading %s: %w", name, err)
	case len(c.seen) > maxFiles || c.size > maxTotalSize:
		return fmt.Errorf("more than %d files or %d MiB to import; name only those that configure etcd", maxFiles, maxTotalSize>>20)
	case len(data) <= maxFileSize:
		c.files = append(c.files, File{name, data, named})
	case named:
		return fmt.Errorf("%s is larger than %d MiB; keep only the part about etcd", name, maxFileSize>>20)
	}
	return nil
}
