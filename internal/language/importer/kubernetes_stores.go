package importer

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/language/kube"
)

// supplyStore returns a store, which it makes empty if the files lack it.
func supplyStore(m *kube.Manifest, ref kube.Ref, n *notes) *kube.Store {
	if m.Store(ref) == nil {
		header := kube.Header{APIVersion: "v1", Kind: ref.Kind, Meta: kube.Meta{Name: ref.Name, Namespace: ref.Namespace}}
		m.Stores = append(m.Stores, &kube.Store{Header: header, Data: map[string]string{}})
		if !slices.ContainsFunc(m.Certificates, func(c *kube.Certificate) bool { return c.Spec.SecretName == ref.Name }) {
			n.guess("the %s, which was not given, exists and holds no setting; if it does, import it too", ref)
		}
	}
	return m.Store(ref)
}

// supplyVariables makes the stores that a container takes variables from and that were not given.
// A key that a given store lacks is a mistake, and stays one.
func supplyVariables(m *kube.Manifest, w kube.Where, c *kube.Container, n *notes) {
	for {
		_, err := w.Env(c)
		missing, ok := errors.AsType[kube.Missing](err)
		if !ok || missing.Ref.Kind == "" || missing.Key != "" && m.Store(missing.Ref).File != "" {
			return
		}
		if store := supplyStore(m, missing.Ref, n); missing.Key != "" && store.Kind == kube.KindSecret {
			store.Data[missing.Key] = omitted
		} else if missing.Key != "" {
			store.Data[missing.Key] = ""
		}
	}
}

// redact leaves of the objects only what the members read, and no secret.
func (d *deployment) redact() {
	public := map[kube.Ref]map[string]string{}
	publish := func(ref kube.Ref, key, value string) {
		if public[ref] == nil {
			public[ref] = map[string]string{}
		}
		public[ref][key] = value
	}
	d.eachContainer(func(w kube.Where, c *kube.Container) {
		d.redactVariables(w, c, publish)
		c.Command, c.Args = scrubWords(c.Command), scrubWords(c.Args)
		for _, a := range c.Actions() {
			if a.Exec != nil {
				a.Exec.Command = scrubWords(a.Exec.Command)
			}
		}
	})
	for _, s := range d.Stores {
		for key, text := range s.Data {
			value, isVariable := public[s.Ref()][key]
			isScript := strings.HasPrefix(text, "#!") || listed(".sh .yaml .yml .conf", path.Ext(key))
			switch {
			case isVariable:
				s.Data[key] = value
			case isScript || s.Kind == kube.KindConfigMap && strings.Contains(d.scripts, key):
				s.Data[key] = scrub(text)
			default:
				s.Data[key] = omitted
			}
		}
	}
	for _, meta := range d.Metas() {
		for key := range meta.Annotations {
			if !strings.Contains(d.scripts, key) {
				delete(meta.Annotations, key) // kubectl keeps a copy of the whole object in one
			}
		}
	}
}

func (d *deployment) redactVariables(w kube.Where, c *kube.Container, publish func(ref kube.Ref, key, value string)) {
	space := w.Pod.Meta.Space()
	fromStore := func(name string, ref kube.Ref, key string) {
		value, needed := d.publicValue(name, d.Store(ref).Data[key])
		if !needed || ref.Kind == kube.KindSecret && !strings.HasPrefix(name, "ETCD") {
			value = omitted
		}
		publish(ref, key, value)
	}
	for _, from := range c.EnvFrom {
		if _, ref := from.Source(space); d.Store(ref) != nil {
			for key := range d.Store(ref).Data {
				fromStore(from.Prefix+key, ref, key)
			}
		}
	}
	var kept []kube.EnvVar
	for _, v := range c.Env {
		if source, ref := v.Source(space); source != nil && d.Store(ref) != nil {
			fromStore(v.Name, ref, source.Key)
		}
		if value, needed := d.publicValue(v.Name, string(v.Value)); needed || v.From != nil {
			v.Value = kube.Text(value)
			kept = append(kept, v)
		}
	}
	c.Env = kept
}

func (d *deployment) publicValue(name, value string) (string, bool) {
	if name == "ETCD_AUTH_TOKEN" && strings.HasPrefix(value, "jwt") {
		d.notes.leftOut("the keys of ETCD_AUTH_TOKEN; the members use simple tokens")
		return "simple", true
	}
	d.login = d.login || strings.HasPrefix(name, "ETCD_ROOT_PASSWORD") && value != ""
	return publicValue(name, value, d.scripts)
}
