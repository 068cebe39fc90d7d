package script

import (
	"fmt"
	"slices"
	"strings"
)

// A Problem is one reason why a scenario cannot run.
type Problem struct {
	File    string
	Line    int // zero if it concerns the whole file
	Message string
}

// String has the form that editors follow: FILE:LINE: MESSAGE.
func (p Problem) String() string {
	if p.Line == 0 {
		return fmt.Sprintf("%s: %s", p.File, p.Message)
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// Problems is the error of Parse, in the order of the file.
type Problems []Problem

// Error returns one line for each problem.
func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// problemList collects the problems of one file.
type problemList struct {
	file string
	list Problems
}

func (l *problemList) addf(line int, format string, args ...any) {
	switch {
	case len(l.list) < maxProblems:
		l.list = append(l.list, Problem{l.file, line, fmt.Sprintf(format, args...)})
	case len(l.list) == maxProblems:
		l.list = append(l.list, Problem{l.file, line, "too many problems; the rest are not shown"})
	}
}

func (l *problemList) full() bool { return len(l.list) > maxProblems }

func (l *problemList) err() error {
	if len(l.list) == 0 {
		return nil
	}
	slices.SortStableFunc(l.list, func(a, b Problem) int { return a.Line - b.Line })
	return l.list
}

// show quotes a user's word for a message, and cuts a long one short.
func show(word string) string {
	const longest = 60
	if len(word) > longest {
		word = strings.ToValidUTF8(word[:longest], "") + "..."
	}
	return fmt.Sprintf("%q", word)
}

// suggest proposes the candidate that word is probably a slip for, or else
// returns the way out that it was given.
func suggest(word string, candidates []string, otherwise string) string {
	const longest = 80 // the cost grows with the square of the length
	if len(word) > longest {
		return otherwise
	}
	best, least := "", min(len(word)/3+1, 3)+1
	for _, c := range candidates {
		if diff := len(c) - len(word); diff >= least || -diff >= least {
			continue
		}
		if d := editDistance(strings.ToLower(word), strings.ToLower(c)); d < least && d < len(c) {
			best, least = c, d
		}
	}
	if best == "" {
		return otherwise
	}
	return fmt.Sprintf("did you mean %q?", best)
}

// editDistance counts the bytes to insert, delete or change to turn a into b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// either lists alternatives as a sentence does.
func either(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}
