package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/cmdline"
	"github.com/etcdsim/etcdsim/internal/language/compose"
)

// A project is a Compose project that is being turned into members.
type project struct {
	*compose.Project
	c       *cluster
	source  *source // its text is that of all the project's files
	origin  string
	members map[string][]*member // by service
}

// overrides reports whether Compose merges s into main, as it does compose.override.yml into compose.yml.
func overrides(s, main *source) bool {
	stem := func(s *source) string { return strings.TrimSuffix(s.path, path.Ext(s.path)) }
	return stem(s) == stem(main)+".override"
}

// readComposeFiles loads all projects before it reads one, as a file may only be a part of another's.
func (c *cluster) readComposeFiles() error {
	all := c.ofKind(kindCompose)
	var projects []*project
	var failures []error
	for _, s := range all {
		if slices.ContainsFunc(all, func(main *source) bool { return overrides(s, main) }) {
			continue
		}
		p, err := c.loadProject(s, all)
		projects, failures = append(projects, p), append(failures, err)
	}
	for i, p := range projects {
		s, before := c.source(p.source.path), len(c.members)
		switch err := failures[i]; {
		case s.used && (err == nil || slices.ContainsFunc(all, func(o *source) bool { return !o.used })):
			continue
		case err != nil && (s.named || strings.Contains(s.text, "etcd")):
			return err
		case err == nil:
			if err := p.read(); err != nil {
				return err
			}
		}
		if len(c.members) == before {
			if err := c.reject(s, "no Compose service in it runs etcd"); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *cluster) source(name string) *source {
	if i := slices.IndexFunc(c.sources, func(s *source) bool { return path.Clean(s.path) == path.Clean(name) }); i >= 0 {
		return c.sources[i]
	}
	return nil
}

func (c *cluster) loadProject(main *source, all []*source) (*project, error) {
	p := &project{c: c, source: &source{path: main.path, text: main.text}, origin: main.path, members: map[string][]*member{}}
	files := []compose.File{{Path: main.path, Text: yamlText(main)}}
	for _, s := range all {
		// A file without images, named after another, is a further -f.
		isLayer := s.named && main.named && !strings.Contains(s.text, "image:") && !strings.Contains(s.text, "build:") &&
			!strings.Contains(s.text, "extends:") && !strings.Contains(main.text, path.Base(s.path)) && s != main && main == all[0]
		if overrides(s, main) || isLayer {
			files = append(files, compose.File{Path: s.path, Text: yamlText(s)})
			p.origin, p.source.text, s.used = p.origin+", "+s.path, p.source.text+"\n"+s.text, true
		}
	}
	var err error
	p.Project, err = compose.Load(files, func(name string) (compose.File, bool) {
		s := c.source(name)
		if s == nil {
			return compose.File{}, false
		}
		s.used = s.used || s != main
		return compose.File{Path: s.path, Text: s.text}, true
	})
	if syntax := new(compose.YAMLError); errors.As(err, &syntax) {
		err = yamlError(&source{path: syntax.Path}, syntax.Err)
	}
	return p, err
}

func (p *project) read() error {
	for _, name := range p.Absent {
		p.c.notes.guess("%s, which %s includes and which was not given, has nothing that etcd needs", name, p.source.path)
	}
	if p.Legacy {
		p.c.notes.guess("%s is run by a Compose of before 2023, which still read files without \"services\"", p.source.path)
	}
	p.applyProfiles()
	var others []string
	for _, name := range slices.Sorted(maps.Keys(p.Services)) {
		service := p.Services[name]
		for replica := 1; replica <= service.GetScale(); replica++ {
			m, err := p.readService(service, replica)
			if err != nil {
				return fmt.Errorf("%s, service %s: %w", p.origin, name, err)
			} else if m == nil {
				others = append(others, name)
				break
			}
			p.members[name] = append(p.members[name], m)
		}
		if service.GetScale() == 0 {
			p.c.stopped = append(p.c.stopped, name)
		}
	}
	if len(p.members) > 0 {
		p.readOthers(others)
		p.readDependencies()
		p.findRefusals()
	}
	return nil
}

// applyProfiles drops the services that "docker compose up" does not start.
func (p *project) applyProfiles() {
	starts := func(s types.ServiceConfig) bool { return s.HasProfile(p.Profiles) }
	votes, some := map[string]int{}, false
	for _, s := range p.Services {
		if _, _, err := p.etcdOf(s, nil); err == nil {
			some = some || starts(s)
			for _, profile := range s.Profiles {
				votes[profile]++
			}
		}
	}
	if !some && len(votes) > 0 {
		best := slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(a, b string) int { return votes[a] - votes[b] })
		p.Profiles = append(p.Profiles, best)
		p.c.notes.guess("Compose is run with --profile %s, as no etcd starts without one; COMPOSE_PROFILES in .env chooses others", best)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Services)) {
		if s := p.Services[name]; !starts(s) {
			if _, _, err := p.etcdOf(s, nil); err == nil {
				p.c.notes.leftOut("the service %s, which starts only in the profile %s; COMPOSE_PROFILES in .env turns it on", name, strings.Join(s.Profiles, " or "))
			}
			p.c.stopped = append(p.c.stopped, name, s.ContainerName, s.Hostname)
			delete(p.Services, name)
		}
	}
}

// etcdOf finds the member that a service runs. It is guessed if only the service's name says so.
func (p *project) etcdOf(s types.ServiceConfig, env cmdline.Env) (etcd cmdline.Etcd, guessed bool, err error) {
	command := slices.Concat(s.Entrypoint, s.Command)
	if len(command) > 0 && strings.ContainsAny(command[0], " \n") { // a mistake, which checkProgram keeps
		command = slices.Concat(strings.Fields(command[0]), command[1:])
	}
	etcd, err = memberIn(s.Image, command, env)
	if !errors.Is(err, cmdline.ErrNotEtcd) {
		return etcd, false, err
	}
	configured := slices.ContainsFunc(slices.Collect(maps.Keys(s.Environment)), isMemberSetting) ||
		slices.ContainsFunc(command, func(word string) bool {
			return isMemberSetting(etcdconf.EnvName(strings.TrimLeft(etcdconf.KeyOf(word), "-")))
		})
	calledEtcd := regexp.MustCompile(`^etcd[-_]?\d*$`).MatchString(s.Name)
	switch kind := parseImage(s.Image).kind; {
	case kind == otherImage && (calledEtcd && (s.Image == "" || strings.Contains(s.Image, "etcd")) || configured && strings.Contains(s.Name+s.Image, "etcd")):
		etcd, err = memberIn("etcd", command, env)
		return etcd, true, err
	case kind != otherImage && len(command) > 0 && (configured || calledEtcd) && strings.HasSuffix(command[len(command)-1], ".sh"):
		return cmdline.Etcd{Env: env}, true, nil
	}
	return etcd, false, err
}

// isMemberSetting reports whether a variable is one that only a member would be given.
func isMemberSetting(key string) bool {
	return etcdconf.IsEnvName(key) && slices.Contains(append(ownURLSettings(), "name", "initial-cluster", "data-dir"), etcdconf.FlagName(key))
}

// readService returns nil for a service that is no member.
func (p *project) readService(s types.ServiceConfig, replica int) (*member, error) {
	if _, _, err := p.etcdOf(s, nil); errors.Is(err, cmdline.ErrNotEtcd) && p.entrypointOf(s, nil) == nil {
		return nil, nil
	}
	var n notes
	env, unset, err := p.environment(s, &n)
	if err != nil {
		return nil, err
	}
	// Swarm fills in these templates.
	slots := strings.NewReplacer("{{.Task.Slot}}", fmt.Sprint(replica), "{{.Service.Name}}", s.Name)
	for i := range env {
		env[i] = slots.Replace(env[i])
	}
	s.Hostname = slots.Replace(s.Hostname)
	shellEnv := slices.Clone(env)
	if _, set := env.Lookup("HOSTNAME"); !set && s.Hostname != "" {
		shellEnv.Set("HOSTNAME=" + s.Hostname)
	}
	etcd, guessed, err := p.etcdOf(s, shellEnv)
	entry := p.entrypointOf(s, env)
	if entry != nil {
		etcd, guessed, err = entry.foresee(shellEnv), false, nil
	}
	if errors.Is(err, cmdline.ErrNotEtcd) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	m := p.c.newMember(p.source, p.origin+", service "+s.Name, etcd)
	if m.entry = entry; entry != nil {
		m.refused, m.notes = "", nil // they come of words that only the run can expand
	}
	m.notes, m.group = append(m.notes, n...), p.source.path
	if host := s.Name + map[bool]string{true: fmt.Sprint("-", replica)}[s.GetScale() > 1]; isHostName(host) {
		m.host = host
	}
	if guessed && s.Image == "" {
		m.notes.guess("this service, which has no image, runs etcd")
	} else if guessed {
		m.notes.guess("this service only starts etcd; its image or script may add flags or variables, so add those here")
	}
	if s.WorkingDir != "" {
		m.dir = path.Join("/", s.WorkingDir)
	}
	m.contain(p.container(s, m, replica), s.Entrypoint, s.Command)
	for _, gap := range p.Gaps(s.Name) {
		switch {
		case !gap.Required:
			unset = append(unset, gap.Name)
		case !isSecret(strings.ToLower(gap.Name)):
			return nil, fmt.Errorf("it requires $%s, which nothing sets; import the .env that does", gap.Name)
		}
	}
	m.noteUnset(unset)
	return m, p.c.checkSize()
}

// environment returns a service's variables, and those of etcd that it passes on in vain.
func (p *project) environment(s types.ServiceConfig, n *notes) (env cmdline.Env, unset []string, err error) {
	for _, file := range s.EnvFiles {
		found := p.c.claim(kindEnv, p.source, file.Path)
		if len(found) == 0 {
			n.guess("%s, which was not given, is empty", file.Path)
			continue
		}
		more, err := p.ReadEnv(compose.File{Path: found[0].path, Text: found[0].text}, file.Format)
		if err != nil {
			return nil, nil, err
		}
		env.Set(more.Values()...)
	}
	for _, key := range slices.Sorted(maps.Keys(s.Environment)) {
		if value := s.Environment[key]; value != nil {
			env.Set(key + "=" + *value)
		} else if etcdconf.IsEnvName(key) {
			unset = append(unset, key)
		}
	}
	return env, unset, nil
}

// readOthers notes the services that are no members, and the ports that they take.
func (p *project) readOthers(names []string) {
	var bystanders []string
	for _, name := range names {
		s := p.Services[name]
		p.c.neighbours = append(p.c.neighbours, neighbour{name, p.group(s), publishedPorts(s.Ports), p.names(s, 1)})
		if text := strings.Join(slices.Concat(s.Entrypoint, s.Command), " "); strings.Contains(text, "etcdctl") || strings.Contains(text, "etcdutl") {
			p.c.notes.leftOut("the service %s, which runs etcdctl or etcdutl, and may change the cluster or its data", name)
		} else {
			bystanders = append(bystanders, name)
		}
	}
	if len(bystanders) > 0 {
		p.c.notes.leftOut("the services that are no members: %s", strings.Join(bystanders, ", "))
	}
}

// group tells the machines of a project apart. Only Swarm's constraints part them.
func (p *project) group(s types.ServiceConfig) string {
	if s.Deploy == nil {
		return p.source.path
	}
	return p.source.path + strings.Join(s.Deploy.Placement.Constraints, "")
}

// readDependencies makes members wait for the health of others, also by way of other services.
func (p *project) readDependencies() {
	for _, name := range slices.Sorted(maps.Keys(p.Services)) {
		for _, other := range p.healthNeededBy(name, map[string]bool{}) {
			other.awaited = true
			for _, m := range p.members[name] {
				m.waitsFor = append(m.waitsFor, other)
			}
		}
		for _, m := range p.members[name] {
			for _, other := range slices.Sorted(maps.Keys(p.Services[name].DependsOn)) {
				switch condition := p.Services[name].DependsOn[other].Condition; {
				case slices.Contains(p.c.stopped, other) && p.Services[name].DependsOn[other].Required:
					m.stop("it depends on %s, which Compose does not start", other)
				case len(p.members[other]) == 0:
					m.notes.guess("the service %s, which it waits for, does not hold it up or change its files", other)
				case condition == types.ServiceConditionCompletedSuccessfully:
					m.stop("it waits for %s to complete, and etcd does not exit; depend on service_started", other)
				}
			}
		}
	}
}

func (p *project) healthNeededBy(name string, seen map[string]bool) (needed []*member) {
	dependencies := p.Services[name].DependsOn
	for _, other := range slices.Sorted(maps.Keys(dependencies)) {
		if d := dependencies[other]; d.Condition == types.ServiceConditionHealthy && d.Required {
			needed = append(needed, p.members[other]...)
		}
		if !seen[other] {
			seen[other] = true
			needed = append(needed, p.healthNeededBy(other, seen)...)
		}
	}
	return needed
}

// names returns what Docker's DNS resolves to a service on each of its networks.
func (p *project) names(s types.ServiceConfig, replica int) []string {
	names := []string{s.Name, s.ContainerName, s.Hostname, "tasks." + s.Name, cmp.Or(s.ContainerName, fmt.Sprintf("*[-_]%s[-_]%d", s.Name, replica))}
	if s.DomainName != "" {
		names = append(names, s.Hostname+"."+s.DomainName)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
