package format_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/format"
)

// A tab drives Chromium, and fails the test at the first error.
type tab struct {
	*testing.T
	ctx context.Context
}

func startChromium(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("ETCDSIM_NO_SKIP") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("needs chromium on PATH")
	}
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(path), chromedp.WSURLReadTimeout(time.Minute), chromedp.Flag("no-sandbox", os.Geteuid() == 0)}
	for _, flag := range strings.Fields("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync") {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, cancel := context.WithTimeout(context.Background(), 9*time.Minute) // one page waits for a build of etcd
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	tab{t, ctx}.do(chromedp.EmulateViewport(1280, 900))
	return ctx
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

// open publishes results and goes to a page of the report.
func (b tab) open(pattern string, results ...*reports.Result) {
	b.Helper()
	dir := b.TempDir()
	publish(b.T, dir, results...)
	files, err := filepath.Glob(filepath.Join(dir, pattern))
	if len(files) != 1 {
		b.Fatalf("want one page for %s, got %v (%v)", pattern, files, err)
	}
	b.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: files[0]}).String()))
	b.await(fmt.Sprintf("document.readyState === 'complete' && decodeURIComponent(location.pathname) === %q", files[0]))
}

func (b tab) want(expression, want string) {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil || got != want {
		b.Errorf("%s: got %q (%v), want %q", expression, got, err, want)
	}
}

// texts wants the texts of the elements that match a selector, joined by commas.
func (b tab) texts(selector, want string) {
	b.Helper()
	b.want(fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent)", selector), want)
}

func (b tab) press(keys string) { b.Helper(); b.do(chromedp.KeyEvent(keys)) }

// chromedp types the slash even when the page cancels its keydown.
const toFilter = "/" + kb.Backspace

func TestBrowser(t *testing.T) {
	ctx := startChromium(t)
	for name, test := range map[string]func(tab){
		"index": browseIndex, "timeline": browseTimeline, "filters": browseFilters,
		"many lines": browseManyLines, "hostile text": browseHostileText, "themes": browseThemes,
		"address": browseAddress, "filtered index": browseFilteredIndex, "narrow index": browseNarrowIndex,
		"steps of one moment": browseSteps, "filter and choice": browseChoice, "detail and selection": browseDetail, "wheel": browseWheel,
		"DNS": browseDNS, "faults": browseFaults, "exit reason": browseExitReason, "hosts": browseHosts, "long names": browseLongNames,
		"versions, programs and points": browseGuests, "proof": browseProof, "kinds of run": browseKindsOfRun,
		"summary": browseSummary, "real engine": browseRealRun,
	} {
		t.Run(name, func(t *testing.T) { test(tab{t, ctx}) })
	}
}

func browseSummary(b tab) {
	dir := b.TempDir()
	site, err := format.NewSite(dir)
	if err != nil {
		b.Fatal(err)
	}
	table := &reports.Survival{Scenario: "<i>mine", Rows: []reports.SurvivalRow{
		{Failure: reports.Crash, Hosts: []string{"n1"}, WriteOutageSeconds: 61, WritesResumed: true, Cause: "<b>no quorum"},
		{Failure: reports.PowerLossAll, Recovered: true, WritesResumed: true},
	}}
	site.Summarize(format.SurvivalSummary(table, []string{sample().Scenario, "no page"}))
	if err := errors.Join(site.Add(sample()), site.Close()); err != nil {
		b.Fatal(err)
	}
	b.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.Join(dir, "index.html")}).String()))
	b.texts("#summary h2, #summary a[href], #summary .fail, #summary i, #summary b", "What <i>mine survives,crash")
	b.want(`[...document.querySelector("#summary tbody tr").cells].map(c => c.textContent.trim())`, "crash,n1,61.0s,no,none,<b>no quorum")
	b.do(chromedp.Click(chromedp.CSS("#summary a[href]")), chromedp.WaitVisible(chromedp.CSS("#script")))
	b.texts("h1", "dir/join.txtar")
}

func browseIndex(b tab) {
	passed := sample()
	passed.Scenario, passed.Status, passed.Events = "a.txtar", reports.Pass, nil
	b.open("index.html", passed, sample())
	b.texts("#runs a", "dir/join.txtar,a.txtar")
	b.press(kb.Tab + "a.tx")
	b.texts("#runs tr:not([hidden]) a", "a.txtar")
	b.do(chromedp.Click(chromedp.CSS("#runs tr:not([hidden]) a")), chromedp.WaitVisible(chromedp.CSS("#script .meta")))
	b.texts("h1, #count", "a.txtar,0 of 0")
}

func browseTimeline(b tab) {
	b.open("join*", sample())
	b.texts("#lanes .state", "down,starting,leader,down,starting,down")
	b.texts("#lanes .fault, #script .failed, #replay", "etcdsim run --seed 7 dir/join.txtar,net isolate n2,healthy n2")
	b.want("document.querySelector('#lanes .dns').title", "6.000s DNS A n1: NXDOMAIN")
	b.texts("#moment, #tables td:first-child", "10.000s,a,b")

	for range 6 { // the link, the message, the diagnosis, two buttons, the timeline
		b.press(kb.Tab)
	}
	b.want("document.activeElement.id", "timeline")
	b.press(kb.Home + kb.ArrowDown + kb.ArrowDown + kb.ArrowRight)
	b.texts("#moment, .holder, #tables td:first-child, #script .current", "2.100s,n1 leader,a,n2 down,start n1")
	b.texts("#detail", "ready to serve client requests  ")
	b.press(".++" + kb.ArrowRight)
	b.texts("#moment, #script .current", "5.025s,healthy n2")
	b.press("--")

	b.do(chromedp.Click(chromedp.CSS("#lanes .fault"))) // in its middle
	b.want("Math.round($('timeline').ariaValueNow * 2) / 2", "7.5")
	b.do(chromedp.Focus(chromedp.CSS("#logs")))
	b.press(kb.ArrowUp)
	b.texts("#moment, #detail", "7.000s,discovery failed  error=no peer  stacktrace=long")
}

func browseFilters(b tab) {
	b.open("join*", sample())
	b.press(toFilter + "ADDED")
	b.texts(".row .at", "1.000s,4.000s")
	b.press(strings.Repeat(kb.Backspace, 5) + kb.Tab + kb.ArrowDown)
	b.texts(".row:not(.level-step, .level-event) .level", "warn,warn,fatal,warn,warn")
	b.press(kb.Tab + " " + kb.Tab + " ")
	b.texts(".row .who", "n2,n2,n2,n2")
}

func browseManyLines(b tab) {
	r := sample()
	r.Events = nil
	for i := range 100_000 {
		r.Events = append(r.Events, logged(time.Duration(i)*time.Millisecond, fmt.Sprint("n", i%3), "info", fmt.Sprintf("line %d.", i), `,"key":"value"`))
	}
	b.open("join*", r)
	b.texts("#count, #detail", "100,000 of 100,000,line 99999.  key=value")
	// The page is quick because it holds only the rows in sight.
	b.want("document.querySelectorAll('*').length < 500", "true")
	b.do(chromedp.Focus(chromedp.CSS("#logs")))
	b.press(kb.Home + kb.ArrowDown)
	b.texts(".row[aria-selected=true] .text", "line 1. key=value")
	b.press(toFilter + "e 54321.")
	b.texts(".row .text", "line 54321. key=value")
}

func browseHostileText(b tab) {
	const shown = `</script><img src=x onerror="document.title='hit'"><!--]]>\x1b[2J\x00\xff`
	b.open("*seed7.html", poisoned())
	b.texts("h1, #detail, #script li", shown+",panic: "+shown+"  ,"+shown)
	b.want("[document.images.length, document.scripts.length, document.querySelectorAll('[href^=javascript]').length]", "0,2,0")
	b.open("index.html", poisoned())
	b.texts("#runs a, img", shown)
}

func browseThemes(b tab) {
	b.open("join*", sample())
	for scheme, dark := range map[string]string{"light": "false", "dark": "true"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
			b.Fatal(err)
		}
		b.want(`getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`, dark)
	}
}
