package infra

import (
	"slices"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

func (in *Infra) setLinks(active []faults.Fault) error {
	return outcome.FromEngine("changing the network", in.sv.Engine.SetLinks(links(active, in.sv.HostNames())))
}

// links returns what the network faults among active do to the packets of hosts.
func links(active []faults.Fault, hosts []string) []engine.Link {
	var all []engine.Link
	for _, fault := range active {
		switch f := fault.(type) {
		case faults.Partition:
			cut := engine.Link{Port: f.Port, Loss: f.Loss, Reject: f.Reject}
			if cut.Loss == 0 {
				cut.Loss = 1
			}
			all = append(all, between(f.From, f.To, cut)...)
			if !f.OneWay {
				all = append(all, between(f.To, f.From, cut)...)
			}
		case faults.Isolate:
			cut := engine.Link{Loss: 1}
			all = slices.Concat(all, between(f.Hosts, hosts, cut), between(hosts, f.Hosts, cut))
		case faults.Lag:
			all = append(all, between(f.From, f.To, engine.Link{Delay: f.Delay})...)
		case faults.Bandwidth:
			all = append(all, between(f.From, f.To, engine.Link{Rate: int64(f.Rate)})...)
		case faults.MTU:
			narrow := engine.Link{MTU: f.Bytes}
			all = slices.Concat(all, between(f.From, f.To, narrow), between(f.To, f.From, narrow))
		case faults.NoRoute:
			for _, host := range f.Hosts {
				all = append(all, engine.Link{From: host, NoRoute: true})
			}
		}
	}
	return all
}

// between returns link for each pair of different hosts.
func between(from, to []string, link engine.Link) []engine.Link {
	var all []engine.Link
	for _, link.From = range from {
		for _, link.To = range to {
			if link.From != link.To {
				all = append(all, link)
			}
		}
	}
	return all
}
