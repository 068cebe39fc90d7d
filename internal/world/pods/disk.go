package pods

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/etcdsim/etcdsim/internal/language/kube"
	"github.com/etcdsim/etcdsim/internal/world/workdir"
)

// shelf is the directory of a host in which its volumes lie while no container has them.
const shelf = "/.volumes"

// A disk is the files of a pod's host. A pod's containers run one at a time, so they share one tree,
// and a volume moves to where the next one mounts it. It stays there until another needs it, so that
// the scenario finds the data of a stopped member in its usual place.
type disk struct {
	files *workdir.Dir
	host  string

	mu      sync.Mutex
	adopted bool
	mounts  []mount           // those in force, the deepest first
	user    *kube.Container   // the container that they are for
	written map[string]string // what stores have put at each path
	sealed  []sealed          // what the container may not write to
	litter  []string          // what the last container made outside its volumes
}

// A mount is a volume that containers write to, or a part of one, at a path.
type mount struct{ volume, part, path string }

func (d *disk) name(file string) string { return path.Join(d.host, path.Join("/", file)) }

func (d *disk) shelved(m mount) string { return d.name(path.Join(shelf, m.volume, m.part)) }

func mountsOf(spec *kube.PodSpec, c *kube.Container, env kube.Env) (all []mount) {
	for _, m := range c.Mounts {
		if spec.Volume(m.Name).Projections("") == nil {
			part := path.Join("/", cmp.Or(m.SubPath, env.Expand(m.SubPathExpr)))
			all = append(all, mount{m.Name, part, path.Join("/", m.Path)})
		}
	}
	slices.SortStableFunc(all, func(a, b mount) int { return len(b.path) - len(a.path) })
	return all
}

// adopt lets what the scenario has put at the member's mount paths be the first content of those volumes.
func (d *disk) adopt(spec *kube.PodSpec, member *kube.Container) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.adopted {
		d.adopted, d.mounts = true, mountsOf(spec, member, nil)
	}
}

// prepare gives a container a fresh tree with its volumes.
func (d *disk) prepare(w kube.Where, c *kube.Container, env kube.Env, image Image) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, v := range w.Pod.Spec.Volumes {
		if _, err := w.Files(&v); err != nil && w.Mounts(v.Name) {
			return err
		}
	}
	if err := cmp.Or(d.unseal(), d.sweep()); err != nil {
		return err
	}
	if err := d.remount(mountsOf(&w.Pod.Spec, c, env)); err != nil {
		return err
	}
	d.user = c
	if err := d.install(image); err != nil {
		return err
	}
	for _, m := range c.Mounts {
		if m.SubPath == "" {
			if err := d.files.Mkdir(d.name(m.Path)); err != nil {
				return err
			}
		}
	}
	return cmp.Or(d.project(w, true), d.files.Mkdir(d.name(c.WorkingDir)), d.seal(&w.Pod.Spec, c))
}

func (d *disk) sweep() error {
	for _, file := range d.litter {
		if err := d.files.Remove(d.name(file)); err != nil {
			return err
		}
	}
	d.litter = nil
	return nil
}

func (d *disk) remount(mounts []mount) error {
	// A move would put the data beyond the reach of a loss of power.
	if slices.Equal(mounts, d.mounts) {
		return nil
	}
	for _, m := range d.mounts {
		if err := d.move(d.name(m.path), d.shelved(m)); err != nil {
			return err
		}
	}
	d.mounts = mounts
	// A part must leave its volume before the whole does.
	for _, m := range slices.SortedStableFunc(slices.Values(mounts), func(a, b mount) int { return len(b.part) - len(a.part) }) {
		if err := d.move(d.shelved(m), d.name(m.path)); err != nil {
			return err
		}
	}
	return nil
}

// move merges a tree, which need not exist, into another.
func (d *disk) move(from, to string) error {
	source, err := d.files.Stat(from)
	if err != nil {
		return d.files.Mkdir(to)
	}
	if target, err := d.files.Stat(to); err != nil || !target.IsDir() || !source.IsDir() {
		return cmp.Or(d.files.Remove(to), d.files.Mkdir(path.Dir(to)), d.files.Rename(from, to))
	}
	for _, entry := range d.files.List(from) {
		if err := d.move(path.Join(from, entry.Name()), path.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return d.files.Remove(from)
}

// install copies the files of an image, unless they are there, and lets them be run.
func (d *disk) install(image Image) error {
	if image.From == "" {
		return nil
	}
	for _, entry := range d.files.List(image.From) {
		to := d.name(path.Join(image.To, entry.Name()))
		if d.files.Has(to) {
			continue
		}
		err := cmp.Or(d.files.Mkdir(path.Dir(to)), d.files.Copy(path.Join(image.From, entry.Name()), to), d.files.Chmod(to, 0o755))
		if err != nil {
			return err
		}
	}
	return nil
}

// refresh writes what has changed in the stores. As in Kubernetes, that does not reach a subPath.
func (d *disk) refresh(w kube.Where) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Contains(w.Pod.Spec.AllContainers(), d.user) {
		return nil
	}
	return d.project(w, false)
}

// project writes the files that stores give the container. One that has not changed there keeps the scenario's edits.
func (d *disk) project(w kube.Where, withSubPaths bool) error {
	if d.written == nil {
		d.written = map[string]string{}
	}
	for _, m := range d.user.Mounts {
		if m.SubPath != "" && !withSubPaths {
			continue
		}
		files, _ := w.Files(w.Pod.Spec.Volume(m.Name)) // a pod that has started keeps its files
		for _, f := range m.Place(files) {
			name := d.name(f.Path)
			if old, ok := d.written[name]; ok && old == f.Text && d.files.Has(name) {
				continue
			}
			d.written[name] = f.Text
			if err := cmp.Or(d.files.Generate(name, []byte(f.Text)), d.files.Chmod(name, f.Mode|0o400)); err != nil {
				return err
			}
		}
	}
	return nil
}

// discard empties the volumes that do not last, and removes all else that the containers have left.
func (d *disk) discard(spec *kube.PodSpec, goes func(*kube.Volume) bool) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	names := slices.Sorted(maps.Keys(d.written))
	d.written, d.user = nil, nil
	for _, v := range spec.Volumes {
		if goes(&v) && v.Projections("") == nil {
			names = append(names, d.shelved(mount{volume: v.Name}))
			for _, m := range d.mounts {
				if m.volume == v.Name {
					names = append(names, d.own(m.path)...)
				}
			}
		}
	}
	for _, name := range names {
		if err := d.files.Remove(name); err != nil {
			return err
		}
	}
	return d.sweep()
}

// own returns what a directory holds, without the mounts beneath it.
func (d *disk) own(dir string) (names []string) {
	for _, entry := range d.files.List(d.name(dir)) {
		switch file := path.Join(dir, entry.Name()); {
		case d.isMount(file):
		case slices.ContainsFunc(d.mounts, func(m mount) bool { return strings.HasPrefix(m.path, file+"/") }):
			names = append(names, d.own(file)...)
		default:
			names = append(names, d.name(file))
		}
	}
	return names
}

func (d *disk) isMount(file string) bool {
	return slices.ContainsFunc(d.mounts, func(m mount) bool { return m.path == file })
}

// walk visits the paths outside the volumes, and enters a directory if visit returns true.
func (d *disk) walk(dir string, visit func(file string) bool) {
	for _, entry := range d.files.List(d.name(dir)) {
		if file := path.Join(dir, entry.Name()); file != shelf && !d.isMount(file) && visit(file) && entry.IsDir() {
			d.walk(file, visit)
		}
	}
}

// outsideVolumes returns the paths that a container finds outside its volumes.
func (d *disk) outsideVolumes() map[string]bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	found := map[string]bool{}
	d.walk("/", func(file string) bool {
		found[file] = true
		return true
	})
	return found
}

// noteLitter notes the paths that have come since, which the next container will not find.
func (d *disk) noteLitter(before map[string]bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.walk("/", func(file string) bool {
		if !before[file] {
			d.litter = append(d.litter, file)
		}
		return before[file]
	})
}
