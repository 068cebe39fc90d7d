package fuzz

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// A cause is what two failures share if they count as one finding.
type cause struct {
	key   causeKey
	title string // one line, for people
}

// A causeKey holds no word of etcdsim's own messages, and no accident of one run.
type causeKey struct {
	kind    outcome.Kind
	subject string
	quote   string // what etcd or the user's code said, without hosts and numbers
	frames  string // the functions that a panic came from
}

var accidents = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{.*\}|\[[^\]]*\]|"[^"]*[0-9][^"]*"|\S+://\S+|[\w.:/-]*[0-9][\w.:/-]*|\b[a-f]{8,}\b`)
})

// causeOf reduces the cause that a world gave for a failed run to what other runs can share.
func causeOf(given outcome.Cause, result *reports.Result) cause {
	if given.Kind == "" { // a scenario in Go has failed its test, so the words are its own
		given.Kind, given.Quote = outcome.LineFailed, result.Message
		given.Title, _, _ = strings.Cut(result.Message, "\n")
	}
	c := cause{causeKey{kind: given.Kind, subject: given.Subject, quote: essence(given.Quote, result.Events)}, given.Title}
	if given.Kind != outcome.Panicked {
		return c
	}
	if frames := panicFrames(result.Events, given.Quote); len(frames) > 0 {
		c.key.frames, c.title = strings.Join(frames, " "), c.title+", in "+frames[0]
	}
	return c
}

// essence returns the first line of a quote, without what varies from run to run.
func essence(quote string, events []reports.Event) string {
	var hosts []string
	for _, e := range events {
		if e.Kind == reports.KindHost {
			hosts = append(hosts, e.Host)
		}
	}
	quote, _, _ = strings.Cut(quote, "\n")
	words := strings.FieldsFunc(accidents().ReplaceAllString(quote, " "), func(r rune) bool { return strings.ContainsRune(" ,:;`", r) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return slices.Contains(hosts, word) }), " ")
}

// id is a short number that is the same for the same key, in any campaign.
func (k causeKey) id() uint64 { return hash(0, string(k.kind), k.subject, k.quote, k.frames) >> 40 }

// panicFrames returns the innermost functions of a panic, past those that only log or repeat it.
func panicFrames(events []reports.Event, text string) (frames []string) {
	end := slices.IndexFunc(events, func(e reports.Event) bool { return e.Kind == reports.KindExit && e.Exit.Panic == text })
	if end < 0 {
		return nil
	}
	var stack []string
	for _, e := range slices.Backward(events[:end]) {
		if e.Kind != reports.KindLog || e.Host != events[end].Host {
			continue
		}
		if strings.HasPrefix(e.Text, "goroutine ") {
			break
		}
		if name, ok := strings.CutSuffix(e.Text, "(...)"); ok && !strings.Contains(name, "go.uber.org/zap") &&
			!strings.Contains(name, "/schedule.") && !strings.Contains(name, "Logger).") {
			stack = append(stack, name[strings.LastIndex(name, "/")+1:])
		}
	}
	slices.Reverse(stack)
	return stack[:min(len(stack), 2)]
}
