package script

import (
	"errors"
	"fmt"
	"strings"

	"github.com/miekg/dns"

	"github.com/etcdsim/etcdsim/fakedns"
	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

func dnsCommands() []command {
	askers := option{name: "for", value: "HOSTS", help: "Only for the questions of these hosts."}
	const names = "NAME limits it to one name or, starting with `*.`, to all names below one."
	return []command{{
		name: "dns server", args: "ADDR", place: alone,
		summary: "Sets the DNS server's address, in place of 10.0.0.2.",
		detail:  "It comes before the first host.",
		parse: func(p *parser) action {
			addr := p.next("ADDR").addr()
			for _, line := range p.hosts {
				if len(line.Conditions) == 0 {
					p.problemf("the hosts so far already know the server's address; move this line before the first host")
				}
			}
			return func(s *step) error { return s.world.SetDNSServer(addr) }
		},
	}, {
		name: "dns add", args: "RECORD", doubleQuotes: true,
		options: []option{{name: "for", value: "HOSTS", help: "Give these hosts their own answer for that name and type."}},
		summary: "Publishes one record, written as in a zone file.",
		detail:  "The TTL, the class and final dots are optional. A name without records gets NXDOMAIN.",
		parse: func(p *parser) action {
			hosts := p.option("for").hosts()
			record := strings.Join(append([]string{p.next("RECORD").text}, p.verbatim()...), " ")
			if _, err := fakedns.ParseRecord(record); !p.short {
				p.check(err)
			}
			return onHosts(hosts, func(w *world.World, hosts ...string) error { return w.AddRecord(record, hosts...) })
		},
	}, {
		name: "dns remove", args: "NAME [TYPE [DATA...]]", doubleQuotes: true, negatable: true,
		summary: "Removes the records that match, and fails if none does.",
		parse: func(p *parser) action {
			name, recordType := p.next("NAME").string(), p.optional("TYPE").string()
			data := strings.Join(p.verbatim(), " ")
			if data != "" {
				_, err := fakedns.ParseRecord(name + " " + recordType + " " + data)
				p.check(err)
			} else if _, known := dns.StringToType[strings.ToUpper(recordType)]; recordType != "" && !known {
				p.problemf("TYPE is %s; want a type of record, such as A, AAAA or SRV", show(recordType))
			}
			return func(s *step) error { return s.world.RemoveRecords(name, recordType, data) }
		},
	}, {
		name: "dns zone", args: "FILE",
		summary: "Publishes the records of a zone file, or of pasted dig output.",
		parse: func(p *parser) action {
			name := p.next("FILE").file()
			if f, ok := p.archived(name); ok && p.firstUse(f, "zone") {
				_, err := fakedns.ParseZone(name, []byte(f.Text))
				if bad, ok := errors.AsType[*fakedns.ParseError](err); ok {
					p.problemIn(f, bad.Line, bad.Reason)
				}
			}
			return func(s *step) error { return s.world.LoadZone(name) }
		},
	}, {
		name: "dns fail", args: "servfail|refused|nxdomain|drop|drop-tcp|truncate [NAME]", options: []option{askers},
		summary: "Spoils answers.",
		detail:  "`drop` sends no reply, `drop-tcp` sends none over TCP, and `truncate` sends the client to TCP, which works. " + names,
		parse: func(p *parser) action {
			mode := faults.DNSMode(p.next("the failure").oneOf("servfail", "refused", "nxdomain", "drop", "drop-tcp", "truncate"))
			name := p.optional("NAME").dnsName()
			return p.inject(func(hosts, _ []string) faults.Fault {
				return faults.DNSFail{For: hosts, Mode: mode, Name: name}
			}, p.option("for").hosts(), nil)
		},
	}, {
		name: "dns delay", args: "D [NAME]", options: []option{askers},
		summary: "Slows answers.",
		detail:  names,
		parse: func(p *parser) action {
			d, name := p.next("D").duration(), p.optional("NAME").dnsName()
			return p.inject(func(hosts, _ []string) faults.Fault {
				return faults.DNSDelay{For: hosts, Delay: d, Name: name}
			}, p.option("for").hosts(), nil)
		},
	}, {
		name: "dns cache",
		options: []option{
			{name: "for", value: "HOSTS", help: "Only these hosts use it."},
			{name: "negative", value: "D", help: "Keep negative answers this long. By default the zone's SOA record says, and without one it is 5m."},
			{name: "max", value: "D", help: "Keep no answer longer than this."},
		},
		summary: "Puts a caching resolver between the hosts and the DNS server.",
		detail: "The hosts share it. It keeps each answer for its TTL, which is 300 for a record that gives none, and negative answers too. " +
			"`dns fail` and `dns delay` strike only the questions that it passes on. `dns heal` removes it.",
		parse: func(p *parser) action {
			negative, most := p.option("negative").duration(), p.option("max").duration()
			return p.inject(func(hosts, _ []string) faults.Fault {
				return faults.DNSCache{For: hosts, Negative: negative, Max: most}
			}, p.option("for").hosts(), nil)
		},
	}, {
		name:    "dns flush",
		summary: "Empties the caches of the resolvers, once.",
		parse:   withFault(faults.DNSFlush{}),
	}, {
		name: "dns shuffle", args: "[NAME]", options: []option{askers},
		summary: "Gives the records of each answer in a new order, which the seed picks.",
		detail:  "Without it they come in the order in which they were added. " + names,
		parse: func(p *parser) action {
			name := p.optional("NAME").dnsName()
			return p.inject(func(hosts, _ []string) faults.Fault { return faults.DNSShuffle{For: hosts, Name: name} }, p.option("for").hosts(), nil)
		},
	}, {
		name:    "dns heal",
		summary: "Ends every DNS fault.",
		detail:  "Records stay as they are.",
		parse:   withFault(faults.DNSHeal{}),
	}, {
		name: "dns queries", args: "[HOST [PATTERN]]", negatable: true,
		summary: "Prints who asked what, and the answer.",
		detail:  "With PATTERN the output must match, so that `eventually` can wait for a question.",
		parse: func(p *parser) action {
			names, check := p.optional("HOST").hosts(), p.printing(p.optional("PATTERN").notHost())
			return func(s *step) error {
				hosts, err := s.resolve(names)
				if err != nil {
					return err
				}
				queries, err := s.world.Queries(hosts...)
				if err != nil {
					return err
				}
				lines := make([]string, len(queries))
				for i, q := range queries {
					lines[i] = q.String()
				}
				err = check(s, lines)
				if all, _ := s.world.Queries(); err != nil && len(all) == fakedns.DefaultLogSize {
					return outcome.Unseen(fmt.Errorf("the server keeps only its last %d questions: %w", len(all), err))
				}
				return err
			}
		},
	}}
}

// dnsName is the name that a fault is limited to.
func (v value) dnsName() string {
	if hosts := v.list(); v.p.vetting && !v.quoted && len(hosts) > 0 && v.p.isHost(hosts[0]) && !strings.Contains(v.text, ".") {
		v.p.problemf("%s is a host, but a name in the DNS belongs there; give its full name, or -for=HOSTS for the questions that it asks", show(v.text))
	} else if v.present {
		v.p.check(fakedns.Fault{Failure: fakedns.Drop, Name: v.text}.Validate())
	}
	return v.string()
}
