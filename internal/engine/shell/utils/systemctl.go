package utils

import (
	"slices"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// onUnit calls act as the harness. A unit that the scenario lacks is refused, as a real host may well have it.
func onUnit(c *call, name string, act func(engine.Unit) error) {
	var missing, err error
	c.Process.WithInit(func(init engine.Init) {
		var unit engine.Unit
		if unit, missing = init.Unit(name); missing == nil {
			err = act(unit)
		}
	})
	if missing != nil {
		c.Refuse("%v", missing)
	}
	c.OK(err)
}

func systemctl(c *call) {
	o := c.Options("q|quiet now no-block no-pager l|full n|lines= s|signal= system f|force")
	verb, names := o.Need(1)[0], o.Args[1:]
	start := func(u engine.Unit) error {
		if err := u.Start(); err != nil || o.Has("no-block") {
			return err
		}
		return u.Await()
	}
	var act func(engine.Unit) error
	switch verb {
	case "daemon-reload", "daemon-reexec":
		var err error
		c.Process.WithInit(func(init engine.Init) { err = init.Reload() })
		c.OK(err)
		return
	case "is-active", "is-failed", "status":
		unitStates(c, verb, o.Need(2)[1:], o.Has("q"))
		return
	case "start":
		act = start
	case "stop":
		act = engine.Unit.Stop
	case "restart", "reload-or-restart":
		act = func(u engine.Unit) error {
			if err := u.Stop(); err != nil {
				return err
			}
			return start(u)
		}
	case "enable", "disable": // the scenario's "reboot" starts the member either way
		act = func(engine.Unit) error { return nil }
		if o.Has("now") {
			act = map[string]func(engine.Unit) error{"enable": start, "disable": engine.Unit.Stop}[verb]
		}
	case "reset-failed":
		act = func(u engine.Unit) error {
			u.ResetFailed()
			return nil
		}
		names = append(names, engine.Etcd)[:max(1, len(names))]
	case "kill":
		act = signaller(c, o.Get("s", "TERM"))
	default:
		c.Lacks("the command %q", verb)
	}
	if len(names) == 0 {
		c.Fail(1, "Too few arguments.")
	}
	for _, name := range names {
		onUnit(c, name, act)
	}
}

func signaller(c *call, name string) func(engine.Unit) error {
	sig, ok := map[syscall.Signal]engine.Signal{
		syscall.SIGTERM: engine.Terminate, syscall.SIGKILL: engine.Kill, syscall.SIGSTOP: engine.Stop, syscall.SIGCONT: engine.Continue,
	}[c.Signal(name)]
	if !ok {
		c.Lacks("the signal %s; it has TERM, KILL, STOP and CONT", name)
	}
	return func(u engine.Unit) error { return u.Signal(sig) }
}

func unitStates(c *call, verb string, names []string, quiet bool) {
	var states []engine.UnitState
	for _, name := range names {
		onUnit(c, name, func(u engine.Unit) error {
			states = append(states, u.State())
			return nil
		})
		if state := states[len(states)-1]; verb == "status" {
			c.Printf("* %s\n     Active: %s%s\n", name, state, map[engine.UnitState]string{engine.Active: " (running)"}[state])
		} else if !quiet {
			c.Println(string(state))
		}
	}
	switch {
	case verb == "is-failed" && !slices.Contains(states, engine.Failed):
		c.Status = 1
	case verb != "is-failed" && !slices.Contains(states, engine.Active):
		c.Status = 3
	}
}

func service(c *call) {
	args := c.Options("").Need(2)
	c.Become(c.Sub("systemctl", args[1], args[0]))
}

// journalctl has the lines of a unit's latest run, as with --output=cat.
func journalctl(c *call) {
	o := c.Options("u|unit= n|lines= o|output= no-pager e|pager-end x|catalog l|full q|quiet")
	if o.AtMost(0); !o.Has("u") || o.Get("o", "cat") != "cat" {
		c.Lacks("all but the plain lines of one unit, which -u names")
	}
	var lines []string
	onUnit(c, o.Get("u", ""), func(u engine.Unit) error {
		lines = u.Log()
		return nil
	})
	for _, line := range lines[max(0, len(lines)-o.Int("n", len(lines))):] {
		c.Println(line)
	}
}

// killByName is pkill and killall, for the processes of services.
func killByName(c *call) {
	signal := "TERM"
	if len(c.Args) > 1 && len(c.Args[0]) > 1 && c.Args[0][0] == '-' && c.Args[0][1] < 'a' && c.Args[0][1] != '-' {
		signal = takeArgs(c, 1)[0][1:]
	}
	o := c.Options("x|exact f|full q|quiet s|signal=")
	onUnit(c, o.Need(1)[0], signaller(c, o.Get("s", signal)))
}
