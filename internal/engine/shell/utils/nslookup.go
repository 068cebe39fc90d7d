package utils

import (
	"cmp"
	"net"
	"strings"
	"time"

	"github.com/miekg/dns"
)

// A lookup asks DNS itself, as BIND's tools do: it knows the search domains, and not /etc/hosts.
type lookup struct {
	server  string
	name    string // the last that was asked for
	rcode   int
	answers []dns.RR
	silent  bool // the server gave no answer
}

func lookUp(c *call, args []string, kind string) (l lookup) {
	conf, err := dns.ClientConfigFromFile("/etc/resolv.conf")
	c.Must(err)
	l.server = append(append(args[1:], conf.Servers...), "127.0.0.1")[0]
	names, types := conf.NameList(args[0]), []uint16{dns.TypeA, dns.TypeAAAA}
	if reverse, err := dns.ReverseAddr(args[0]); err == nil {
		names, kind = []string{reverse}, "PTR"
	}
	if kind != "" {
		if types = []uint16{dns.StringToType[strings.ToUpper(kind)]}; types[0] == 0 {
			c.Lacks("the type %s", kind)
		}
	}
	for _, l.name = range names {
		for _, t := range types {
			reply := l.ask(t)
			if l.silent = reply == nil; l.silent {
				return l
			}
			l.rcode, l.answers = reply.Rcode, append(l.answers, reply.Answer...)
		}
		if len(l.answers) > 0 {
			break
		}
	}
	return l
}

func (l lookup) ask(t uint16) *dns.Msg {
	const tries = 3
	client := dns.Client{Timeout: 5 * time.Second}
	for range tries {
		reply, _, err := client.Exchange(new(dns.Msg).SetQuestion(l.name, t), net.JoinHostPort(l.server, "53"))
		if err == nil && !reply.Truncated {
			return reply
		} else if err == nil {
			client.Net = "tcp"
		}
	}
	return nil
}

func rdata(rr dns.RR) string { return strings.TrimPrefix(rr.String(), rr.Header().String()) }

func nslookup(c *call) {
	for i, arg := range c.Args {
		if strings.HasPrefix(arg, "-") && len(arg) > 2 {
			c.Args[i] = "-" + arg
		}
	}
	o := c.Options("type|querytype|query|q=")
	o.Need(1)
	l := lookUp(c, o.AtMost(2), o.Get("type", ""))
	if l.silent {
		c.Println(";; connection timed out; no servers could be reached")
		c.Status = 1
		return
	}
	c.Printf("Server:\t\t%s\nAddress:\t%[1]s#53\n\n", l.server)
	if l.rcode != dns.RcodeSuccess && len(l.answers) == 0 {
		c.Printf("** server can't find %s: %s\n", o.Args[0], dns.RcodeToString[l.rcode])
		c.Status = 1
	} else if len(l.answers) == 0 {
		c.Printf("*** Can't find %s: No answer\n", o.Args[0])
	}
	for _, rr := range l.answers {
		name := strings.TrimSuffix(rr.Header().Name, ".")
		if label, ok := map[uint16]string{dns.TypeCNAME: "canonical name", dns.TypeSRV: "service", dns.TypePTR: "name", dns.TypeTXT: "text"}[rr.Header().Rrtype]; ok {
			c.Printf("%s\t%s = %s\n", name, label, rdata(rr))
		} else {
			c.Printf("Name:\t%s\nAddress: %s\n", name, rdata(rr))
		}
	}
	c.Println()
}

func host(c *call) {
	o := c.Options("t=")
	o.Need(1)
	l := lookUp(c, o.AtMost(2), o.Get("t", ""))
	switch {
	case l.silent:
		c.Println(";; connection timed out; no servers could be reached")
		c.Status = 1
	case l.rcode != dns.RcodeSuccess && len(l.answers) == 0:
		c.Printf("Host %s not found: %d(%s)\n", o.Args[0], l.rcode, dns.RcodeToString[l.rcode])
		c.Status = 1
	}
	for _, rr := range l.answers {
		t := rr.Header().Rrtype
		label := map[uint16]string{dns.TypeA: "has address", dns.TypeAAAA: "has IPv6 address", dns.TypeCNAME: "is an alias for", dns.TypePTR: "domain name pointer"}[t]
		c.Println(strings.TrimSuffix(rr.Header().Name, "."), cmp.Or(label, "has "+dns.TypeToString[t]+" record"), rdata(rr))
	}
}
