package step

import (
	"net/netip"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A Verb is a command that takes only hosts.
type Verb string

// The verbs.
const (
	Start    Verb = "start"
	Shutdown Verb = "shutdown"
	Crash    Verb = "crash"
	Pause    Verb = "pause"
	Resume   Verb = "resume"
	PowerOn  Verb = "poweron"
	PowerOff Verb = "poweroff"
	Wipe     Verb = "wipe"
	Join     Verb = "join"
	Healthy  Verb = "healthy"
)

// On returns the step that applies the verb to hosts.
func (v Verb) On(hosts ...string) OnHosts { return OnHosts{v, hosts} }

// OnHosts is a verb with its hosts.
type OnHosts struct {
	Verb  Verb
	Hosts []string
}

func (s OnHosts) String() string { return string(s.Verb) + " " + strings.Join(s.Hosts, " ") }

// Apply calls the method that the verb names.
func (s OnHosts) Apply(t Target) error {
	switch s.Verb {
	case Start:
		return t.Start(s.Hosts...)
	case Shutdown:
		return t.Shutdown(s.Hosts...)
	case Crash:
		return t.Crash(s.Hosts...)
	case Pause:
		return t.Pause(s.Hosts...)
	case Resume:
		return t.Resume(s.Hosts...)
	case PowerOn:
		return t.PowerOn(s.Hosts...)
	case PowerOff:
		return t.PowerOff(s.Hosts...)
	case Wipe:
		return t.Wipe(s.Hosts...)
	case Join:
		return t.Join(s.Hosts...)
	case Healthy:
		return t.Healthy(s.Hosts...)
	}
	return outcome.Harnessf("there is no step %q", s.Verb)
}

// OnProgram is a verb with -program.
type OnProgram struct {
	Verb          Verb
	Program, Host string
}

func (s OnProgram) String() string { return line(string(s.Verb), "-program="+s.Program, s.Host) }

// Apply calls the method that the verb names.
func (s OnProgram) Apply(t Target) error { return s.Verb.On(s.Host + "/" + s.Program).Apply(t) }

// PowerLoss is "poweroff" with a choice of what the disks lose.
type PowerLoss struct {
	Loss  engine.Loss
	Hosts []string
}

func (s PowerLoss) String() string {
	return line("poweroff", lossOption(s.Loss), strings.Join(s.Hosts, " "))
}

// Apply cuts the power.
func (s PowerLoss) Apply(t Target) error { return t.PowerOffLosing(s.Loss, s.Hosts...) }

func lossOption(loss engine.Loss) string {
	return option("-loss="+string(loss), loss != engine.LoseWrites)
}

// Reboot is "reboot".
type Reboot struct {
	supervise.RebootOptions
	Hosts []string
}

func (s Reboot) String() string {
	return line("reboot", option("-hard", s.Hard), lossOption(s.Loss), "-down="+duration(s.Down), strings.Join(s.Hosts, " "))
}

// Apply returns when the hosts are up again.
func (s Reboot) Apply(t Target) error { return t.Reboot(s.RebootOptions, s.Hosts...) }

// Host is "host".
type Host struct {
	Name string
	Addr netip.Addr
}

func (s Host) String() string { return line("host", s.Name, s.Addr.String()) }

// Apply makes the host.
func (s Host) Apply(t Target) error { return t.AddHost(s.Name, s.Addr) }

// Flags is "flags". Each flag is one word that needs no quotes.
type Flags struct {
	Hosts []string
	Flags []string
	Unset bool
}

func (s Flags) String() string {
	return line("flags", option("-unset", s.Unset), strings.Join(s.Hosts, ","), strings.Join(s.Flags, " "))
}

// Apply changes the flags of one host after the other.
func (s Flags) Apply(t Target) error {
	change := t.SetFlags
	if s.Unset {
		change = t.UnsetFlags
	}
	for _, host := range s.Hosts {
		if err := change(host, s.Flags...); err != nil {
			return err
		}
	}
	return nil
}

// Setenv is "setenv". Each variable is one word that needs no quotes.
type Setenv struct{ Hosts, Vars []string }

func (s Setenv) String() string {
	return line("setenv", strings.Join(s.Hosts, ","), strings.Join(s.Vars, " "))
}

// Apply sets the variables of one host after the other.
func (s Setenv) Apply(t Target) error {
	for _, host := range s.Hosts {
		if err := t.Setenv(host, s.Vars...); err != nil {
			return err
		}
	}
	return nil
}

// Service is "service" with a restart policy.
type Service struct {
	Host    string
	Restart supervise.Restart
	Delay   time.Duration
}

func (s Service) String() string {
	return line("service", "-restart="+string(s.Restart), "-restart-sec="+duration(s.Delay), s.Host)
}

// Apply sets the policy.
func (s Service) Apply(t Target) error {
	return t.SetPolicy(supervise.Policy{Restart: s.Restart, RestartDelay: s.Delay}, s.Host)
}
