package chaos

import (
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/fakedns"
	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/provision"
	"github.com/etcdsim/etcdsim/internal/world/step"
)

func (o *operator) dnsFault(intent schedule.Intent, victim *member) fault {
	var askers []string
	if variant(&intent, 2) == 1 {
		askers = []string{victim.name}
	}
	switch intent.Act {
	case schedule.DNSFail:
		modes := []faults.DNSMode{faults.ServFail, faults.Refused, faults.NXDomain, faults.Drop, faults.Truncate}
		return lasting(faults.DNSFail{For: askers, Mode: modes[variant(&intent, len(modes))]})
	case schedule.DNSDelay:
		if intent.Amount == 0 {
			return fault{}
		}
		return lasting(faults.DNSDelay{For: askers, Delay: intent.Amount})
	case schedule.DropRecord:
		return o.missingRecord(intent, victim)
	}
	return o.otherScheme()
}

// missingRecord removes one of the records that name the victim or lead to it.
func (o *operator) missingRecord(intent schedule.Intent, victim *member) fault {
	full := strings.ToLower(provision.FullName(victim.name, o.Provision.Domain(victim.service.Host)))
	about := o.records(func(r fakedns.Record) bool {
		return (strings.HasPrefix(r.Name+".", full+".") || strings.Contains(" "+r.Data, " "+full+".")) &&
			slices.Contains([]string{"A", "AAAA", "SRV", "PTR"}, r.Type)
	})
	if len(about) == 0 {
		return fault{}
	}
	record := about[variant(&intent, len(about))]
	return fault{inject: steps(step.RemoveRecord{Record: record}), heal: steps(step.AddRecord{Record: record}), mayFail: true}
}

// otherScheme publishes the peers' SRV records for TLS too if they are plain, and the other way round.
func (o *operator) otherScheme() fault {
	const plain, secure = "_etcd-server", "_etcd-server-ssl"
	f := fault{mayFail: true}
	for _, record := range o.records(func(r fakedns.Record) bool { return r.Type == "SRV" && strings.HasPrefix(r.Name, plain) }) {
		if rest, isSecure := strings.CutPrefix(record.Name, secure); isSecure {
			record.Name = plain + rest
		} else {
			record.Name = secure + strings.TrimPrefix(record.Name, plain)
		}
		if len(o.records(func(r fakedns.Record) bool { return r.Name == record.Name })) == 0 {
			f.inject, f.heal = append(f.inject, step.AddRecord{Record: record}), append(f.heal, step.RemoveRecord{Record: record})
		}
	}
	return f
}

// records returns those that fit, of the records that all hosts get and a script spells without quotes.
func (o *operator) records(fits func(fakedns.Record) bool) (records []fakedns.Record) {
	for _, entry := range o.Infra.Records() {
		if entry.Client == "" && !strings.ContainsAny(entry.String(), `'"#$\`) && fits(entry.Record) {
			records = append(records, entry.Record)
		}
	}
	return records
}
