package diagnose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// Guesses returns the guesses of a failed run that bear on its failure. First come those
// that share a flag, variable, path, name or address with the failure or its diagnosis.
// Then come those about a host that does not serve, and those about no host.
func Guesses(r *reports.Result) []reports.Guess {
	all := guessesIn(r.Events)
	if len(all) == 0 {
		return nil
	}
	told := r.Message
	for _, d := range r.Diagnosis {
		told += "\n" + d.Cause + "\n" + strings.Join(d.Evidence, "\n")
	}
	suspects, terms := suspectHosts(r, told), termsOf(told)
	var named, local, general []reports.Guess
	for _, g := range all {
		switch {
		case slices.ContainsFunc(termsOf(g.Text), func(term string) bool { return slices.Contains(terms, term) }):
			named = append(named, g)
		case len(g.Hosts) == 0:
			general = append(general, g)
		case slices.ContainsFunc(g.Hosts, func(host string) bool { return slices.Contains(suspects, host) }):
			local = append(local, g)
		}
	}
	return slices.Concat(named, local, general)
}

// guessesIn joins the guesses that have the same text.
func guessesIn(events []reports.Event) (all []reports.Guess) {
	line, places := 0, map[string]int{}
	for _, e := range events {
		if e.Kind == reports.KindStep {
			line = e.Line
		}
		if e.Kind != reports.KindGuess {
			continue
		}
		i, known := places[e.Text]
		if !known {
			i = len(all)
			places[e.Text], all = i, append(all, reports.Guess{Line: line, Text: e.Text})
		}
		if e.Host != "" && !slices.Contains(all[i].Hosts, e.Host) {
			all[i].Hosts = append(all[i].Hosts, e.Host)
		}
	}
	return all
}

// suspectHosts returns the hosts that the failure names, and the members that do not serve.
// If that is nobody, it returns those that the failing line names.
func suspectHosts(r *reports.Result, told string) []string {
	var suspects, onLine []string
	inFailure, inCommand := wordPattern.FindAllString(told, -1), wordPattern.FindAllString(r.Command, -1)
	for _, h := range history.Build(r.Events).Hosts {
		if slices.Contains(inFailure, h.Name) || h.Last(history.Etcd) != nil && !h.Now().State.Serving() {
			suspects = append(suspects, h.Name)
		}
		if slices.Contains(inCommand, h.Name) {
			onLine = append(onLine, h.Name)
		}
	}
	if len(suspects) == 0 {
		return onLine
	}
	return suspects
}

var (
	wordPattern = regexp.MustCompile(`\w+(?:[-./]\w+)*`)
	termPattern = regexp.MustCompile(`[-./_]`)
)

// termsOf returns the words of a text that are no plain English. A variable of etcd counts as its flag.
func termsOf(text string) (terms []string) {
	for _, word := range wordPattern.FindAllString(text, -1) {
		if termPattern.MatchString(word) {
			terms = append(terms, strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(word, "ETCD_")), "_", "-"))
		}
	}
	return terms
}
