package format

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/display"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// Log writes all that the processes of one host printed, each line behind its
// time in the run. Lines that begin with "--" mark starts, exits, pauses and
// changes of power.
func Log(w io.Writer, events []reports.Event, host string) error {
	out := bufio.NewWriter(w)
	for i := range events {
		e := &events[i]
		if e.Host != host {
			continue
		}
		text := e.Text
		switch {
		case e.Kind != reports.KindLog:
			if text = milestone(e); text == "" {
				continue
			}
			text = "-- " + text
		case e.Program != "" && e.Program != history.Etcd:
			text = e.Program + ": " + text
		}
		fmt.Fprintf(out, "%9s %s\n", history.Seconds(e.At), display.Safe(text))
	}
	return out.Flush()
}

// milestone describes an event in the life of a host or a process, and is empty
// for any other.
func milestone(e *reports.Event) string {
	program := cmp.Or(e.Program, history.Etcd)
	switch e.Kind {
	case reports.KindStart:
		start := cmp.Or(e.Start, &reports.Start{})
		if start.Entrypoint != nil {
			return program + "'s entrypoint started: " + strings.Join(start.Entrypoint, " ")
		}
		return strings.TrimSpace(program + " started: " + strings.Join(start.Args, " "))
	case reports.KindExit:
		return program + " " + history.Ending(cmp.Or(e.Exit, &reports.Exit{}))
	case reports.KindUnit:
		return "systemd: " + e.Text
	case reports.KindPause:
		return program + " paused"
	case reports.KindResume:
		return program + " resumed"
	case reports.KindPoint:
		return program + " " + e.Text
	case reports.KindForward:
		return e.Text
	case reports.KindForgot:
		return "swallows data on a connection that it has forgotten"
	case reports.KindNoTarget:
		return "no target takes a connection: " + e.Text
	case reports.KindWipe:
		return "etcd's data wiped"
	case reports.KindPowerOff:
		return "powered off"
	case reports.KindPowerOn:
		return "powered on"
	}
	return ""
}
