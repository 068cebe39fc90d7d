package world

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/fakedns"
	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
)

// A blow is a fault as orders: those that strike, and those that undo it later.
type blow struct {
	strike, undo []order
	mayFail      bool          // it needs a state that an earlier fault may have ended
	takes        time.Duration // how long the strike keeps its caller, if that is known
}

// strike performs a step that is a fault, if the cluster and the engine allow it.
func (o *operator) strike(step schedule.Step) {
	// A member that is yet to start can be lain in wait for.
	victim := choose(step.Who, o.members(func(st *seat) bool { return !st.held || step.Cue != "" }))
	if leader := o.members(func(st *seat) bool { return st.name == o.world.judge.lastLeader() }); step.Leader && len(leader) > 0 {
		victim = leader[0]
	}
	if victim == nil || step.Cue == schedule.CueSync && o.world.engine.Kind() != engine.Sim {
		return
	}
	b := o.blowOf(step, victim)
	if len(b.strike) == 0 {
		return
	}
	first := b.strike[0].run
	b.strike[0].run = func() error {
		err := first()
		if err == nil {
			o.record.Fired(step.Act)
		}
		return err
	}
	if step.Cue == "" && !step.Overlaps && !o.background {
		o.strikeNow(b)
		if len(b.undo) > 0 {
			o.sleep(step.Lasts)
		}
		for _, undo := range b.undo {
			o.try(undo)
		}
		return
	}
	o.strikeConcurrently(step, victim.name, b)
}

func (o *operator) strikeNow(b blow) {
	for _, strike := range b.strike {
		o.perform(strike, b.mayFail)
	}
}

func (o *operator) strikeConcurrently(step schedule.Step, victim string, b blow) {
	at := func(d time.Duration, next order) {
		if b.mayFail && !strings.HasPrefix(next.text, "start ") {
			next = tolerated(next)
		}
		if step.Cue == "" {
			o.later(d, next)
			return
		}
		if o.expect(schedule.CuePatience + d); d > 0 {
			next = o.after(d, next)
		}
		o.do(o.when(victim, step.Cue, next))
	}
	if step.Cue == "" && b.takes == 0 && !o.background {
		o.strikeNow(b)
	} else {
		for _, strike := range b.strike {
			at(step.Delay, strike)
		}
		if step.Cue != "" {
			b.takes += schedule.CuePatience
		}
		o.expect(step.Delay + b.takes)
	}
	// Concurrent steps that are due at one instant have no order.
	for i, undo := range b.undo {
		at(step.Delay+max(step.Lasts, time.Millisecond)+time.Duration(i)*time.Millisecond, undo)
	}
}

func (o *operator) blowOf(step schedule.Step, victim *seat) blow {
	w, name := o.world, victim.name
	start := onHosts("start", w.Start, name)
	reboot := func(hard bool, hosts ...string) blow {
		return blow{strike: []order{o.reboot(RebootOptions{Hard: hard, Down: step.Lasts}, hosts...)}, takes: step.Lasts + time.Second}
	}
	switch step.Act {
	case schedule.Crash:
		return blow{strike: []order{onHosts("crash", w.Crash, name)}, undo: []order{start}, mayFail: true}
	case schedule.Restart:
		return blow{strike: []order{onHosts("shutdown", w.Shutdown, name)}, undo: []order{start}, takes: time.Second}
	case schedule.Pause:
		return blow{strike: []order{onHosts("pause", w.Pause, name)}, undo: []order{onHosts("resume", w.Resume, name)}, mayFail: true}
	case schedule.Reboot, schedule.PowerLoss:
		return reboot(step.Act == schedule.PowerLoss, name)
	case schedule.Blackout:
		return reboot(true, namesOf(o.members(func(st *seat) bool { return !st.held || st == victim }))...)
	case schedule.Elect:
		if step.Cue != "" || o.background || victim.learner || len(o.members(anySeat)) < 2 {
			return blow{} // it keeps trying for a minute, which would outlast the chaos
		}
		return blow{strike: []order{{"elect " + name, func() error { return w.Elect(name) }}}, mayFail: true}
	case schedule.Isolate, schedule.Partition, schedule.Lag, schedule.Reset:
		return o.networkBlow(step, victim)
	case schedule.DNSFail, schedule.DNSDelay, schedule.DropRecord, schedule.OtherScheme:
		return o.dnsBlow(step, victim)
	}
	return o.diskBlow(step, name)
}

// variant takes one choice among n from a step. Zero is the plainest.
func variant(step *schedule.Step, n int) int {
	choice := step.Variant % uint32(n)
	step.Variant /= uint32(n)
	return int(choice)
}

func (o *operator) lasting(fault, heal faults.Fault) blow {
	return blow{strike: []order{o.inject(fault)}, undo: []order{o.inject(heal)}}
}

func (o *operator) networkBlow(step schedule.Step, victim *seat) blow {
	others := o.members(func(st *seat) bool { return st != victim })
	if len(others) == 0 && step.Act != schedule.Isolate {
		return blow{}
	}
	from, to := []string{victim.name}, namesOf(others)
	if len(others) > 1 {
		switch other := choose(step.Who, others).name; variant(&step, 4) {
		case 1, 2:
			to = []string{other}
		case 3:
			from, to = append(from, other), slices.DeleteFunc(to, func(name string) bool { return name == other })
		}
	}
	if variant(&step, 2) == 1 {
		from, to = to, from
	}
	switch step.Act {
	case schedule.Isolate:
		return o.lasting(faults.Isolate{Hosts: []string{victim.name}}, faults.NetHeal{})
	case schedule.Reset:
		return blow{strike: []order{o.inject(faults.Reset{From: from, To: to})}}
	case schedule.Lag:
		if o.world.engine.Kind() != engine.Sim || step.Amount == 0 {
			return blow{}
		}
		return o.lasting(faults.Lag{From: from, To: to, Delay: step.Amount}, faults.NetHeal{})
	}
	return o.lasting(faults.Partition{
		From: from, To: to, OneWay: variant(&step, 3) == 1, Reject: variant(&step, 4) == 1,
		Loss: []float64{0, 0, 0, 0, 0.1, 0.5}[variant(&step, 6)],
	}, faults.NetHeal{})
}

func (o *operator) diskBlow(step schedule.Step, name string) blow {
	w, hosts := o.world, []string{name}
	if step.Act == schedule.Defrag {
		return blow{mayFail: true, takes: requestLimit, strike: []order{{"on " + name + " etcdctl defrag", func() error {
			_, err := w.On(name, Command{Program: engine.Etcdctl, Args: []string{"defrag"}})
			return err
		}}}}
	}
	var b blow
	switch heal := (faults.DiskHeal{Hosts: hosts}); {
	case w.engine.Kind() != engine.Sim || step.Act == schedule.DiskSlow && step.Amount == 0:
		return blow{}
	case step.Act == schedule.DiskSlow:
		return o.lasting(faults.DiskSlow{Hosts: hosts, Sync: step.Amount}, heal)
	case step.Act == schedule.DiskFull:
		b = o.lasting(faults.DiskFull{Hosts: hosts}, heal)
	default:
		b = o.lasting(faults.DiskError{Hosts: hosts}, heal)
	}
	b.undo = append(b.undo, onHosts("start", w.Start, name))
	return b
}

func (o *operator) dnsBlow(step schedule.Step, victim *seat) blow {
	w := o.world
	var askers []string
	if variant(&step, 2) == 1 {
		askers = []string{victim.name}
	}
	domain := w.domainOf(victim.service.host)
	switch step.Act {
	case schedule.DNSFail:
		modes := []faults.DNSMode{faults.ServFail, faults.Refused, faults.NXDomain, faults.Drop, faults.Truncate}
		return o.lasting(faults.DNSFail{For: askers, Mode: modes[variant(&step, len(modes))]}, faults.DNSHeal{})
	case schedule.DNSDelay:
		if step.Amount == 0 {
			return blow{}
		}
		return o.lasting(faults.DNSDelay{For: askers, Delay: step.Amount}, faults.DNSHeal{})
	case schedule.DropRecord:
		full := strings.ToLower(fullName(victim.name, domain))
		about := o.records(func(r fakedns.Record) bool {
			return (strings.HasPrefix(r.Name+".", full+".") || strings.Contains(" "+r.Data, " "+full+".")) &&
				slices.Contains([]string{"A", "AAAA", "SRV", "PTR"}, r.Type)
		})
		if len(about) == 0 {
			return blow{}
		}
		record := about[variant(&step, len(about))]
		return blow{strike: []order{o.removeRecord(record)}, undo: []order{o.addRecord(record)}, mayFail: true}
	}
	b := blow{mayFail: true}
	for _, record := range o.records(func(r fakedns.Record) bool { return r.Type == "SRV" && strings.HasPrefix(r.Name, "_etcd-server") }) {
		if rest, secure := strings.CutPrefix(record.Name, "_etcd-server-ssl"); secure {
			record.Name = "_etcd-server" + rest
		} else {
			record.Name = "_etcd-server-ssl" + strings.TrimPrefix(record.Name, "_etcd-server")
		}
		if len(o.records(func(r fakedns.Record) bool { return r.Name == record.Name })) == 0 {
			b.strike, b.undo = append(b.strike, o.addRecord(record)), append(b.undo, o.removeRecord(record))
		}
	}
	return b
}

// records returns those that fit, of the records that all hosts get and a script spells without quotes.
func (o *operator) records(fits func(fakedns.Record) bool) (records []fakedns.Record) {
	for _, entry := range o.world.dns.Entries() {
		if entry.Client == "" && !strings.ContainsAny(entry.String(), `'"#$\`) && fits(entry.Record) {
			records = append(records, entry.Record)
		}
	}
	return records
}

func (o *operator) addRecord(r fakedns.Record) order {
	text := fmt.Sprint(r.Name, " ", r.Type, " ", r.Data)
	if r.TTL != fakedns.DefaultTTL {
		text = r.String()
	}
	return order{"dns add " + text, func() error { return o.world.AddRecord(text) }}
}

func (o *operator) removeRecord(r fakedns.Record) order {
	return order{fmt.Sprint("dns remove ", r.Name, " ", r.Type, " ", r.Data), func() error { return o.world.RemoveRecords(r.Name, r.Type, r.Data) }}
}
