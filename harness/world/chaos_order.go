package world

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/reports"
)

// An order is a line of a script, with the calls that the line makes.
type order struct {
	text string
	run  func() error
}

func spell(d time.Duration) string { return strings.Replace(d.String(), "µ", "u", 1) }

func onHosts(command string, method func(hosts ...string) error, hosts ...string) order {
	return order{command + " " + strings.Join(hosts, " "), func() error { return method(hosts...) }}
}

func tolerated(next order) order {
	return order{"try " + next.text, func() error {
		if err := next.run(); fatal(err) {
			return err
		}
		return nil
	}}
}

func (o *operator) inject(fault faults.Fault) order {
	return order{fault.String(), func() error { return o.world.Inject(fault) }}
}

func (o *operator) setFlags(hosts []string, flags ...string) order {
	return order{"flags " + strings.Join(hosts, ",") + " " + strings.Join(flags, " "), func() error {
		return o.world.eachHost(hosts, func(h *host) error { return o.world.SetFlags(h.name, flags...) })
	}}
}

func (o *operator) reboot(opts RebootOptions, hosts ...string) order {
	command := "reboot"
	if opts.Hard {
		command += " -hard"
	}
	return onHosts(command+" -down="+spell(opts.Down), func(hosts ...string) error { return o.world.Reboot(opts, hosts...) }, hosts...)
}

func (o *operator) eventually(next order) order {
	return order{"eventually " + next.text, func() error { return o.world.Eventually(time.Minute, next.run) }}
}

func (o *operator) announce(text string) {
	o.world.emit(reports.Event{Kind: reports.KindStep, Line: o.plan.Line, Text: text})
}

// concurrent returns the label and the function of a concurrent step.
func (o *operator) concurrent(next order) (string, func() error) {
	return "`" + next.text + "`", func() error {
		o.announce(next.text)
		return next.run()
	}
}

func (o *operator) after(d time.Duration, next order) order {
	return order{"after " + spell(d) + " " + next.text, func() error {
		label, f := o.concurrent(next)
		return o.world.After(d, label, f)
	}}
}

func (o *operator) when(host, cue string, next order) order {
	var pattern *regexp.Regexp
	text := fmt.Sprintf("when -sync -within=%s %s ", spell(schedule.CuePatience), host)
	if cue != schedule.CueSync {
		pattern = regexp.MustCompile(cue)
		text = fmt.Sprintf("when -within=%s %s '%s' ", spell(schedule.CuePatience), host, cue)
	}
	return order{text + next.text, func() error {
		label, f := o.concurrent(next)
		return o.world.WhenWithin(schedule.CuePatience, host, pattern, label, f)
	}}
}

// perform records a failure that it may accept as a line with "try".
func (o *operator) perform(next order, mayFail bool) bool {
	if o.err != nil {
		return false
	}
	if o.offset > 0 {
		next = o.after(o.offset, next)
	}
	o.announce(next.text)
	err := next.run()
	if err != nil && mayFail && !fatal(err) {
		next = tolerated(next)
	} else if err != nil {
		o.err = fmt.Errorf("%w\nchaos was at `%s`", err, next.text)
	}
	o.record.Did(next.text)
	return err == nil
}

// do performs an order whose failure fails the scenario.
func (o *operator) do(next order) bool { return o.perform(next, false) }

// try performs an order that etcd is free to refuse.
func (o *operator) try(next order) bool { return o.perform(next, true) }

func (o *operator) doFor(command string, method func(hosts ...string) error, hosts []string) {
	if len(hosts) > 0 {
		o.do(onHosts(command, method, hosts...))
	}
}

func (o *operator) sleep(d time.Duration) {
	if o.background {
		o.offset += d
	} else if d > 0 {
		o.do(order{"sleep " + spell(d), func() error { return o.world.Sleep(d) }})
	}
}

func (o *operator) later(d time.Duration, next order) {
	o.expect(d)
	// One "after" reads better than two.
	offset := o.offset
	o.offset = 0
	o.do(o.after(offset+d, next))
	o.offset = offset
}

// expect notes that a concurrent order may begin as late as d from now.
func (o *operator) expect(d time.Duration) {
	if at := time.Now().Add(d); at.After(o.horizon) {
		o.horizon = at
	}
}
