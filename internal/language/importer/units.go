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
	"testing/fstest"

	"github.com/etcdsim/etcdsim/internal/language/cmdline"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
)

const unitDir = "/etc/systemd/system/"

// A unit is the files of one service on one host.
type unit struct {
	host    string // tells the hosts apart
	name    string // empty for drop-ins that do not say whose they are
	first   *source
	files   map[string]*source // by their path on the host
	main    *source
	dropIns []*source
	lent    bool // other units use its main file
}

func (c *cluster) readUnits() error {
	units := groupUnits(c.ofKind(kindUnit))
	// One unit beside the drop-ins of several hosts is the unit of each.
	for _, u := range units {
		var lenders []*unit
		for _, other := range units {
			if u.main == nil && other.main != nil && len(other.dropIns) == 0 && (u.name == other.name || u.name == "" && strings.Contains(other.name, "etcd")) {
				lenders = append(lenders, other)
			}
		}
		if len(lenders) == 1 {
			u.name, lenders[0].lent = lenders[0].name, true
			u.files["/usr/lib/systemd/system/"+u.name] = lenders[0].main
		}
	}
	units = slices.DeleteFunc(units, func(u *unit) bool { return u.lent })
	for _, u := range units {
		u.name = cmp.Or(u.name, "etcd.service")
		for _, s := range u.dropIns {
			if !slices.Contains(slices.Collect(maps.Values(u.files)), s) {
				u.files[unitDir+u.name+".d/"+strings.TrimSuffix(path.Base(s.path), ".conf")+".conf"] = s
			}
		}
		if err := c.readUnit(u, u.files, len(units) == 1); err != nil {
			return err
		}
	}
	return nil
}

func groupUnits(sources []*source) []*unit {
	var units []*unit
	for _, s := range sources {
		base, dir := path.Base(s.path), path.Base(path.Dir(s.path))
		host, name, onHost := hostDir(s.path), "", ""
		switch {
		case strings.HasSuffix(dir, ".service.d"):
			if path.Ext(base) != ".conf" && !s.named {
				continue // systemd ignores it too
			}
			name = strings.TrimSuffix(dir, ".d")
		case path.Ext(base) == ".service" || path.Ext(base) == ".container":
			base = strings.TrimSuffix(base, path.Ext(base)) + ".service"
			name, onHost = base, unitDir+base
		case base != "override.conf" && (base[0] < '0' || base[0] > '9' || strings.Contains(base, "0.0")):
			host = s.path // named after its host, unlike 20-cluster.conf
		}
		if root, ok := treeRoot(s.path); ok && name != "" && strings.Contains(s.path[len(root):], "systemd/system/") {
			host, onHost = root, "/"+s.path[len(root):]
		}
		i := slices.IndexFunc(units, func(u *unit) bool { return u.host == host && u.name == name })
		if i < 0 {
			i, units = len(units), append(units, &unit{host: host, name: name, first: s, files: map[string]*source{}})
		}
		if onHost != "" {
			units[i].files[onHost] = s
		}
		if name == base {
			units[i].main = s
		} else {
			units[i].dropIns = append(units[i].dropIns, s)
		}
	}
	return units
}

// readUnit loads a unit again each time that it turns out to need another
// environment file. A nil source stands for one that was not given.
func (c *cluster) readUnit(u *unit, files map[string]*source, alone bool) error {
	if err := c.checkSize(); err != nil {
		return err
	}
	host := systemd.Host{Name: fmt.Sprint("n", len(c.members)+1)}
	if root, ok := treeRoot(u.first.path); ok && isHostName(path.Base(root)) {
		host.Name = path.Base(root)
	}
	tree := fstest.MapFS{}
	for name, s := range files {
		if tree[name[1:]] = new(fstest.MapFile); s != nil {
			tree[name[1:]].Data = []byte(s.text)
		}
	}
	host.FS = tree
	service, err := systemd.Load(host, u.name)
	var wanted string
	if missing := new(systemd.MissingFileError); errors.As(err, &missing) {
		wanted = missing.Path
	} else if err == nil && len(service.Absent) > 0 {
		wanted = service.Absent[0]
	}
	onHost := path.Clean(wanted)
	if _, tried := files[onHost]; wanted == "" || tried || len(files) > 100 {
		return c.addUnit(u, files, host.Name, service, err)
	}
	found := c.claim(kindEnv, u.first, wanted)
	if len(found) == 0 && alone {
		found = c.unclaimed(kindEnv)
	}
	if len(found) == 0 {
		found = []*source{nil}
	}
	for i, s := range found {
		more := maps.Clone(files)
		if more[onHost] = s; s != nil {
			s.used = true
		}
		// The files of a pattern add up. Other alternatives are one host each.
		if strings.Contains(wanted, "*") {
			for _, s := range found[i+1:] {
				more[strings.Replace(onHost, "*", "~"+path.Base(s.path), 1)] = s
			}
			return c.readUnit(u, more, alone)
		}
		if err := c.readUnit(u, more, alone); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) addUnit(u *unit, files map[string]*source, host string, service *systemd.Service, err error) error {
	relocate := func(e *systemd.Error) *systemd.Error {
		if s := files[e.File]; s != nil {
			e.File = s.path
		}
		return e
	}
	about := u.name
	for _, s := range append(u.dropIns, u.first) {
		about += s.text
	}
	var mistake *systemd.Error
	switch {
	case !u.first.named && (errors.Is(err, cmdline.ErrNotEtcd) || !strings.Contains(strings.ToLower(about), "etcd")):
		return c.reject(u.first, "")
	case errors.As(err, &mistake):
		return relocate(mistake)
	case err != nil:
		return err
	}
	m := c.newMember(u.first, "", cmdline.Etcd{Args: service.Args, Env: service.Env, Image: service.Image, Container: service.Container})
	if len(m.settings) == 0 && !strings.Contains(about, "ExecStart") {
		c.members = c.members[:len(c.members)-1]
		return c.reject(u.first, "it sets no flag and no ETCD_ variable")
	}
	m.keepUnit(service)
	var origins []string
	for _, name := range service.Files {
		if s := files[name]; s != nil {
			origins = append(origins, s.path)
			if m.host == "" && (strings.Contains(s.text, "%H") || strings.Contains(s.text, "%l") || strings.Contains(s.text, "%m")) {
				m.host = host
				m.notes.guess("the host is called %s, which decides %%H and %%m", host)
			}
		} else {
			m.notes.guess("%s, which was not given, is empty", name)
		}
	}
	m.origin = strings.Join(origins, ", ")
	m.noteUnset(service.Unset)
	for i, w := range service.Warnings {
		service.Warnings[i].Position = relocate(&systemd.Error{Position: w.Position}).Position
	}
	m.noteWarnings(service.Warnings)
	return nil
}

// keepUnit keeps what systemd does to the member, beyond its flags and variables.
func (m *member) keepUnit(service *systemd.Service) {
	if m.container == nil {
		m.dir = service.Dir
	}
	if service.IsPlain() {
		return
	}
	m.unit, m.restart = service, ""
	if service.Restart != "no" && !service.Rules.StartLimit.IsOn() {
		m.slowRestarts(&service.RestartSec)
	}
}

// noteWarnings quotes no line, because a line may be part of a secret.
func (m *member) noteWarnings(warnings []systemd.Warning) {
	isSetting := regexp.MustCompile(`^((Limit|Memory|CPU|IO|Exec|Watchdog|Kill|OOM|Protect|Private|Condition)[A-Za-z]{1,24}|User|Group|Nice)$`)
	var keys []string
	for _, w := range warnings {
		switch {
		case w.Kind == systemd.Doomed:
			m.notes.addf("Kept: %s.", w.Text)
		case isSetting.MatchString(w.Key):
			keys = append(keys, w.Key+"=")
		case len(m.notes) >= 10, m.container != nil && strings.HasPrefix(w.Text, systemd.IgnoredOptions):
		case w.Kind == systemd.Skipped:
			m.notes.leftOut("an assignment at %s:%d, which systemd ignores", w.File, w.Line)
		default:
			m.notes.leftOut("something at %s:%d, which is not simulated", w.File, w.Line)
		}
	}
	if len(keys) > 0 {
		m.notes.leftOut("what is not simulated: %s", strings.Join(slices.Compact(slices.Sorted(slices.Values(keys))), ", "))
	}
}

// unitText returns the unit that the scenario needs for the member, or "".
func (m *member) unitText() string {
	switch {
	case m.unit != nil:
		return m.unit.Skeleton(m.refused)
	case m.refused != "": // the command flags would join the switch and its word
		return "[Service]\nExecStart=/usr/bin/etcd " + m.refused + "\n"
	}
	return ""
}

func (m *member) noteUnset(names []string) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	names = slices.DeleteFunc(names[:min(len(names), 20)], func(name string) bool {
		// A dollar inside a password makes a variable of the rest.
		for line := range strings.Lines(m.from.text) {
			if before, _, ok := strings.Cut(line, "$"+name); ok && isSecret(strings.ToLower(before)) {
				return true
			}
		}
		// These are hooks for more flags, and usually empty.
		return strings.HasSuffix(name, "OPTS") || strings.HasSuffix(name, "ARGS") || strings.ToUpper(name) != name || !cmdline.IsName(name)
	})
	if len(names) > 0 {
		m.notes.guess("nothing sets $%s, so it is empty; if not, import the file that does", strings.Join(names, " or $"))
	}
}

// convertQuadlets puts the service that podman generates in place of each .container file and its drop-ins.
func (c *cluster) convertQuadlets() error {
	isDropIn := func(s *source) bool { return strings.HasSuffix(path.Dir(s.path), ".container.d") }
	for _, s := range c.ofKind(kindUnit) {
		if isDropIn(s) || !regexp.MustCompile(`(?m)^\s*\[Container\]`).MatchString(s.text) {
			continue
		}
		for _, dropIn := range c.ofKind(kindUnit) {
			if path.Dir(dropIn.path) == s.path+".d" {
				s.text += "\n" + dropIn.text
			}
		}
		text, err := systemd.FromQuadlet(s.path, s.text)
		if err != nil && (s.named || strings.Contains(s.text, "etcd")) {
			return err
		}
		s.text = text
	}
	c.sources = slices.DeleteFunc(c.sources, func(s *source) bool { return s.kind == kindUnit && (isDropIn(s) || s.text == "") })
	return nil
}
