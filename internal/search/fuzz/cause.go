package fuzz

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// A cause is one of the things that went wrong in a run.
type cause struct {
	key   causeKey
	title string        // one line, for people
	stack []string      // of a panic, as the process printed it
	needs ingredients   // known once a finding is shrunk
	at    time.Duration // by when it had happened, or zero
}

// A causeKey is a symptom. It holds no word of etcdsim's own messages, and no accident of one run.
type causeKey struct {
	kind    outcome.Kind
	subject string
	quote   string // what etcd or the user's code said, without hosts and numbers
	frames  string // the functions that a panic came from
}

var accidents = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{.*\}|\[[^\]]*\]|"[^"]*[0-9][^"]*"|\S+://\S+|[\w.:/-]*[0-9][\w.:/-]*|\b[a-f]{8,}\b`)
})

// causesOf returns those causes of a failed run that are findings. There is none if its load was merely idle.
func causesOf(given []outcome.Cause, result *reports.Result) (causes []cause) {
	if len(given) == 0 {
		given = []outcome.Cause{{}}
	}
	for _, one := range withoutWake(given) {
		c := causeOf(one, result)
		if !slices.ContainsFunc(causes, func(other cause) bool { return other.key == c.key }) {
			causes = append(causes, c)
		}
	}
	return causes
}

// withoutWake drops the causes that the others explain.
func withoutWake(given []outcome.Cause) []outcome.Cause {
	only := func(keep func(outcome.Kind) bool) []outcome.Cause {
		return slices.DeleteFunc(slices.Clone(given), func(c outcome.Cause) bool { return !keep(c.Kind) })
	}
	if slices.ContainsFunc(given, func(c outcome.Cause) bool { return c.Kind == outcome.TwoClusters }) {
		// Every other check takes the members for one cluster.
		return only(func(k outcome.Kind) bool { return k == outcome.TwoClusters || k == outcome.Panicked })
	}
	breaches := only(outcome.Kind.IsBreach)
	if slices.ContainsFunc(breaches, func(c outcome.Cause) bool { return !c.Kind.IsOfWatches() }) {
		return breaches
	}
	// A wrong watch explains no trouble of the cluster's.
	rest := only(func(k outcome.Kind) bool {
		return !k.IsBreach() && k != outcome.IdleLoad && (k != outcome.Liveness || len(breaches) == 0)
	})
	return append(breaches, rest[:min(len(rest), 1)]...)
}

// causeOf reduces the cause that a world gave for a failed run to what other runs can share.
func causeOf(given outcome.Cause, result *reports.Result) cause {
	if given.Kind == "" { // a scenario in Go has failed its test, so the words are its own
		given.Kind, given.Quote = outcome.LineFailed, result.Message
		given.Title, _, _ = strings.Cut(result.Message, "\n")
	}
	c := cause{key: causeKey{kind: given.Kind, subject: given.Subject, quote: essence(given.Quote, result.Events)}, title: given.Title, at: given.At}
	if given.Kind != outcome.Panicked {
		return c
	}
	c.stack, c.at = panicStack(result.Events, given.Quote)
	if frames := functionsOf(c.stack); len(frames) > 0 {
		c.key.frames, c.title = strings.Join(frames[:min(len(frames), 2)], " "), c.title+", in "+frames[0]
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

// panicStack returns the lines that a process printed for the goroutine that panicked, and when.
func panicStack(events []reports.Event, text string) (stack []string, at time.Duration) {
	end := slices.IndexFunc(events, func(e reports.Event) bool { return e.Kind == reports.KindExit && e.Exit.Panic == text })
	if end < 0 {
		return nil, 0
	}
	for _, e := range slices.Backward(events[:end]) {
		if e.Kind != reports.KindLog || e.Host != events[end].Host {
			continue
		}
		if strings.HasPrefix(e.Text, "goroutine ") {
			slices.Reverse(stack)
			return stack, events[end].At
		}
		stack = append(stack, e.Text)
	}
	return nil, events[end].At
}

// functionsOf returns the functions of a stack from the innermost, but for those that only log, assert or repeat a panic.
func functionsOf(stack []string) (names []string) {
	messengers := []string{"go.uber.org/zap", "Logger).", "/schedule.", "/client/pkg/v3/verify."}
	for _, line := range stack {
		name, ok := strings.CutSuffix(line, "(...)")
		if ok && !slices.ContainsFunc(messengers, func(part string) bool { return strings.Contains(name, part) }) {
			names = append(names, name[strings.LastIndex(name, "/")+1:])
		}
	}
	return names
}
