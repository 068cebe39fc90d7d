package format

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports/internal/display"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

const (
	tellingLines = 4   // for each process
	tellingWidth = 320 // bytes of each
)

// hosts writes how each host stands at the end of the run.
func (p *page) hosts(past *history.History) {
	if len(past.Hosts) > 0 {
		p.block("", plain, "\n  Hosts at "+history.Seconds(past.End)+":")
	}
	for _, h := range past.Hosts {
		p.put(bold, "    "+h.Name)
		p.put(plain, fmt.Sprintf(" (%s): %s\n", strings.Join(h.Addrs, ", "), standing(h)))
		if run := h.Last(history.Etcd); run != nil {
			// What a member complained of before it came to serve has passed.
			since := run.From
			if now := h.Now(); now.State.Serving() {
				since = now.At
			}
			p.telling(run, since)
		}
		for _, run := range h.Runs {
			if run.Program != history.Etcd && run.Start.Service && run == h.Last(run.Program) {
				p.put(plain, "      "+run.Program+": "+fate(run)+"\n")
				p.telling(run, run.From)
			}
		}
	}
	for _, f := range past.Faults {
		if f.Active {
			p.put(plain, fmt.Sprintf("    in force since %s: %s\n", history.Seconds(f.From), f.Command))
		}
	}
}

func standing(h *history.Host) string {
	run, now := h.Last(history.Etcd), h.Now()
	switch {
	case h.Off:
		return "powered off"
	case run == nil:
		return "etcd never started"
	case run.Exit != nil:
		return "etcd " + fate(run)
	}
	s := fmt.Sprintf("%s since %s", now.State, history.Seconds(now.At))
	if run.Cluster != "" {
		s += fmt.Sprintf(", member %x of cluster %s", run.ID, run.Cluster)
	}
	return s
}

func fate(run *history.Run) string {
	switch {
	case run.Exit == nil:
		return "running since " + history.Seconds(run.From)
	case run.Exit.ByKubelet:
		return "stopped by the kubelet at " + history.Seconds(run.To)
	case run.Exit.Asked:
		return "stopped by the scenario at " + history.Seconds(run.To)
	}
	return history.Ending(run.Exit) + " at " + history.Seconds(run.To)
}

// telling writes the last distinct complaints of a process.
func (p *page) telling(run *history.Run, since time.Duration) {
	type complaint struct {
		history.Entry
		key   string
		count int
	}
	var last []complaint
	for _, e := range slices.Backward(run.Lines) {
		// A program without log levels, or etcd refusing a flag, has only plain lines.
		if e.At < since || e.Level < etcdlog.Warn && (e.Level != etcdlog.Plain || run.Program == history.Etcd) || e.Routine() {
			continue
		}
		key := e.Msg + strings.Map(dropDigit, e.Get("error"))
		if i := slices.IndexFunc(last, func(c complaint) bool { return c.key == key }); i >= 0 {
			last[i].count++
		} else if len(last) < tellingLines {
			last = append(last, complaint{e, key, 1})
		}
	}
	if len(last) == 0 && run.Exit != nil && !run.Exit.Asked {
		if i := slices.IndexFunc(run.Lines, func(e history.Entry) bool { return e.Level == etcdlog.Plain }); i >= 0 {
			last = append(last, complaint{Entry: run.Lines[i], count: 1})
		}
	}
	for _, c := range slices.Backward(last) {
		p.put(dim, fmt.Sprintf("      %9s ", history.Seconds(c.At)))
		switch {
		case c.Level == etcdlog.Warn:
			p.put(yellow, "warn  ")
		case c.Level > etcdlog.Warn:
			p.put(red, c.Level.String()+" ")
		}
		p.put(plain, display.Clip(strings.ReplaceAll(c.Brief(), "\n", "; "), tellingWidth))
		if c.count > 1 {
			p.put(dim, fmt.Sprintf(" (%d times)", c.count))
		}
		p.WriteByte('\n')
	}
}

func dropDigit(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
}
