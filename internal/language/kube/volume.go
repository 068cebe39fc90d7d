package kube

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
)

// A Mount puts a volume, or a part of one, at a path of a container.
type Mount struct {
	Name        string `yaml:"name"`
	Path        string `yaml:"mountPath"`
	SubPath     string `yaml:"subPath,omitempty"`
	SubPathExpr string `yaml:"subPathExpr,omitempty"`
	ReadOnly    bool   `yaml:"readOnly,omitempty"`
}

// A Volume is a directory of a pod. With no source it is an emptyDir.
type Volume struct {
	Name     string `yaml:"name"`
	EmptyDir *struct {
		Medium string `yaml:"medium,omitempty"`
	} `yaml:"emptyDir,omitempty"`
	Claim    *Claim `yaml:"persistentVolumeClaim,omitempty"`
	HostPath *struct {
		Path string `yaml:"path"`
	} `yaml:"hostPath,omitempty"`
	Sources   `yaml:",inline"`
	Projected *struct {
		Mode    *fs.FileMode `yaml:"defaultMode,omitempty"`
		Sources []Sources    `yaml:"sources"`
	} `yaml:"projected,omitempty"`
	Rest Rest `yaml:",inline"`
}

// A Claim names a PersistentVolumeClaim.
type Claim struct {
	Name     string `yaml:"claimName"`
	ReadOnly bool   `yaml:"readOnly,omitempty"`
}

// Sources are what gives a volume its files.
type Sources struct {
	ConfigMap *Source `yaml:"configMap,omitempty"`
	Secret    *Source `yaml:"secret,omitempty"`
	Downward  *Source `yaml:"downwardAPI,omitempty"`
}

// A Source makes files of the keys of a store, or of the fields of the pod.
type Source struct {
	Name       string       `yaml:"name,omitempty"`
	SecretName string       `yaml:"secretName,omitempty"`
	Optional   bool         `yaml:"optional,omitempty"`
	Mode       *fs.FileMode `yaml:"defaultMode,omitempty"`
	Items      []Item       `yaml:"items,omitempty"`
}

// An Item is one file of a source.
type Item struct {
	Key   string       `yaml:"key,omitempty"`
	Field *FieldRef    `yaml:"fieldRef,omitempty"`
	Path  string       `yaml:"path"`
	Mode  *fs.FileMode `yaml:"mode,omitempty"`
}

// Volume returns the volume of that name, or nil.
func (s *PodSpec) Volume(name string) *Volume {
	if i := slices.IndexFunc(s.Volumes, func(v Volume) bool { return v.Name == name }); i >= 0 {
		return &s.Volumes[i]
	}
	return nil
}

// Lasts reports whether the volume outlives its pod. A kind that is not modelled is taken to, unless it is made for the pod.
func (v *Volume) Lasts() bool {
	_, ephemeral := v.Rest["ephemeral"]
	return v.Claim != nil || v.HostPath != nil || len(v.Rest) > 0 && !ephemeral
}

// IsReadOnly reports whether no mount of the volume can be written to.
func (v *Volume) IsReadOnly() bool {
	return v.Claim != nil && v.Claim.ReadOnly || v.Projections("") != nil
}

// A Projection is a source with the store that it reads. The Ref of the pod's own fields has no kind.
type Projection struct {
	Source
	Ref Ref
}

// Projections returns what fills the volume, or nil if it is the containers that do.
func (v *Volume) Projections(namespace string) (all []Projection) {
	sources, mode := []Sources{v.Sources}, (*fs.FileMode)(nil)
	if v.Projected != nil {
		sources, mode = v.Projected.Sources, v.Projected.Mode
	}
	for _, s := range sources {
		for i, source := range []*Source{s.ConfigMap, s.Secret, s.Downward} {
			if source != nil {
				kind := []string{KindConfigMap, KindSecret, ""}[i]
				p := Projection{*source, Ref{kind, namespace, cmp.Or(source.SecretName, source.Name)}}
				p.Mode = cmp.Or(p.Mode, mode)
				all = append(all, p)
			}
		}
	}
	return all
}

// A File is one that Kubernetes puts into a volume.
type File struct {
	Path, Text string
	Mode       fs.FileMode
}

// Files returns what a volume with projections holds. An error is a [Missing].
func (w Where) Files(v *Volume) (files []File, err error) {
	usual := fs.FileMode(0o644)
	for _, p := range v.Projections(w.Pod.Meta.Space()) {
		items := p.Items
		if store := w.Store(p.Ref); store == nil && p.Ref.Kind != "" && !p.Optional {
			return nil, Missing{Ref: p.Ref}
		} else if store != nil && len(items) == 0 {
			for _, key := range slices.Sorted(maps.Keys(store.Data)) {
				items = append(items, Item{Key: key, Path: key})
			}
		}
		for _, item := range items {
			f := File{Path: item.Path, Mode: *cmp.Or(item.Mode, p.Mode, &usual)}
			if item.Field != nil {
				f.Text = w.field(item.Field.Path)
			} else if f.Text, err = w.key(p.Ref, item.Key); err != nil && (p.Optional || p.Ref.Kind == "") {
				continue
			} else if err != nil {
				return nil, err
			}
			files = append(files, f)
		}
	}
	return files, nil
}

// IsInMemory reports whether the volume goes with its node's power.
func (v *Volume) IsInMemory() bool { return v.EmptyDir != nil && v.EmptyDir.Medium == "Memory" }

// Mounts reports whether a container that is run mounts the volume.
func (w Where) Mounts(volume string) bool {
	member := w.Member()
	return slices.ContainsFunc(w.Pod.Spec.AllContainers(), func(c *Container) bool {
		runs := c == member || !c.IsSidecar() && slices.Contains(w.Pod.Spec.InitContainers, c)
		return runs && slices.ContainsFunc(c.Mounts, func(m Mount) bool { return m.Name == volume })
	})
}

// Refs returns the stores that the pod takes files or variables from.
func (p *Pod) Refs() (refs []Ref) {
	space := p.Meta.Space()
	for _, v := range p.Spec.Volumes {
		for _, source := range v.Projections(space) {
			refs = append(refs, source.Ref)
		}
	}
	for _, c := range p.Spec.AllContainers() {
		for _, from := range c.EnvFrom {
			_, ref := from.Source(space)
			refs = append(refs, ref)
		}
		for _, v := range c.Env {
			_, ref := v.Source(space)
			refs = append(refs, ref)
		}
	}
	return refs
}
