package supervise

import (
	"io/fs"
	"reflect"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/systemd"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// A unitFile is a unit as it was last read.
type unitFile struct {
	name   string
	text   string // of the unit and its drop-ins, without its environment files
	launch etcdconf.Launch
	*systemd.Service
}

func (s *Service) unitFile() unitFile {
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	return s.loaded
}

func (s *Service) hasUnitFile(name string) bool {
	for _, dir := range []string{"/etc/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system"} {
		if s.sv.Files.Has(s.Host.File(dir, name)) {
			return true
		}
	}
	return false
}

func (s *Service) readUnit(name string) (unitFile, error) {
	host := systemd.Host{FS: s.sv.Files.HostFS(s.Host.Name), Name: s.Host.Name}
	loaded, err := systemd.Load(host, name)
	if err != nil {
		return unitFile{}, outcome.Badf("on %s: %s", host.Name, err.Error())
	}
	u := unitFile{name: name, Service: loaded}
	flags, err := etcdconf.ParseCommandLine(loaded.Args)
	if err != nil {
		return u, outcome.Badf("the unit %s on %s: %s", name, host.Name, err.Error())
	}
	u.launch = etcdconf.Launch{Flags: etcdconf.Words{}.With(flags...), Env: loaded.Env, Dir: loaded.Dir}
	for _, file := range loaded.Files {
		if strings.Contains(file, ".service") {
			text, _ := fs.ReadFile(host.FS, strings.TrimPrefix(file, "/")) // Load has just read it
			u.text += string(text)
		}
	}
	return u, nil
}

// LoadUnit replaces all that was set for the service with a unit on its host. Like "systemctl daemon-reload", it forgets the
// starts that count against the limit. The warnings name the lines that systemd ignores, or that are ignored here.
func (s *Service) LoadUnit(name string) (warnings []string, err error) {
	u, err := s.readUnit(name)
	if err != nil {
		return nil, err
	}
	for _, warning := range u.Warnings {
		warnings = append(warnings, "on "+s.Host.Name+": "+warning.String())
		s.Journal(warning.String())
	}
	s.Define(u.launch, u.Service)
	s.sv.mu.Lock()
	defer s.sv.mu.Unlock()
	s.loaded = u
	return warnings, nil
}

// rereadEnvironment does what systemd does at each start. A unit that has changed waits for a reload.
func (s *Service) rereadEnvironment() error {
	old := s.unitFile()
	if old.name == "" {
		return nil
	}
	now, err := s.readUnit(old.name)
	switch {
	case err != nil:
	case now.text != old.text:
		s.Journal(old.name + " has changed on the disk, which takes effect only after \"systemctl daemon-reload\"")
	case !reflect.DeepEqual(now.launch, old.launch):
		_, err = s.LoadUnit(old.name)
	}
	return err
}
