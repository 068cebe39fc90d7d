package systemd

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/textfile"
)

// Limits far above any real unit.
const (
	maxFileSize  = 1 << 20
	maxVariables = 2000
)

// unitDirs are where systemd looks, the strongest first.
func unitDirs() []string {
	return []string{"/etc/systemd/system", "/run/systemd/system", "/usr/local/lib/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system"}
}

// fsName turns a path on the host into one that fs.FS takes. It cannot leave the root.
func fsName(file string) string { return path.Join(".", path.Clean("/"+file)) }

func (h Host) isFile(file string) bool {
	info, err := fs.Stat(h.FS, fsName(file))
	return err == nil && info.Mode().IsRegular()
}

// read returns a file's text. Its errors name no path, which might be the machine's.
func (h Host) read(file string) (string, error) {
	if !h.isFile(file) {
		return "", fs.ErrNotExist
	}
	f, err := h.FS.Open(fsName(file))
	var data []byte
	if err == nil {
		defer f.Close()
		data, err = io.ReadAll(io.LimitReader(f, maxFileSize+1))
	}
	if inner := new(fs.PathError); errors.As(err, &inner) {
		return "", inner.Err
	}
	if len(data) > maxFileSize {
		return "", fmt.Errorf("it is larger than %d MiB", maxFileSize>>20)
	}
	return textfile.Clean(data), err
}

// A unit is the files of one service, in the order they apply.
type unit struct {
	name    string // such as "etcd@a.service"
	files   []string
	hasMain bool
}

func (h Host) find(target string) (unit, error) {
	file := path.Clean("/" + target)
	switch dir := path.Dir(file); {
	case strings.HasSuffix(dir, ".service.d"):
		if !h.isFile(file) {
			return unit{}, Position{File: file}.errorf("no such file on %s", h.Name)
		}
		if path.Ext(file) == ".conf" {
			file = strings.TrimSuffix(dir, ".d")
		}
	case strings.HasSuffix(file, ".service.d"):
		file = strings.TrimSuffix(file, ".d")
	}
	if path.Ext(file) != ".service" {
		if h.isFile(file) {
			return unit{name: "etcd.service", files: []string{file}}, nil
		}
		file += ".service"
	}
	u, dirs := unit{name: path.Base(file)}, unitDirs()
	if dir := path.Dir(file); !slices.Contains(dirs, dir) {
		dirs = append(dirs, dir)
	}
	names := []string{u.name}
	prefix, instance := u.parts()
	if instance != "" {
		names = append(names, prefix+"@.service")
	}
	candidates := []string{file}
	for _, name := range names {
		for _, dir := range dirs {
			candidates = append(candidates, path.Join(dir, name))
		}
	}
	if i := slices.IndexFunc(candidates, h.isFile); i >= 0 {
		u.files, u.hasMain = []string{candidates[i]}, true
	}
	if !u.hasMain && len(h.dropIns(dirs, names)) == 0 {
		return unit{}, Position{File: target}.errorf("%s has no such unit, and no drop-in in %s.d; give a path on the host, such as /etc/systemd/system/etcd.service", h.Name, u.name)
	}
	// etcd-member.service also reads etcd-.service.d and service.d.
	for i := len(prefix) - 1; i > 0; i-- {
		if prefix[i] == '-' {
			names = append(names, prefix[:i+1]+".service")
		}
	}
	u.files = append(u.files, h.dropIns(dirs, append(names, "service"))...)
	return u, nil
}

// dropIns returns files by base name. Of equal ones, the first found hides the rest.
func (h Host) dropIns(dirs, names []string) []string {
	found := map[string]string{}
	for _, dir := range dirs {
		for _, name := range names {
			entries, _ := fs.ReadDir(h.FS, fsName(path.Join(dir, name+".d"))) // most do not exist
			for _, entry := range entries {
				if base := entry.Name(); path.Ext(base) == ".conf" && base[0] != '.' && !entry.IsDir() && found[base] == "" {
					found[base] = path.Join(dir, name+".d", base)
				}
			}
		}
	}
	var files []string
	for _, base := range slices.Sorted(maps.Keys(found)) {
		files = append(files, found[base])
	}
	return files
}

func (u unit) parts() (prefix, instance string) {
	prefix, instance, _ = strings.Cut(strings.TrimSuffix(u.name, ".service"), "@")
	return prefix, instance
}

func (h Host) machineID() string {
	if text, err := h.read("/etc/machine-id"); err == nil && strings.TrimSpace(text) != "" {
		return strings.Fields(text)[0]
	}
	if h.MachineID != "" {
		return h.MachineID
	}
	sum := sha256.Sum256([]byte(h.Name))
	return hex.EncodeToString(sum[:16])
}

// specifiers returns the values of systemd.unit(5)'s % codes, for a system service.
func (h Host) specifiers(u unit) map[byte]string {
	prefix, instance := u.parts()
	short, _, _ := strings.Cut(h.Name, ".")
	return map[byte]string{
		'%': "%", 'H': h.Name, 'l': short, 'q': short, 'm': h.machineID(),
		'n': u.name, 'N': strings.TrimSuffix(u.name, ".service"), 'p': prefix, 'P': strings.ReplaceAll(prefix, "-", "/"),
		'i': instance, 'I': strings.ReplaceAll(instance, "-", "/"), 'j': prefix[strings.LastIndex(prefix, "-")+1:],
		't': "/run", 'S': "/var/lib", 'C': "/var/cache", 'L': "/var/log", 'E': "/etc", 'T': "/tmp", 'V': "/var/tmp",
		'd': "/run/credentials/" + u.name, 'h': "/root", 's': "/bin/sh", 'u': "root", 'U': "0", 'g': "root", 'G': "0",
	}
}
