package format

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
	"github.com/etcdsim/etcdsim/reports"
)

// A member asks again for a missing name many times a second, which would bury the logs.
const repeatQueriesAfter = 2 * time.Second

// dnsRows makes the rows about DNS. A good answer gets one when it is news to the host
// that asked, and a bad one again every repeatQueriesAfter.
type dnsRows struct {
	addrs map[string][]string // by host
	last  map[question]mark
}

type question struct{ host, name, kind string }

func newDNSRows() *dnsRows {
	return &dnsRows{addrs: map[string][]string{}, last: map[question]mark{}}
}

// rowOf must see every event. It reports whether e is about DNS.
func (d *dnsRows) rowOf(e *reports.Event) (row, bool) {
	switch {
	case e.Kind == reports.KindHost:
		d.addrs[e.Host] = e.Addrs
	case e.Kind == reports.KindRecord:
		return row{Level: etcdlog.Info.String(), Text: "DNS record added: " + e.Text}, true
	case e.Kind == reports.KindUnrecord:
		return row{Level: eventLevel, Text: "DNS record removed: " + e.Text}, true
	case e.Query != nil:
		return d.queryRow(e), true
	}
	return row{}, false
}

func (d *dnsRows) queryRow(e *reports.Event) row {
	q := e.Query
	answer, bad := d.answer(q)
	text := fmt.Sprintf("DNS %s %s: %s", q.Type, q.Name, answer)
	key := question{e.Host, q.Name, q.Type}
	last, asked := d.last[key]
	// Every lookup asks for both kinds of address, and most names have only one.
	expected := !asked && !bad && len(q.Answers) == 0 && isAddress(q.Type)
	if expected || last.Text == text && (!bad || e.At-last.At < repeatQueriesAfter) {
		return row{}
	}
	d.last[key] = mark{e.At, text}
	if bad {
		return row{Level: etcdlog.Warn.String(), Text: text, Pin: dnsPin}
	}
	return row{Level: etcdlog.Info.String(), Text: text}
}

func isAddress(recordType string) bool { return recordType == "A" || recordType == "AAAA" }

// answer says what a query got and whose addresses those are, and whether anything is amiss.
func (d *dnsRows) answer(q *reports.Query) (text string, bad bool) {
	var answers []string
	for _, data := range slices.Sorted(slices.Values(q.Answers)) {
		if addr, err := netip.ParseAddr(data); err == nil && !addr.IsLoopback() {
			owner := d.ownerOf(data)
			data += " (" + cmp.Or(owner, "no host has it") + ")"
			bad = bad || owner == ""
		}
		answers = append(answers, data)
	}
	text = cmp.Or(strings.Join(answers, ", "), "no such record")
	if q.Result != "NOERROR" {
		text, bad = q.Result, true
	}
	if q.Delay > 0 {
		text, bad = text+", after "+q.Delay.String(), true
	}
	return text, bad
}

func (d *dnsRows) ownerOf(addr string) string {
	var owners []string
	for host, addrs := range d.addrs {
		if slices.Contains(addrs, addr) {
			owners = append(owners, host)
		}
	}
	slices.Sort(owners)
	return strings.Join(owners, ", ")
}
