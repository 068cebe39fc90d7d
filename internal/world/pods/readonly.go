package pods

import (
	"io/fs"
	"path"

	"github.com/etcdsim/etcdsim/internal/language/kube"
)

// A sealed file has lost its permissions to write, which stands for a read-only mount.
type sealed struct {
	name string
	mode fs.FileMode // as it was
}

// seal makes a container's read-only mounts so. It needs d.mu held.
func (d *disk) seal(spec *kube.PodSpec, c *kube.Container) (err error) {
	one := func(file string) bool {
		mode, absent := d.files.Stat(d.name(file))
		if absent == nil && err == nil && mode&0o222 != 0 {
			d.sealed = append(d.sealed, sealed{d.name(file), mode})
			err = d.files.Chmod(d.name(file), mode&^0o222)
		}
		return true
	}
	for _, m := range c.Mounts {
		if dir := path.Join("/", m.Path); m.ReadOnly || spec.Volume(m.Name).IsReadOnly() {
			one(dir)
			d.walk(dir, one)
		}
	}
	return err
}

// unseal gives the permissions back, for the next container. It needs d.mu held.
func (d *disk) unseal() error {
	for _, file := range d.sealed {
		if d.files.Has(file.name) {
			if err := d.files.Chmod(file.name, file.mode); err != nil {
				return err
			}
		}
	}
	d.sealed = nil
	return nil
}
