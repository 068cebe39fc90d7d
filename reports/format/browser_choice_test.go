package format_test

// What the reader chooses on a page, and what follows the choice.

import (
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/etcdsim/etcdsim/reports"
)

const chosenRow = ".row[aria-selected=true]"

func (b tab) focus(selector string) { b.Helper(); b.do(chromedp.Focus(chromedp.CSS(selector))) }
func (b tab) click(selector string) { b.Helper(); b.do(chromedp.Click(chromedp.CSS(selector))) }

// await waits until an expression is true. A page that is being replaced cannot tell.
func (b tab) await(expression string) {
	b.Helper()
	for {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](expression)); holds {
			return
		} else if b.ctx.Err() != nil {
			b.Fatalf("%s never held", expression)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// leave runs a statement that leads to another page, and waits for that.
func (b tab) leave(statement, title string) {
	b.Helper()
	b.want("(addEventListener('pagehide', () => (window.left = false)), window.left = true, setTimeout(() => "+statement+"), true)", "true")
	b.await(fmt.Sprintf("!window.left && document.readyState === 'complete' && document.title === %q", title))
}

func browseAddress(b tab) {
	b.open("join*", sample())
	b.press(toFilter + "member")
	b.click("#hosts [value=n2]")
	b.focus("#logs")
	b.press(kb.Home)
	b.click("#zoom-in")
	b.await("location.hash.includes('zoom')")
	for _, way := range []func(){
		func() { b.leave("location.reload()", "dir/join.txtar") },
		func() {
			b.leave("document.querySelector('header a').click()", "etcdsim report")
			b.leave("history.back()", "dir/join.txtar")
		},
	} {
		way()
		b.texts("#moment, .row .at", "1.000s,1.000s,4.000s")
		b.texts(chosenRow+" .at, .tick:last-child", "4.5s,1.000s")
		b.want("[$('find').value, document.querySelector('[value=n2]').checked]", "member,false")
	}
}

func browseFilteredIndex(b tab) {
	other := sample()
	other.Scenario = "a.txtar"
	b.open("index.html", other, sample())
	b.press(kb.Tab + "join")
	b.leave("document.querySelector('tr:not([hidden]) a').click()", "dir/join.txtar")
	b.leave("history.back()", "etcdsim report")
	b.texts("#runs tr:not([hidden]) a", "dir/join.txtar")
	b.focus("#find")
	b.press("zz")
	b.texts("#no-runs:not([hidden])", "No run matches the filters.")
}

func browseSteps(b tab) {
	r := sample()
	r.Source, r.Line, r.Events = "a\nb\n# c\nd\n", 4, nil
	for _, line := range []int{1, 2, 4} {
		r.Events = append(r.Events, reports.Event{At: time.Second, Kind: reports.KindStep, Line: line, Text: "step"},
			logged(time.Second, "n1", "info", fmt.Sprint("after ", line), ""))
	}
	b.open("join*", r)
	b.want("document.querySelector('.step.failed').title", "1.000s 4: step")
	b.click("#row3")
	b.texts("#detail, #script .current", "after 2  ,b")
	b.focus("#script")
	b.press(kb.ArrowUp)
	b.texts("#detail, #script .current", "1: step  ,a")
	b.press(kb.ArrowDown + kb.ArrowDown)
	b.texts("#detail, #script .current", "4: step  ,d")
}

func browseChoice(b tab) {
	b.open("join*", sample())
	b.press(toFilter + "newraft")
	const raft = "1.000s,newRaft a [peers: [], term: 0]  ,start n1"
	b.texts("#moment, #detail, #script .current", raft)
	b.press("zz")
	b.texts(".row, #no-rows:not([hidden])", "No line matches the filters.")
	b.press(strings.Repeat(kb.Backspace, 9))
	b.texts("#moment, #detail, #script .current, #no-rows:not([hidden])", raft)
	b.press("n2 fatal")
	b.texts(".row .at", "7.000s")
}

func browseDetail(b tab) {
	r := sample()
	for _, word := range []string{"one ", "two "} {
		r.Events = append(r.Events, logged(10*time.Second, "n1", "info", strings.Repeat(word, 1000), ""))
	}
	b.open("join*", r)
	b.want("($('detail').scrollTop = 30, $('detail').scrollTop)", "30")
	b.focus("#logs")
	b.press(kb.ArrowUp)
	b.want("[$('detail').textContent.slice(0, 3), $('detail').scrollTop]", "one,0")
	// Dragging over a row's text ends in a click on it.
	b.want("(getSelection().selectAllChildren($('row8').querySelector('.at')), $('row8').click(), getSelection())", "4.000s")
}

func browseWheel(b tab) {
	b.open("join*", sample())
	b.click("#zoom-in")
	b.texts(".tick:first-child", "5s")
	b.want("$('track').dispatchEvent(new WheelEvent('wheel', {deltaY: -1e4, cancelable: true}))", "false")
	b.texts("#moment, .tick:first-child", "10.000s,0s")
}
