package importer

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/language/kube"
)

var (
	pemName       = regexp.MustCompile(`(?i)\.(pem|crt|cert?|key)$`)
	authorityName = regexp.MustCompile(`(?i)(^|[-_.])(ca|cacerts?|root|trusted|bundle)([-_.]|$)`)
	roleInName    = regexp.MustCompile(`(?i)key|cert|crt|pem|[-_.]`)
	podVariable   = regexp.MustCompile(`\$\{[^}]*\}|\$\([^)]*\)|\$\w+`)
)

// standInCerts writes the lines that fill the mounted stores with certificates of the scenario's own.
func (d *deployment) standInCerts(p *page) {
	wanted := map[kube.Ref][]string{}
	for _, pod := range d.AllPods() {
		for _, c := range pod.Spec.AllContainers() {
			for _, mount := range c.Mounts {
				d.findKeys(pod, mount, wanted)
			}
		}
	}
	for _, store := range d.Stores {
		keys := slices.Concat(wanted[store.Ref()], slices.Collect(maps.Keys(store.Data)))
		if d.certificateFor(store) != nil {
			keys = append(keys, "tls.crt", "tls.key", "ca.crt")
		}
		keys = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(keys))), func(key string) bool {
			return !pemName.MatchString(key) && !strings.Contains(store.Data[key], "-----BEGIN") || !kube.IsKey(key)
		})
		d.fillStore(p, store, keys)
	}
}

// findKeys supplies the stores of a mount that were not given, and notes the keys that the pod reads from those.
func (d *deployment) findKeys(pod *kube.Pod, mount kube.Mount, wanted map[kube.Ref][]string) {
	volume := pod.Spec.Volume(mount.Name)
	if volume == nil {
		return
	}
	for _, source := range volume.Projections(pod.Meta.Space()) {
		if source.Ref.Kind == "" || supplyStore(d.Manifest, source.Ref, &d.notes).File != "" {
			continue
		}
		keys := []string{mount.SubPath}
		for _, item := range source.Items {
			keys = append(keys, item.Key)
			d.Store(source.Ref).Data[item.Key] = omitted
		}
		below := regexp.MustCompile(regexp.QuoteMeta(strings.TrimSuffix(mount.Path, "/")) + `/+([\w.${}()-]+\w)(?:[^\w/.-]|$)`)
		for _, found := range below.FindAllStringSubmatch(d.scripts, -1) {
			if len(source.Items) == 0 {
				keys = append(keys, podVariable.ReplaceAllString(found[1], pod.Meta.Name))
			}
		}
		if source.Ref.Kind == kube.KindSecret && !slices.ContainsFunc(keys, pemName.MatchString) {
			keys = append(keys, "tls.crt", "tls.key", "ca.crt")
		}
		wanted[source.Ref] = append(wanted[source.Ref], keys...)
	}
}

func (d *deployment) certificateFor(store *kube.Store) *kube.Certificate {
	for _, c := range d.Certificates {
		if c.Spec.SecretName == store.Meta.Name && store.Kind == kube.KindSecret {
			return c
		}
	}
	return nil
}

func (d *deployment) fillStore(p *page, store *kube.Store, keys []string) {
	var certs, private []string
	for _, key := range keys {
		switch cert := firstCertificate(store.Data[key]); {
		case strings.Contains(strings.ToLower(key), "key") || cert == nil && strings.Contains(store.Data[key], "PRIVATE KEY"):
			private = append(private, key)
		case authorityName.MatchString(key) || cert != nil && cert.IsCA:
			p.command("kube", "trust", store.Meta.Name, key)
		default:
			certs = append(certs, key)
		}
	}
	stem := func(key string) string { return roleInName.ReplaceAllString(key, "") }
	for _, cert := range certs {
		key := cert
		if i := slices.IndexFunc(private, func(key string) bool { return stem(key) == stem(cert) }); i >= 0 {
			key = private[i]
		} else if len(private) == 1 && len(certs) == 1 {
			key = private[0]
		}
		options := d.certOptions(store, cert)
		if len(options) == 0 {
			d.notes.guess("%s of the %s has the names of every Service and pod", cert, store.Ref())
		}
		d.notes.guess("the certificates are valid, and come from one authority that all trust")
		p.command(slices.Concat([]string{"kube", "cert"}, options, []string{store.Meta.Name, cert, key})...)
	}
}

// certOptions gives a stand-in the names of the certificate that it replaces, or that cert-manager is asked for.
func (d *deployment) certOptions(store *kube.Store, key string) (options []string) {
	var names []string
	var commonName string
	if cert := firstCertificate(store.Data[key]); cert != nil {
		names, commonName = cert.DNSNames, cert.Subject.CommonName
		for _, addr := range cert.IPAddresses {
			names = append(names, addr.String())
		}
	} else if request := d.certificateFor(store); request != nil {
		names, commonName = slices.Concat(request.Spec.DNSNames, request.Spec.IPAddresses), request.Spec.CommonName
	}
	if list := cmp.Or(strings.Join(names, ","), commonName); list != "" && !strings.ContainsAny(list, " \t") {
		options = append(options, "-san="+list)
	}
	if commonName != "" {
		options = append(options, "-cn="+commonName)
	}
	return options
}

func firstCertificate(text string) *x509.Certificate {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return nil
	}
	cert, _ := x509.ParseCertificate(block.Bytes) // a key is none
	return cert
}
