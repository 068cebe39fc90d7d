package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Rewrite returns the text that was parsed, changed as little as its form allows so
// that it describes got: the same form, columns, row order, prompts and comments.
// Lines end in LF. It is for etcdsim's own use, and may change in any release.
func (e *Expectation) Rewrite(got Table) string {
	if e.Matches(got) {
		return strings.Join(e.lines, "\n")
	}
	partners, extra := e.pair(got)
	if e.form == formJSON || e.form == formFields {
		var ordered Table
		for _, j := range append(partners, extra...) {
			if j >= 0 {
				ordered = append(ordered, got[j])
			}
		}
		return e.rewriteWhole(ordered)
	}
	// Each line of the text turns into none, one or several.
	out := make([][]string, len(e.lines))
	for i, line := range e.lines {
		out[i] = []string{line}
	}
	draw, moved := e.rowDrawer(got, out)
	last := max(e.header, 0)
	for i, row := range e.rows {
		last = row.line
		switch j := partners[i]; {
		case j < 0:
			out[last] = nil
		case !e.sameRow(row.cells, cellsOf(got[j])):
			out[last] = []string{draw(cellsOf(got[j]), e.lines[last])}
		case moved:
			out[last] = []string{draw(row.cells, e.lines[last])}
		}
	}
	for _, j := range extra {
		out[last] = append(out[last], draw(cellsOf(got[j]), ""))
	}
	return strings.Join(slices.Concat(out...), "\n")
}

// rowDrawer returns a function that draws a row in place of an old line. If the
// columns have to move for got, it redraws the headings and borders in out and says so.
func (e *Expectation) rowDrawer(got Table, out [][]string) (draw func(row cells, old string) string, moved bool) {
	model := e.header
	if model < 0 {
		model = e.rows[0].line
	}
	margin := marginOf(e.lines[model])
	switch e.form {
	case formOld:
		return func(row cells, old string) string { return margin + e.oldRow(row, old) }, false
	case formCommas:
		return func(row cells, _ string) string {
			return margin + strings.TrimSpace(strings.Join(row.pick(e.columns), ", "))
		}, false
	}
	g := e.measure(model)
	before := slices.Clone(g.widths)
	for _, m := range got {
		widen(g.widths, [][]string{cellsOf(m).pick(e.columns)})
	}
	if moved = e.form == formAligned || !slices.Equal(before, g.widths); moved {
		for _, row := range e.rows {
			widen(g.widths, [][]string{row.pick(e.columns)})
		}
		if e.header >= 0 {
			headings := e.splitHeadings(e.text(e.header))
			widen(g.widths, [][]string{headings})
			out[e.header][0] = g.draw(headings, g.headings)
		}
		for i, line := range e.lines {
			if isBorder(e.text(i)) {
				out[i][0] = stretch(line, before, g.widths)
			}
		}
	}
	return func(row cells, _ string) string { return g.draw(row.pick(e.columns), g.rows) }, moved
}

func marginOf(line string) string {
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// A grid is the look of a table whose columns line up.
type grid struct {
	left, between, right string
	widths               []int
	headings, rows       alignment
}

func (g grid) draw(texts []string, a alignment) string {
	return strings.TrimRight(g.left+strings.Join(padCells(texts, g.widths, a), g.between)+g.right, " ")
}

// measure takes the look from one line, and the alignment from all.
func (e *Expectation) measure(model int) grid {
	line := e.lines[model]
	g := grid{left: marginOf(line), between: "  ", widths: make([]int, len(e.columns))}
	at := strings.IndexAny(line, "|│┃║")
	if e.form == formAligned || at < 0 {
		return g
	}
	r, _ := utf8.DecodeRuneInString(line[at:])
	bar := string(r)
	g.between = " " + bar + " "
	if strings.HasPrefix(e.text(model), "|") {
		g.left, g.right = g.left+bar+" ", " "+bar
	}
	// padded returns the cells of a line with their padding.
	padded := func(line int) []string {
		text := e.text(line)
		if g.right == "" {
			text = " " + text + " "
		}
		return strings.Split(strings.Trim(text, "|"), "|")
	}
	pushed := func(cell string) bool { return strings.HasPrefix(cell, "  ") && strings.TrimSpace(cell) != "" }
	for i, cell := range padded(model) {
		if i < len(g.widths) {
			g.widths[i] = max(0, utf8.RuneCountInString(cell)-2)
		}
		if pushed(cell) {
			g.headings = alignCentre
		}
	}
	// etcdctl centres its headings and pushes cells to the right.
	if g.headings == alignCentre {
		g.rows = alignRight
	}
	for _, row := range e.rows {
		if slices.ContainsFunc(padded(row.line), pushed) {
			g.rows = alignRight
		}
	}
	return g
}

// stretch lengthens each run of dashes in a border by as much as its column grew.
func stretch(border string, before, after []int) string {
	var b strings.Builder
	column, inRun := 0, false
	for _, r := range border {
		dash := strings.ContainsRune("-=─━═", r)
		if dash && !inRun && column < len(after) {
			b.WriteString(strings.Repeat(string(r), after[column]-before[column]))
			column++
		}
		inRun = dash
		b.WriteRune(r)
	}
	return b.String()
}

func (e *Expectation) oldRow(row cells, old string) string {
	unstarted := row[colName] == "" && slices.Contains(e.columns, colName) && slices.Contains(e.columns, colID)
	var words []string
	for _, c := range e.columns {
		switch {
		case c == colID && unstarted:
			words = append(words, row[c]+"[unstarted]:")
		case c == colID:
			words = append(words, row[c]+":")
		case !unstarted || row[c] != "":
			words = append(words, jsonKey(c)+"="+row[c])
		}
	}
	// A Table does not know the leader, so a row keeps what it said.
	if !unstarted && slices.ContainsFunc(e.lines, func(line string) bool { return strings.Contains(line, "isLeader=") }) {
		words = append(words, fmt.Sprint("isLeader=", strings.Contains(old, "isLeader=true")))
	}
	return strings.Join(words, " ")
}

func jsonKey(c column) string {
	return [...]string{"ID", "status", "name", "peerURLs", "clientURLs", "isLearner"}[c]
}

// rewriteWhole replaces all the members of a form that has no line for each.
func (e *Expectation) rewriteWhole(got Table) string {
	body := e.body()
	first, last := e.rows[0].line, body[len(body)-1]
	var text string
	if e.form == formJSON {
		text = e.drawJSON(got, first != last)
	} else {
		text = e.drawFields(got)
	}
	return strings.Join(slices.Concat(e.lines[:first], []string{text}, e.lines[last+1:]), "\n")
}

func (e *Expectation) drawJSON(got Table, indent bool) string {
	quote := func(s string) string {
		quoted, _ := json.Marshal(s) // a string always encodes
		return string(quoted)
	}
	// With an ID or a header this is etcd's own JSON, which is silent about voters.
	terse := e.json.header != nil || slices.Contains(e.columns, colID)
	var members []string
	for _, m := range got {
		var fields []string
		for _, c := range e.columns {
			value := cellsOf(m)[c]
			switch {
			case terse && (value == "" || c == colLearner && !m.Learner):
				continue
			case c == colID:
				value = fmt.Sprint(m.ID)
			case c == colName:
				value = quote(value)
			case c != colLearner:
				urls := splitURLs(value)
				for i := range urls {
					urls[i] = quote(urls[i])
				}
				value = "[" + strings.Join(urls, ",") + "]"
			}
			fields = append(fields, quote(jsonKey(c))+":"+value)
		}
		members = append(members, "{"+strings.Join(fields, ",")+"}")
	}
	text := "[" + strings.Join(members, ",") + "]"
	if e.json.header != nil {
		text = `{"header":` + string(e.json.header) + `,"members":` + text + "}"
	} else if !e.json.bare {
		text = `{"members":` + text + "}"
	}
	var indented bytes.Buffer
	if indent && json.Indent(&indented, []byte(text), "", "  ") == nil {
		return indented.String()
	}
	return text
}

func (e *Expectation) drawFields(got Table) string {
	var members []string
	for _, m := range got {
		var lines []string
		for _, c := range e.columns {
			switch c {
			case colID:
				lines = append(lines, fmt.Sprintf(`"ID" : %d`, m.ID))
			case colName:
				lines = append(lines, fmt.Sprintf(`"Name" : %q`, m.Name))
			case colLearner:
				lines = append(lines, fmt.Sprintf(`"IsLearner" : %t`, m.Learner))
			default:
				key := map[column]string{colPeers: "PeerURL", colClients: "ClientURL"}[c]
				for _, url := range splitURLs(cellsOf(m)[c]) {
					lines = append(lines, fmt.Sprintf("%q : %q", key, url))
				}
			}
		}
		members = append(members, strings.Join(lines, "\n"))
	}
	return strings.Join(members, "\n\n")
}
