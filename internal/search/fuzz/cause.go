package fuzz

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/etcdsim/etcdsim/reports"
)

// A cause is what two failures share if they count as one finding.
type cause struct {
	key   string // without hosts, numbers and other accidents
	title string // one line, for people
}

var accidents = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{.*\}|\[[^\]]*\]|"[^"]*[0-9][^"]*"|\S+://\S+|[\w.:/-]*[0-9][\w.:/-]*|\b[a-f]{8,}\b`)
})

// causeOf goes by the first line of the message, which names the root cause if
// the world knows one, and for a panic by the functions that it came from.
func causeOf(result *reports.Result) cause {
	lines := strings.Split(result.Message, "\n")
	// A scenario in Go may have logged before it failed.
	title := lines[max(0, slices.IndexFunc(lines, func(line string) bool {
		return strings.Contains(line, " panicked: ") || strings.HasPrefix(line, `oracle "`)
	}))]
	title = regexp.MustCompile(`^(still failing after|failed after) [^:]*: `).ReplaceAllString(title, "")

	var hosts []string
	for _, e := range result.Events {
		if e.Kind == reports.KindHost {
			hosts = append(hosts, e.Host)
		}
	}
	words := strings.FieldsFunc(accidents().ReplaceAllString(title, " "), func(r rune) bool { return strings.ContainsRune(" ,:;`", r) })
	key := strings.Join(slices.DeleteFunc(words, func(word string) bool { return slices.Contains(hosts, word) }), " ")
	if _, text, ok := strings.Cut(title, " panicked: "); ok {
		if frames := panicFrames(result.Events, text); len(frames) > 0 {
			key, title = key+" in "+strings.Join(frames, " "), title+", in "+frames[0]
		}
	}
	return cause{key, title}
}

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
