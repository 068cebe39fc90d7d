package kube

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Mounted returns the files that stores give a container, by their paths there. It leaves out what is missing.
func (w Where) Mounted(c *Container) (all []File) {
	for _, mount := range c.Mounts {
		if v := w.Pod.Spec.Volume(mount.Name); v != nil {
			files, _ := w.Files(v)
			all = append(all, mount.Place(files)...)
		}
	}
	return all
}

// Place gives the files of a volume their paths in the container.
func (m Mount) Place(files []File) (placed []File) {
	for _, f := range files {
		rest, ok := strings.CutPrefix(path.Join("/", f.Path)+"/", strings.TrimSuffix(path.Join("/", m.SubPath), "/")+"/")
		if ok {
			f.Path = path.Join("/", m.Path, rest)
			placed = append(placed, f)
		}
	}
	return placed
}

// Script returns words as one text, with the mounted files that they name.
func (w Where) Script(c *Container, words []string) string {
	text := strings.Join(words, " ")
	files := w.Mounted(c)
	for range 2 { // a script may source another
		files = slices.DeleteFunc(files, func(f File) bool {
			named := strings.Contains(text, path.Base(f.Path))
			if named {
				text += "\n" + f.Text
			}
			return named
		})
	}
	return text
}

// HasEtcdsImage reports whether the image is called etcd, or nearly so.
func (c *Container) HasEtcdsImage() bool {
	name, _, _ := strings.Cut(c.Image, "@")
	name, _, _ = strings.Cut(path.Base(name), ":")
	return regexp.MustCompile(`(^|[-_])etcd([-_]?(amd64|arm64|v?\d[\d.]*))?$`).MatchString(name)
}

// runsEtcd reports whether a container is a member, or is meant to be. A proxy and a client are none.
func (w Where) runsEtcd(c *Container) bool {
	words := slices.Concat(c.Command, c.Args)
	script := w.Script(c, words)
	matches := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(script) }
	switch {
	case matches(`etcd["']?(\s|\\)+(grpc-proxy|gateway)\b|^(grpc-proxy|gateway)\b`):
		return false
	case matches(`(?m)(^|[;&|(]|\bexec|\bthen|\belse|\s-\w*c|\s--)\s*["']?(\S*/)?etcd["']?(\s*$|\s+(-|\\|"?\$|[&>]))`):
		return true
	case !c.HasEtcdsImage():
		return len(words) == 0 && c.Name == "etcd" && strings.Contains(c.Image, "etcd")
	}
	// The image's own script may start it.
	return len(words) == 0 || strings.HasPrefix(words[0], "-") ||
		!matches(`\b(etcdctl|etcdutl|sleep|tail|curl)\b`) || matches(`/(run|entrypoint)\.sh\b`)
}

// Member returns the first container that runs etcd, or nil.
func (w Where) Member() *Container {
	for _, c := range w.Pod.Spec.Containers {
		if c != nil && w.runsEtcd(c) {
			return c
		}
	}
	return nil
}

// Where returns a pod among the manifest's stores.
func (m *Manifest) Where(p *Pod) Where { return Where{Pod: p, Store: m.Store} }

// KeepEtcd drops the sets and pods that run no etcd.
func (m *Manifest) KeepEtcd() {
	m.Sets = slices.DeleteFunc(m.Sets, func(s *Set) bool { return m.Where(s.Pod(0)).Member() == nil })
	m.Pods = slices.DeleteFunc(m.Pods, func(p *Pod) bool { return m.Where(p).Member() == nil })
}

// ReleaseOf returns the release that the tag of an image of etcd names exactly, such as v3.5.17, or "".
func ReleaseOf(image string) string {
	name, _, _ := strings.Cut(image, "@")
	found := regexp.MustCompile(`:v?(3\.\d{1,2}\.\d{1,3})($|[-+_])`).FindStringSubmatch(path.Base(name))
	if found == nil || !(&Container{Image: image}).HasEtcdsImage() {
		return ""
	}
	return "v" + found[1]
}
