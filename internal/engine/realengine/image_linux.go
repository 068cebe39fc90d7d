package realengine

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// libraryDir is where, in its root, a dynamically linked program finds itself
// and its libraries. One directory keeps /lib and /usr free for the scenario.
const libraryDir = ".etcdsim"

// An image is a binary with the files of the machine that it needs to run.
type image struct {
	binary    string
	loader    string            // "" for a static binary
	libraries map[string]string // paths, by the name that they are asked for
}

func loadImage(binary string) (image, error) {
	file, err := elf.Open(binary)
	if err != nil {
		return image{}, fmt.Errorf("%s is not a Linux binary (name etcd itself, not a script around it): %w", binary, err)
	}
	defer file.Close()
	i := slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	if i < 0 {
		return image{binary: binary}, nil
	}
	loader, err := io.ReadAll(file.Progs[i].Open())
	if err != nil {
		return image{}, err
	}
	m := image{libraries: map[string]string{}}
	if m.binary, err = filepath.EvalSymlinks(binary); err != nil {
		return image{}, err
	}
	if m.loader, err = filepath.EvalSymlinks(string(bytes.TrimRight(loader, "\x00"))); err != nil {
		return image{}, fmt.Errorf("finding the loader of %s: %w", binary, err)
	}
	return m, m.addLibraries(m.binary, []string{filepath.Dir(m.loader), "/lib64", "/usr/lib64", "/lib", "/usr/lib"})
}

// addLibraries finds what the file at path needs, in its own run path or in dirs.
func (m image) addLibraries(path string, dirs []string) error {
	file, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for _, tag := range []elf.DynTag{elf.DT_RPATH, elf.DT_RUNPATH} {
		lists, err := file.DynString(tag)
		if err != nil {
			return err
		}
		origin := strings.NewReplacer("$ORIGIN", filepath.Dir(path), "${ORIGIN}", filepath.Dir(path))
		dirs = append(filepath.SplitList(origin.Replace(strings.Join(lists, ":"))), dirs...)
	}
	needed, err := file.ImportedLibraries()
	if err != nil {
		return err
	}
	for _, name := range needed {
		if m.libraries[name] != "" {
			continue
		}
		i := slices.IndexFunc(dirs, func(dir string) bool {
			_, err := os.Stat(filepath.Join(dir, name))
			return err == nil && filepath.IsAbs(dir) // the current directory is the scenario's
		})
		if i < 0 || strings.Contains(name, "/") {
			return fmt.Errorf("%s needs %s, which is not in %s; use a static build", path, name, strings.Join(dirs, ", "))
		}
		m.libraries[name] = filepath.Join(dirs[i], name)
		if err := m.addLibraries(m.libraries[name], dirs); err != nil {
			return err
		}
	}
	return nil
}

// entry is the file for the kernel to run.
func (m image) entry() string {
	if m.loader == "" {
		return m.binary
	}
	return m.loader
}

// command is what comes before the program's arguments.
func (m image) command(program string) []string {
	if m.loader == "" {
		return []string{program}
	}
	return []string{m.loader, "--library-path", "/" + libraryDir, "/" + libraryDir + "/" + program}
}

// mounts returns the files that belong in libraryDir, by their names there.
func (m image) mounts(program string) map[string]string {
	if m.loader == "" {
		return nil
	}
	files := map[string]string{program: m.binary}
	for name, path := range m.libraries {
		files[name] = path
	}
	return files
}
