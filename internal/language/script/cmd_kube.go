package script

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/language/kube"
)

func kubeCommands() []command {
	return []command{{
		name: "kube apply", args: "FILE", place: mainLine,
		options: []option{{name: "domain", value: "DOMAIN", help: "The domain of the cluster's DNS, in place of `cluster.local`."}},
		summary: "Makes or updates the Kubernetes objects of a file, and returns at once.",
		detail: "Each pod that runs etcd is a host of its name. The first pods start a second later, and a changed template rolls its set. " +
			"What is [not modelled](kubernetes.md) goes to `stderr`.",
		parse: parseApply,
	}, {
		name: "kube image", args: "IMAGE [VERSION]",
		options: []option{
			{name: "bare", help: "It has no shell and no program but etcd's, like etcd's own image since 3.5.7."},
			{name: "files", value: "DIR:PATH", help: "It has the files of the scenario's directory DIR at PATH, and they may be run."},
		},
		summary: "Says what an image holds, for the pods that are made from now on.",
		detail:  "VERSION is as for `version`. Without it, the release is the one that the tag names exactly, or else the run's own.",
		parse: func(p *parser) action {
			name := p.next("IMAGE").string()
			image := world.Image{Bare: p.has("bare")}
			if p.more() {
				image.Version = p.next("VERSION").version()
				p.kube.pinned = append(p.kube.pinned, name)
			}
			if files := p.option("files"); files.present {
				from, to := files.pair(":", "a directory, a colon and a path, such as scripts:/opt/scripts")
				image.From, image.To = files.part("DIR", from).file(), files.part("PATH", to).hostPath()
			}
			return func(s *step) error { return s.world.DefineImage(name, image) }
		},
	}, {
		name: "kube ready", args: "NAMES", asserts: true, negatable: true,
		summary: "Asserts that pods are ready, or that a set has just the pods that it wants, all ready and up to date.",
		parse: func(p *parser) action {
			v := p.next("NAMES")
			names := v.list()
			for _, name := range names {
				if !p.isHost(name) {
					v.part("NAMES", name).set()
				}
			}
			return p.forEach(names, func(s *step, name string) error { return s.world.Ready(name) })
		},
	}, {
		name: "kube delete", args: "HOSTS",
		options: []option{
			{name: "force", help: "Kill the container at once, without its preStop hook."},
			{name: "volumes", help: "Also empty the volumes that would outlive the pod."},
		},
		summary: "Deletes pods, and waits until they are gone.",
		detail:  "Each is then made again as its set decides, with a new address.",
		parse: func(p *parser) action {
			opts := world.DeleteOptions{Force: p.has("force"), Volumes: p.has("volumes")}
			return onHosts(p.lastHosts(), func(w *world.World, hosts ...string) error { return w.DeletePods(opts, hosts...) })
		},
	}, {
		name: "kube roll", args: "SET",
		summary: "Has a set replace its pods one at a time, from the last, and returns at once.",
		detail:  "It is `kubectl rollout restart`. `eventually kube ready SET` waits for the end.",
		parse: func(p *parser) action {
			v := p.next("SET")
			v.set()
			return func(s *step) error { return s.world.Roll(v.text) }
		},
	}, {
		name: "kube scale", args: "SET N",
		summary: "Sets how many pods a set wants, and returns at once.",
		detail:  "It changes no member table; that is left to the pods' own scripts, or to the scenario.",
		parse: func(p *parser) action {
			v := p.next("SET")
			set, n := v.set(), p.next("N").number(0, kube.MaxPods)
			if set != nil {
				v.declareKube(set.Hosts(n))
			}
			return func(s *step) error { return s.world.Scale(v.text, n) }
		},
	}, {
		name: "kube cert", args: "SECRET [CERT KEY]",
		options: []option{
			{name: "san", value: "A,B", help: "Its names and addresses, in place of those of every Service and their pods."},
			{name: "cn", value: "NAME", help: "Its common name, in place of the Secret's name."},
			{name: "valid", value: "D", help: "How long from now it is valid, in place of ten years. If negative, it has expired."},
			{name: "usage", value: "server|client", help: "Limit it to one usage."},
			{name: "ca", value: "NAME", fallback: "ca", help: "The authority that signs it, which is made on first use."},
		},
		summary: "Puts a new certificate and its key into a Secret, as tls.crt and tls.key or as CERT and KEY.",
		detail:  "The Secret must have been applied, and may be empty. The volumes that hold it change at once.",
		parse: func(p *parser) action {
			opts := world.SecretCertOptions{CertOptions: p.certOptions(), CommonName: p.option("cn").string()}
			secret := p.next("SECRET").string()
			if p.more() {
				opts.Cert, opts.Key = p.next("CERT").string(), p.next("KEY").string()
			}
			return func(s *step) error { return s.world.SecretCert(opts, secret) }
		},
	}, {
		name: "kube trust", args: "SECRET KEY [CA...]",
		summary: "Puts the authorities' certificates under a key of a Secret or ConfigMap, such as ca.crt.",
		detail:  "The default authority is `ca`.",
		parse: func(p *parser) action {
			secret, key := p.next("SECRET").string(), p.next("KEY").string()
			var authorities []string
			for p.more() {
				authorities = append(authorities, p.next("CA").list()...)
			}
			return func(s *step) error { return s.world.SecretTrust(secret, key, authorities...) }
		},
	}}
}

func parseApply(p *parser) action {
	opts, v := world.ApplyOptions{Domain: p.option("domain").string()}, p.next("FILE")
	if opts.Domain != "" && !kube.IsDomain(opts.Domain) {
		p.option("domain").wrong("a domain in lower case, such as " + kube.DefaultDomain)
	}
	name := v.file()
	if f, ok := p.archived(name); ok {
		m, err := kube.Parse(name, []byte(f.Text))
		if bad, ok := errors.AsType[*kube.Error](err); ok {
			p.problemIn(f, bad.Line, bad.Reason)
		} else {
			v.declareObjects(m)
		}
	}
	return func(s *step) error {
		warnings, err := s.world.Apply(opts, name)
		s.print("", strings.Join(append(warnings, ""), "\n"))
		return err
	}
}

// kubeScope is what the lines so far have applied.
type kubeScope struct {
	sets   map[string]*kube.Set
	hosts  map[string]bool
	stores []*kube.Store
	pinned []string // the images whose release a line has named
}

// declareObjects lets later lines name the sets and hosts of a manifest.
func (v value) declareObjects(m *kube.Manifest) {
	known := &v.p.kube
	if known.sets == nil {
		known.sets, known.hosts = map[string]*kube.Set{}, map[string]bool{}
	}
	for _, s := range m.Stores {
		kube.Put(&known.stores, s)
	}
	m.Stores = known.stores
	m.KeepEtcd()
	for _, s := range m.Sets {
		known.sets[s.Meta.Name] = s
	}
	for _, pod := range m.AllPods() {
		if c := m.Where(pod).Member(); c != nil && kube.ReleaseOf(c.Image) != "" && !slices.Contains(known.pinned, c.Image) {
			v.part("the tag of an image", kube.ReleaseOf(c.Image)).version()
		}
	}
	v.declareKube(m.Hosts())
}

func (v value) declareKube(hosts []string) {
	for _, name := range hosts {
		if !v.p.kube.hosts[name] {
			v.p.kube.hosts[name] = true
			v.part("the name of a pod", name).newHost()
		}
	}
}

// set returns a StatefulSet or Deployment that was applied, or nil.
func (v value) set() *kube.Set {
	sets := v.p.kube.sets
	if sets[v.text] == nil && v.present && !v.p.hopeless() {
		v.p.problemf("unknown set or pod %s; %s", show(v.text),
			suggest(v.text, slices.Sorted(maps.Keys(sets)), `make one that runs etcd on an earlier line, with "kube apply"`))
	}
	return sets[v.text]
}
