package importer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/cmdline"
	"github.com/etcdsim/etcdsim/internal/language/kube"
)

const manifestFile = "manifest.yaml"

// A deployment is Kubernetes objects on their way into a scenario, whose world runs them as they are.
type deployment struct {
	*kube.Manifest
	notes   notes
	images  []image
	scripts string // all that the containers run and are told, as one text
	login   bool   // root has a password
}

func (c *cluster) importKubernetes() (string, error) {
	d := &deployment{Manifest: &c.manifest, notes: c.notes}
	for _, s := range c.sources {
		if s.kind != kindManifest {
			d.notes.leftOut("%s, as Kubernetes runs the members", s.path)
		}
	}
	d.dropStrangers()
	if err := d.Check(); err != nil {
		return "", err
	}
	for _, gap := range d.Gaps() {
		d.notes.guess("%s", gap)
	}
	d.DropRest()
	d.eachContainer(func(w kube.Where, c *kube.Container) { d.scripts += runsAndReads(w, c) })
	domain := d.settleNames()
	d.supplyServices()
	d.eachContainer(d.enterImage)
	d.eachContainer(func(w kube.Where, c *kube.Container) { supplyVariables(d.Manifest, w, c, &d.notes) })
	var certs page
	d.standInCerts(&certs)
	d.redact()
	return d.render(domain, certs.String())
}

// templates returns one pod for each set, which shares its containers with the set, and the other pods.
func (d *deployment) templates() (pods []*kube.Pod) {
	for _, s := range d.Sets {
		pods = append(pods, s.Pod(0))
	}
	return append(pods, d.Pods...)
}

func (d *deployment) eachContainer(visit func(kube.Where, *kube.Container)) {
	for _, p := range d.templates() {
		for _, c := range p.Spec.AllContainers() {
			visit(d.Where(p), c)
		}
	}
}

func runsAndReads(w kube.Where, c *kube.Container) string {
	words := slices.Concat(c.Command, c.Args)
	for _, a := range c.Actions() {
		if a.Exec != nil {
			words = append(words, a.Exec.Command...)
		}
	}
	for _, v := range c.Env {
		words = append(words, string(v.Value))
	}
	for _, from := range c.EnvFrom {
		if _, ref := from.Source(w.Pod.Meta.Space()); w.Store(ref) != nil {
			words = append(words, slices.Sorted(maps.Values(w.Store(ref).Data))...)
		}
	}
	return w.Script(c, words) + "\n"
}

// dropStrangers drops the Services and stores that etcd's pods have nothing to do with.
func (d *deployment) dropStrangers() {
	var used []kube.Ref
	for _, p := range d.templates() {
		used = append(used, p.Refs()...)
	}
	d.Stores = slices.DeleteFunc(d.Stores, func(s *kube.Store) bool {
		return !slices.ContainsFunc(used, func(ref kube.Ref) bool { return ref.Kind == s.Kind && ref.Name == s.Meta.Name })
	})
	pods := d.AllPods()
	d.Services = slices.DeleteFunc(d.Services, func(s *kube.Service) bool {
		return !slices.ContainsFunc(pods, func(p *kube.Pod) bool {
			return p.Spec.Subdomain == s.Meta.Name || s.Selects(kube.Meta{Namespace: s.Meta.Namespace, Labels: p.Meta.Labels})
		})
	})
}

// settleNames takes the namespace that "kubectl apply -n" gave, and the cluster's domain, from the names that the pods use.
func (d *deployment) settleNames() (domain string) {
	space := ""
	for _, found := range regexp.MustCompile(`\.([a-z0-9-]+)\.svc\b(?:\.([a-z0-9.-]*[a-z]))?`).FindAllStringSubmatch(d.scripts, -1) {
		space, domain = cmp.Or(space, found[1]), cmp.Or(domain, found[2])
	}
	for _, meta := range d.Metas() {
		space = cmp.Or(meta.Namespace, space)
	}
	for _, meta := range d.Metas() {
		if meta.Namespace == "" && space != "default" && kube.IsLabel(space) {
			meta.Namespace = space
			d.notes.guess("the objects that name no namespace are applied to %s", space)
		}
	}
	if domain == kube.DefaultDomain || !kube.IsDomain(domain) {
		return ""
	}
	d.notes.guess("the domain of the cluster's DNS is %s, which the pods use", domain)
	return domain
}

// supplyServices makes the headless Service that pods name, unless the files have one for them.
func (d *deployment) supplyServices() {
	for _, p := range d.templates() {
		name := p.Spec.Subdomain
		if name == "" || slices.ContainsFunc(d.Services, func(s *kube.Service) bool { return s.Meta.Name == name || s.IsHeadless() && s.Selects(p.Meta) }) {
			continue
		}
		s := &kube.Service{Header: kube.Header{APIVersion: "v1", Kind: kube.KindService, Meta: kube.Meta{Name: name, Namespace: p.Meta.Namespace}}}
		s.Spec.ClusterIP, s.Spec.PublishNotReady, s.Spec.Selector = "None", true, maps.Clone(p.Meta.Labels)
		maps.DeleteFunc(s.Spec.Selector, func(key, _ string) bool { return strings.Contains(key, "kubernetes.io/pod-") })
		d.Services = append(d.Services, s)
		d.notes.guess("the Service %s, which was not given, is headless and publishes the pods before they are ready", name)
	}
}

// enterImage puts what the image adds into the container's command.
func (d *deployment) enterImage(w kube.Where, c *kube.Container) {
	img := parseImage(c.Image)
	if img.kind == otherImage && c != w.Member() {
		return
	}
	isBitnamis := strings.Contains(d.scripts, bitnamiDir) || slices.ContainsFunc(c.Env, func(v kube.EnvVar) bool { return v.Name == "BITNAMI_DEBUG" })
	if isBitnamis && img.kind != bitnamiImage && img.kind != etcdsImage {
		img.kind = bitnamiImage
		d.notes.guess("the image %s is a copy of Bitnami's, whose scripts or variables the pods use", img.ref)
	}
	if !slices.Contains(d.images, img) {
		d.images = append(d.images, img)
	}
	c.Command, c.Args = img.commandLine(c.Command, c.Args, &d.notes), nil
	if img.kind == bitnamiImage {
		env, _ := w.Env(c) // supplyVariables deals with what is missing
		noteBitnami(cmdline.Env(env), &d.notes)
	}
	if img.release.before(etcdmod.Oldest) {
		for i, word := range c.Command {
			c.Command[i] = d.modernize(word)
		}
		c.Command = slices.DeleteFunc(c.Command, func(word string) bool { return word == "" })
	}
}

// modernize takes the flags out of a script that the oldest simulated release lacks.
func (d *deployment) modernize(script string) string {
	return regexp.MustCompile(`--[a-z-]+(=\S+| +[a-z]\S*)?`).ReplaceAllStringFunc(script, func(flag string) string {
		name := strings.FieldsFunc(flag[2:]+" -", func(r rune) bool { return r == '=' || r == ' ' })[0]
		switch etcdconf.RemovedIn(name) {
		case 4:
			return strings.Replace(flag, "ca-file", "trusted-ca-file", 1)
		case 5:
			d.notes.leftOut("--%s, which etcd %s lacks", name, etcdmod.Oldest)
			return ""
		}
		return flag
	})
}

func (d *deployment) render(domain, certs string) (string, error) {
	p, files := &page{}, &page{}
	p.comment("Do the imported pods form one healthy cluster? Check each guess.", scriptsWarning)
	p.notes("", d.notes)
	for _, img := range d.images {
		img.render(p)
	}
	if slices.ContainsFunc(d.images, func(img image) bool { return img.kind == bitnamiImage }) {
		p.guess("", "Bitnami's scripts decide as the small ones below do")
		files.carryBitnami()
	}
	p.WriteString("\n")
	if domain != "" {
		p.command("kube", "apply", "-domain="+domain, manifestFile)
	} else {
		p.command("kube", "apply", manifestFile)
	}
	p.WriteString(certs)
	d.renderAssertions(p)
	text, err := d.Text()
	p.WriteString("\n")
	p.file(manifestFile, text)
	return p.String() + files.String(), err
}

func (img image) render(p *page) {
	words, runs := []string{"kube", "image"}, string(img.release.simulated())
	if img.noShell {
		words = append(words, "-bare")
	}
	if img.kind == bitnamiImage {
		words = append(words, "-files="+bitnamiFolder+":"+bitnamiDir)
	}
	switch {
	case runs == "":
		p.guess("", fmt.Sprintf("the image %s, whose tag names no release, has the run's own", img.ref))
		runs = "default"
	case runs != string(img.release):
		p.guess("", fmt.Sprintf("etcd %s behaves like %s", img.release, runs))
	}
	if img.ref != "" && !strings.HasPrefix(img.ref, "-") {
		p.command(append(words, img.ref, runs)...)
	}
}

func (d *deployment) renderAssertions(p *page) {
	var names, hosts []string
	for _, s := range d.Sets {
		names = append(names, s.Meta.Name)
	}
	for _, pod := range d.Pods {
		names = append(names, pod.Meta.Name)
	}
	for _, pod := range d.AllPods() {
		hosts = append(hosts, pod.Meta.Name)
	}
	p.command("eventually", "-within=5m", "kube", "ready", strings.Join(names, ","))
	if d.login {
		p.command("login", "root:"+omitted)
	}
	if len(hosts) == 0 {
		return
	}
	p.command("eventually", "-within=2m", "healthy", strings.Join(hosts, ","))
	switch {
	case len(names) > 1 && len(hosts) > len(names):
		p.guess("", "the sets may be separate clusters, so their number is not asserted")
	case len(hosts) > 1:
		p.command("clusters", "1")
	}
	if wait := d.livenessVerdict(); wait > 0 {
		p.comment("A liveness probe that cannot pass ends its container within this time.")
		p.command("always", fmt.Sprint("-for=", wait), "kube", "ready", strings.Join(names, ","))
	}
}

// livenessVerdict returns how long the slowest liveness probe takes to give up, but at most an hour.
func (d *deployment) livenessVerdict() (longest time.Duration) {
	d.eachContainer(func(w kube.Where, c *kube.Container) {
		if probe := c.Liveness; probe != nil && c == w.Member() {
			tries := time.Duration(min(probe.Threshold(false), 1000) + 1)
			longest = max(longest, kube.Seconds(probe.DelaySeconds)+tries*min(max(probe.Period(), probe.Timeout()), time.Hour))
		}
	})
	return min(longest, time.Hour)
}
