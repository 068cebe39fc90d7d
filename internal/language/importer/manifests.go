package importer

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/language/cmdline"
	"github.com/etcdsim/etcdsim/internal/language/kube"
)

// kubeletBackoff is the first wait before a container starts again.
const kubeletBackoff = 10 * time.Second

// readManifests gathers the objects of all files, as one may have the Services for another's set.
func (c *cluster) readManifests() error {
	files, m := c.ofKind(kindManifest), &c.manifest
	for _, s := range files {
		if err := m.Read(s.path, yamlText(s)); err != nil && (s.named || strings.Contains(s.text, "etcd")) {
			return err
		}
	}
	m.DropOwnedPods()
	m.KeepEtcd()
	if err := m.CheckPods(); err != nil {
		return err
	}
	if len(m.Sets)+len(m.Pods) > 0 {
		return nil
	}
	for _, s := range files {
		if err := c.reject(s, "no StatefulSet, Deployment or Pod in it runs etcd"); err != nil {
			return err
		}
	}
	return nil
}

// needsKubernetes is false if the pods need nothing but a kubelet, as static pods do.
func needsKubernetes(m *kube.Manifest) bool {
	return len(m.Sets) > 0 || slices.ContainsFunc(m.Pods, func(p *kube.Pod) bool {
		return !p.Spec.HostNetwork && (p.Spec.Subdomain != "" ||
			slices.ContainsFunc(m.Services, func(s *kube.Service) bool { return s.Selects(p.Meta) }))
	})
}

// readStaticPods makes each pod a member, whose peers may be guessed from its flags.
func (c *cluster) readStaticPods() error {
	for _, pod := range c.manifest.Pods {
		if err := c.readPod(c.manifest.Where(pod)); err != nil {
			return fmt.Errorf("%s:%d: %w", pod.File, pod.Line, err)
		}
		if err := c.checkSize(); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) readPod(w kube.Where) error {
	pod, spec := w.Pod, w.Member()
	var n notes
	if pod.Status.PodIP == "" {
		pod.Status.PodIP = fmt.Sprint("10.244.0.", 11+len(c.members))
	}
	supplyVariables(&c.manifest, w, spec, &n)
	env, err := w.Env(spec)
	if err != nil {
		return err
	}
	etcd, err := memberIn("etcd", env.ExpandAll(slices.Concat(spec.Command, spec.Args)), cmdline.Env(w.WithRuntime(env)))
	if err != nil {
		etcd = cmdline.Etcd{Env: cmdline.Env(env)}
		n.guess("its command only starts etcd; it may add flags or variables, so add those here")
	}
	etcd.Image = spec.Image
	m := c.newMember(c.source(pod.File), pod.File, etcd)
	m.notes = append(m.notes, n...)
	img := parseImage(spec.Image)
	switch line := img.commandLine(spec.Command, spec.Args, &m.notes); {
	case img.kind == bitnamiImage:
		m.container = &container{image: img, hostNet: true}
		m.enterBitnami(line)
	case len(line) > 0 && strings.HasPrefix(line[0], "-"):
		m.stop("its command begins with a flag, and the image %s has no entrypoint; begin the command with etcd", img.ref)
	}
	if isHostName(pod.Spec.NodeName) {
		m.host = pod.Spec.NodeName
	}
	m.readPodSpec(&pod.Spec, spec)
	return nil
}

func (m *member) readPodSpec(spec *kube.PodSpec, own *kube.Container) {
	m.restartDelay = kubeletBackoff
	m.restart = map[string]string{"": "always", "Always": "always", "OnFailure": "on-failure"}[spec.RestartPolicy]
	for _, alias := range spec.HostAliases {
		if addr, err := netip.ParseAddr(alias.IP); err == nil {
			m.hosts = append(m.hosts, hostsEntry{addr: addr, names: alias.Hostnames})
		}
	}
	if own.Liveness != nil || own.Startup != nil {
		m.notes.leftOut("the probes by which the kubelet would restart it")
	}
	if len(spec.AllContainers()) > 1 {
		m.notes.leftOut("the pod's other containers")
	}
}
