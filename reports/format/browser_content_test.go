package format_test

// What a page says about a run.

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/etcdsim/etcdsim/reports"
)

// with returns the sample with more events.
func with(events ...reports.Event) *reports.Result {
	r := sample()
	r.Events = append(r.Events, events...)
	slices.SortStableFunc(r.Events, func(a, b reports.Event) int { return int(a.At - b.At) })
	return r
}

// at goes to a moment as a link to it does.
func (b tab) at(moment time.Duration) {
	b.Helper()
	b.want("(location.hash = 'at=' + "+jsNumber(moment)+", true)", "true")
	b.await("$('timeline').ariaValueNow * 1e9 == " + jsNumber(moment))
}

func jsNumber(d time.Duration) string { return strconv.FormatInt(d.Nanoseconds(), 10) }

func browseNarrowIndex(b tab) {
	r := sample()
	r.Scenario = strings.Repeat("a-long-directory/", 6) + "join.txtar"
	b.open("index.html", r)
	defer b.do(chromedp.EmulateViewport(1280, 900))
	for _, width := range []int64{390, 700} {
		b.do(chromedp.EmulateViewport(width, 900))
		b.want("[...document.querySelectorAll('.file b, .why')].map(e => e.getBoundingClientRect()).map(r => r.width > 50 && r.right <= innerWidth)", "true,true")
	}
}

func browseDNS(b tab) {
	asked := func(at time.Duration, q reports.Query) reports.Event {
		q.Name, q.Result = "db", cmp.Or(q.Result, "NOERROR")
		return reports.Event{At: at * time.Millisecond, Kind: reports.KindQuery, Host: "n1", Query: &q}
	}
	b.open("join*", with(
		asked(100, reports.Query{Type: "AAAA", Result: "NXDOMAIN"}), asked(100, reports.Query{Type: "A", Result: "NXDOMAIN"}),
		asked(200, reports.Query{Type: "A", Result: "NXDOMAIN"}),
		asked(300, reports.Query{Type: "A", Answers: []string{"10.0.0.99"}}),
		asked(400, reports.Query{Type: "A", Answers: []string{"10.0.0.12"}, Delay: 6 * time.Second}),
		asked(500, reports.Query{Type: "A", Answers: []string{"10.0.0.12"}}), asked(9000, reports.Query{Type: "A", Answers: []string{"10.0.0.12"}}),
	))
	b.press(toFilter + " db:")
	b.texts(".row :is(.level, .text)", "warn,DNS AAAA db: NXDOMAIN ,warn,DNS A db: NXDOMAIN ,warn,DNS A db: 10.0.0.99 (no host has it) ,"+
		"warn,DNS A db: 10.0.0.12 (n2), after 6s ,info,DNS A db: 10.0.0.12 (n2) ")
}

func browseFaults(b tab) {
	const s, record = time.Second, "db. 60 IN A 10.0.0.11"
	clock := func(at time.Duration, host, step string) reports.Event {
		return reports.Event{At: at, Kind: reports.KindFault, Fault: &reports.Fault{Area: "clock", Command: "clock " + host + " " + step, Hosts: []string{host}, Instant: true}}
	}
	b.open("join*", with(
		reports.Event{Kind: reports.KindRecord, Text: record}, reports.Event{At: 3 * s, Kind: reports.KindUnrecord, Text: record},
		reports.Event{At: 7 * s, Kind: reports.KindRecord, Text: record},
		clock(s, "n2", "+2h"), clock(2*s, "n1", "+1m"), clock(4*s, "n1", "-1m"),
	))
	b.texts("#in-force .fault", "clock n2 +2h,net isolate n2")
	b.want("document.querySelector('#lanes .fault').style.width", "90%")
	b.at(3 * s)
	b.texts("#in-force .fault", "clock n2 +2h,clock n1 +1m,no record db. A 10.0.0.11")
	b.at(0)
	b.texts("#in-force", "No fault is in force.")
}

func browseExitReason(b tab) {
	printed := func(text string) reports.Event {
		return reports.Event{Kind: reports.KindLog, Host: "n3", Program: "etcd", Text: text}
	}
	b.open("join*", with(
		reports.Event{Kind: reports.KindStart, Host: "n3", Program: "etcd", Start: &reports.Start{Service: true}},
		printed("flag provided but not defined: -x"), printed("Usage:"),
		reports.Event{Kind: reports.KindExit, Host: "n3", Program: "etcd", Exit: &reports.Exit{Code: 2}},
	))
	b.focus("#level")
	b.press(kb.End)
	b.texts(".level-error .text", "etcd exited with code 2: flag provided but not defined: -x ")
}

func browseHosts(b tab) {
	b.open("join*", with(
		reports.Event{Kind: reports.KindHost, Host: "client"}, reports.Event{At: 8 * time.Second, Kind: reports.KindPowerOff, Host: "client"},
		reports.Event{At: 9 * time.Second, Kind: reports.KindWipe, Host: "n1"},
	))
	b.texts(".host:last-child .state", "up,down")
	b.texts("#tables :is(b, .meta)", "n1,n2,no table")
}

func browseLongNames(b tab) {
	r := sample()
	long := func(host string) string { return "etcd-production-eu-central-rack-" + host + "-zone-bbbb" }
	for i := range r.Events {
		if e := &r.Events[i]; e.Host != "" {
			e.Host = long(e.Host)
		}
	}
	r.Events = append(r.Events, reports.Event{At: 10 * time.Second, Kind: reports.KindTable, Host: long("n1"), Text: "c1", Table: reports.Table{
		{ID: 1 << 62, Name: long("n1"), PeerURLs: []string{"https://" + long("n1") + ":2380"}},
	}})
	b.open("join*", r)
	b.texts("#names .lane:nth-last-child(-n+2)", "…-central-rack-n1-zon…,…-central-rack-n2-zon…")
	b.want("[$('names').scrollWidth <= $('names').clientWidth, document.querySelector('#tables tr').offsetHeight < 30]", "true,true")
}

func browseGuests(b tab) {
	const s = time.Second
	b.open("join*", with(
		reports.Event{At: 8 * s, Kind: reports.KindStart, Host: "n2", Program: "etcd", Start: &reports.Start{Service: true, Version: "v3.5.4"}},
		reports.Event{At: 2 * s, Kind: reports.KindStart, Host: "n2", Program: "agent", Start: &reports.Start{Service: true}},
		reports.Event{At: 3 * s, Kind: reports.KindFact, Host: "n2", Program: "agent", Text: "holds the lock"},
		reports.Event{At: 4 * s, Kind: reports.KindExit, Host: "n2", Program: "agent", Exit: &reports.Exit{}},
		reports.Event{At: 3 * s, Kind: reports.KindPoint, Host: "n1", Program: "etcd", Text: "stalls at beforeCommit"},
	))
	b.texts(".holder.starting", "n2 starting v3.5.4")
	b.texts("#names .lane:last-child, .program .state", "agent,down,running,down")
	b.want("document.querySelector('#lanes .point').title", "3.000s etcd stalls at beforeCommit")
	b.press(toFilter + "fact")
	b.texts("#detail", "agent records the fact: holds the lock  ")
}

func browseProof(b tab) {
	r := sample()
	r.Message = "a read missed a write\n   2.000s to 2.100s, on c1: put a\n   4.000s to 4.100s, on c2: get a"
	b.open("join*", r)
	b.texts("#outcome pre", r.Message)
	b.click("#outcome pre a:last-of-type")
	b.await("$('moment').value === '4.000s'")
}

func browseKindsOfRun(b tab) {
	const visible = "[...document.querySelectorAll('section')].filter(e => e.checkVisibility()).map(e => e.id || 'script')"
	r := sample()
	r.Diagnosis = append(r.Diagnosis, reports.Diagnosis{ID: "second", Cause: "Another."})
	r.Engine = "real"
	b.open("join*", r)
	b.texts("#diagnosis summary", "Likely cause: A cause. an-id,Also: Another. second")
	b.want("/engine real.* 10.0 s of real time/.test(document.querySelector('header').textContent)", "true")

	r = sample()
	r.Outcome, r.Diagnosis = reports.Outcome{Status: reports.Skip, Line: 3, Command: "skip", Message: "needs a binary"}, nil
	b.open("join*", r)
	b.texts(".status, #outcome pre, .failed, #diagnosis", "skip,needs a binary")

	r.Outcome, r.Events = reports.Outcome{Status: reports.Error, BadInput: true, Message: "dir/join.txtar:2: unknown command"}, nil
	b.open("join*", r)
	b.want(visible, "outcome,script")
	b.texts("#script .failed", "start n1")
}
