package world

import (
	"cmp"

	"github.com/etcdsim/etcdsim/internal/world/pods"
)

// ApplyOptions describe the Kubernetes that objects are applied to.
type ApplyOptions struct {
	Domain string // of its DNS; cluster.local if empty. It cannot change after the first call
}

// Apply makes or updates the Kubernetes objects of a file: StatefulSets, Deployments, Pods, Services,
// ConfigMaps and Secrets. Each pod that runs etcd is a host of its name. Apply makes the hosts and
// returns at once; the first pods start a second later. The warnings say what is not modelled.
func (w *World) Apply(opts ApplyOptions, file string) (warnings []string, err error) {
	return w.pods.Apply(file, opts.Domain)
}

// An Image is what the containers of one image find. The zero value has a shell, and the release that its tag names.
type Image struct {
	Version string // of etcd, as for [World.SetVersion]
	Bare    bool   // it has only etcd, etcdctl and etcdutl, like etcd's own since 3.5.7
	// From is a directory of the scenario, whose files the image has in its directory To. They may be run.
	From, To string
}

// DefineImage says what an image holds, for the pods that are made from now on.
func (w *World) DefineImage(name string, image Image) error {
	return w.pods.DefineImage(name, pods.Image(image))
}

// DeleteOptions say how pods are deleted.
type DeleteOptions struct {
	Force   bool // kill the container at once, without its preStop hook
	Volumes bool // also empty the volumes that would outlive the pod
}

// DeletePods deletes the pods at once, and waits until they are gone. Each is then made again
// as its set decides, with a new address. It fails for a pod that does not exist.
func (w *World) DeletePods(opts DeleteOptions, hosts ...string) error {
	return w.pods.Delete(pods.DeleteOptions(opts), hosts...)
}

// Roll has a StatefulSet replace its pods one at a time, from the last, and returns at once.
func (w *World) Roll(set string) error { return w.pods.Roll(set) }

// Scale sets how many pods a StatefulSet wants. It makes their hosts, and returns at once.
func (w *World) Scale(set string, replicas int) error { return w.pods.Scale(set, replicas) }

// Ready asserts that each pod is ready, and that each StatefulSet has just the pods that it wants,
// all ready and up to date.
func (w *World) Ready(podsOrSets ...string) error { return w.pods.Ready(podsOrSets...) }

// SecretCertOptions describe a certificate in a Secret.
type SecretCertOptions struct {
	// CertOptions has by default the names of every Service and, by wildcards, of their pods.
	CertOptions
	CommonName string // the Secret's name if empty
	Cert, Key  string // the keys of the Secret; tls.crt and tls.key if empty
}

// SecretCert puts a new certificate and its key into a Secret that was applied, and into the volumes that hold it.
func (w *World) SecretCert(opts SecretCertOptions, secret string) error {
	cert, err := opts.internal()
	if err != nil {
		return err
	}
	return w.pods.Cert(cert, opts.CommonName, secret, cmp.Or(opts.Cert, "tls.crt"), cmp.Or(opts.Key, "tls.key"))
}

// SecretTrust puts the certificates of authorities, or of "ca", under a key of a Secret or ConfigMap that was applied.
func (w *World) SecretTrust(secret, key string, authorities ...string) error {
	return w.pods.Trust(secret, key, authorities)
}
