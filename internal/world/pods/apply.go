package pods

import (
	"cmp"
	"net/netip"
	"path"
	"slices"

	"github.com/etcdsim/etcdsim/internal/language/kube"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/provision"
)

// An Image is what the containers of one image find. See world.Image.
type Image struct {
	Version  string
	Bare     bool
	From, To string
}

// DefineImage says what an image holds, for the pods that are made from now on.
func (k *Kubernetes) DefineImage(ref string, image Image) error {
	if image.From+image.To != "" {
		if mode, err := k.sv.Files.Stat(image.From); err != nil || !mode.IsDir() || !path.IsAbs(image.To) {
			return outcome.Badf("the files of the image %s need a directory of the scenario, and a full path in the image", ref)
		}
	}
	k.locked(func() { k.images[ref] = image })
	return nil
}

// image returns what was defined, with the release of the tag if that says none.
func (k *Kubernetes) image(c *kube.Container) (image Image) {
	k.locked(func() { image = k.images[c.Image] })
	image.Version = cmp.Or(image.Version, kube.ReleaseOf(c.Image))
	return image
}

// Apply makes or updates the objects of a file, and returns what of them is not modelled.
func (k *Kubernetes) Apply(file, domain string) (gaps []string, err error) {
	data, err := k.sv.Files.ReadFile(file)
	if err != nil {
		return nil, outcome.Badf("%s", err.Error())
	}
	m, err := kube.Parse(file, data)
	if err != nil {
		return nil, outcome.Bad(err)
	}
	if err := k.setDomain(domain); err != nil {
		return nil, err
	}
	k.note(func() {
		k.stores = slices.Clone(k.stores)
		for _, s := range m.Stores {
			kube.Put(&k.stores, s)
		}
		m.Stores = k.stores // a script may be in a store of an earlier file
	})
	gaps = m.Gaps()
	m.KeepEtcd()
	if err := k.admit(m); err != nil {
		return nil, err
	}
	k.update(func() {})
	return gaps, k.refreshFiles()
}

func (k *Kubernetes) setDomain(domain string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch {
	case domain != "" && !kube.IsDomain(domain):
		return outcome.Badf("the domain is %q; want one such as %s", domain, kube.DefaultDomain)
	case domain != "" && k.domain != "" && domain != k.domain:
		return outcome.Badf("the domain is already %s; give it with the first file", k.domain)
	}
	k.domain = cmp.Or(k.domain, domain, kube.DefaultDomain)
	return nil
}

// admit makes the hosts for the objects, and hands those to the controllers.
func (k *Kubernetes) admit(m *kube.Manifest) error {
	k.outside.Lock()
	defer k.outside.Unlock()
	for _, p := range m.Pods {
		if err := k.admitPod(p); err != nil {
			return err
		}
	}
	for _, s := range m.Sets {
		if err := k.admitSet(s); err != nil {
			return err
		}
	}
	for _, s := range m.Services {
		if err := k.admitService(s); err != nil {
			return err
		}
	}
	return nil
}

func (k *Kubernetes) admitPod(p *kube.Pod) error {
	s, err := k.slotFor(p, nil)
	if err == nil {
		k.locked(func() { s.lone = p })
	}
	return err
}

func (k *Kubernetes) admitSet(spec *kube.Set) error {
	text, err := spec.Revision()
	if err != nil {
		return outcome.Harnessf("%w", err)
	}
	st, _ := k.set(spec.Meta.Name)
	if st == nil {
		st = &set{wanted: revision{spec: spec, text: text}}
		st.settled = st.wanted
		k.locked(func() { k.sets = append(k.sets, st) })
	}
	if old := st.spec(k); old.Kind != spec.Kind || old.Meta.Space() != spec.Meta.Space() || old.Host(0) != spec.Host(0) ||
		old.Spec.ServiceName != spec.Spec.ServiceName || old.IsOrdered() != spec.IsOrdered() {
		return outcome.Badf("%s exists with another kind, namespace, first ordinal, serviceName or podManagementPolicy; keep those, or use another name", spec)
	}
	k.locked(func() { st.wanted.spec, st.wanted.text = spec, text })
	return k.resize(st, spec.Size())
}

// resize makes the hosts that a set needs for n pods. It needs k.outside held.
func (k *Kubernetes) resize(st *set, n int) error {
	spec := st.spec(k)
	for i := range n {
		s, err := k.slotFor(spec.Pod(i), st)
		if err != nil {
			return err
		}
		k.locked(func() {
			if i == len(st.slots) {
				st.slots = append(st.slots, s)
			}
		})
	}
	k.locked(func() { st.size = n })
	return nil
}

// slotFor returns the slot of a pod's name, which it makes on first use. It needs k.outside held.
func (k *Kubernetes) slotFor(p *kube.Pod, owner *set) (*slot, error) {
	name := p.Meta.Name
	if s, err := k.slot(name); err == nil {
		if s.owner != owner {
			return nil, outcome.Badf("there is already a pod %s, of another object; use another name", name)
		}
		return s, nil
	}
	addr, err := netip.ParseAddr(p.Status.PodIP)
	if err != nil {
		addr = k.nextAddr(&k.lastPod)
	}
	if err := k.infra.AddHost(name, addr); err != nil {
		return nil, err
	}
	h, err := k.sv.Host(name)
	if err != nil {
		return nil, err
	}
	s := &slot{k: k, host: h, owner: owner, disk: &disk{files: k.sv.Files, host: name}}
	h.KeepBy(s)
	k.locked(func() { k.slots = append(k.slots, s) })
	return s, nil
}

// Cert puts a new certificate and its key into a Secret, under two keys.
func (k *Kubernetes) Cert(opts provision.CertOptions, commonName, secret, certKey, keyKey string) error {
	if len(opts.SANs) == 0 {
		k.locked(func() {
			var specs []*kube.Service
			for _, s := range k.services {
				specs = append(specs, s.spec)
			}
			opts.SANs = kube.UsualNames(specs, k.domain)
		})
	}
	cert, key, err := k.provision.Issue(opts, cmp.Or(commonName, secret))
	if err != nil {
		return err
	}
	if certKey == keyKey {
		return k.fill(secret, map[string]string{certKey: string(cert) + string(key)})
	}
	return k.fill(secret, map[string]string{certKey: string(cert), keyKey: string(key)})
}

// Trust puts the certificates of authorities into a Secret or a ConfigMap.
func (k *Kubernetes) Trust(store, key string, authorities []string) error {
	bundle, err := k.provision.Bundle(authorities)
	if err != nil {
		return err
	}
	return k.fill(store, map[string]string{key: string(bundle)})
}

// fill sets keys of each store that has the name.
func (k *Kubernetes) fill(name string, values map[string]string) error {
	for key := range values {
		if !kube.IsKey(key) {
			return outcome.Badf("a key of a Secret has only letters, digits, '-', '_' and '.'; use one such as tls.crt")
		}
	}
	found := false
	k.note(func() {
		k.stores = slices.Clone(k.stores)
		for i, s := range k.stores {
			if s.Meta.Name == name {
				k.stores[i], found = s.With(values), true
			}
		}
	})
	if !found {
		return outcome.Badf("there is no Secret or ConfigMap %q; apply one first, which may be empty", name)
	}
	return k.refreshFiles()
}

// refreshFiles updates what stores have put into the volumes of pods.
func (k *Kubernetes) refreshFiles() error {
	var pods []*pod
	k.locked(func() { pods = k.pods() })
	for _, p := range pods {
		if err := p.slot.disk.refresh(p.where()); err != nil {
			return err
		}
	}
	return nil
}
