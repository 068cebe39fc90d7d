package reports

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/textfile"
)

// maxTableRows is far above the size of any cluster.
const maxTableRows = 1000

// A TableError is a mistake in the text of a member table.
type TableError struct {
	Line   int // from 1
	Reason string
}

// Error returns "line LINE: REASON".
func (e *TableError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// A tableForm is one of the ways in which a member list is printed.
type tableForm int

const (
	formGrid    tableForm = iota // cells between bars
	formCommas                   // etcdctl's default
	formAligned                  // cells between spaces or tabs, under headings
	formOld                      // ID: name=... peerURLs=...
	formFields                   // "Name" : "n1"
	formJSON
)

// ParseTable reads what people paste from "etcdctl member list": the ASCII or
// Unicode table with or without borders, the comma-separated form, JSON, the
// output of "-w fields", or the old "ID: name=… peerURLs=…" form. Shell prompts and
// lines that start with # are skipped. Errors are of type [*TableError].
func ParseTable(data []byte) (*Expectation, error) {
	e := &Expectation{lines: strings.Split(textfile.Clean(data), "\n"), header: -1}
	body := e.body()
	var err error
	if len(body) > 0 {
		switch e.form = formOf(e.text(body[0])); e.form {
		case formJSON:
			err = e.parseJSON(body)
		case formFields:
			err = e.parseFields(body)
		default:
			err = e.parseRows(body)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case len(e.rows) == 0:
		return nil, &TableError{1, `the table has no members; paste the output of "etcdctl member list"`}
	case len(e.rows) > maxTableRows:
		return nil, &TableError{e.rows[maxTableRows].line + 1, fmt.Sprintf("the table has more than %d members", maxTableRows)}
	}
	return e, nil
}

// text returns a line without its margins and colours, and with plain bars and spaces.
func (e *Expectation) text(line int) string {
	return strings.TrimSpace(plainBars(textfile.DropColors(e.lines[line])))
}

func plainBars(line string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '│', '┃', '║':
			return '|'
		case '\u00a0':
			return ' '
		}
		return r
	}, line)
}

// body returns the indexes of the lines that hold headings or members.
func (e *Expectation) body() []int {
	var body []int
	continued := false
	for i := range e.lines {
		text := e.text(i)
		if continued || isShellLine(text) {
			continued = strings.HasSuffix(text, `\`)
		} else if text != "" && !isBorder(text) {
			body = append(body, i)
		}
	}
	return body
}

func isShellLine(text string) bool {
	if text == "" || text[0] == '|' || text[0] == '{' || text[0] == '"' {
		return false
	}
	return strings.ContainsAny(text[:1], "#$") || strings.HasPrefix(text, "```") ||
		strings.ContainsAny(text[len(text)-1:], `$#%>\`) ||
		strings.Contains(text, "etcdctl ") || strings.Contains(text, "member list")
}

func isBorder(text string) bool {
	return strings.ContainsAny(text, "-=─━═") && !strings.ContainsFunc(text, func(r rune) bool {
		return !strings.ContainsRune("+-=|: \t", r) && (r < '─' || r > '╿')
	})
}

func formOf(text string) tableForm {
	switch {
	case text[0] == '{' || text[0] == '[':
		return formJSON
	case text[0] == '"' && strings.Contains(text, `" :`):
		return formFields
	case strings.Contains(text, "|"):
		return formGrid
	case strings.Contains(text, "="):
		return formOld
	case strings.Contains(text, ","):
		return formCommas
	}
	return formAligned
}

// parseRows reads the forms that have a line for each member.
func (e *Expectation) parseRows(body []int) error {
	for n, line := range body {
		var err error
		switch text := e.text(line); {
		case e.form == formOld:
			err = e.parseOldRow(line)
		case n == 0 && (e.form == formAligned || !slices.ContainsFunc(e.split(text), isStatus)):
			e.header = line
			e.columns, err = parseHeadings(e.splitHeadings(text))
		default:
			err = e.parseRow(line)
		}
		if err != nil {
			return &TableError{line + 1, err.Error()}
		}
	}
	return nil
}

// columnNamed knows the headings of the tables and the keys of the other forms.
func columnNamed(heading string) (column, bool) {
	switch strings.NewReplacer(" ", "", "_", "", "-", "").Replace(strings.ToLower(heading)) {
	case "id":
		return colID, true
	case "status":
		return colStatus, true
	case "name":
		return colName, true
	case "peeraddrs", "peerurls", "peerurl":
		return colPeers, true
	case "clientaddrs", "clienturls", "clienturl":
		return colClients, true
	case "islearner", "learner":
		return colLearner, true
	}
	return 0, false
}

func (e *Expectation) splitHeadings(text string) []string {
	if e.form != formAligned {
		return e.split(text)
	}
	var headings []string
	for words := strings.Fields(text); len(words) > 0; {
		n := min(2, len(words))
		if _, ok := columnNamed(strings.Join(words[:n], " ")); !ok {
			n = 1
		}
		headings, words = append(headings, strings.Join(words[:n], " ")), words[n:]
	}
	return headings
}

func parseHeadings(headings []string) ([]column, error) {
	var columns []column
	for _, heading := range headings {
		c, ok := columnNamed(heading)
		switch {
		case !ok && strings.EqualFold(heading, "endpoint"):
			return nil, errors.New(`this is the output of "etcdctl endpoint"; paste that of "etcdctl member list"`)
		case !ok:
			return nil, fmt.Errorf("%q is not a column of a member table; begin with headings out of ID, STATUS, NAME, "+
				`PEER ADDRS, CLIENT ADDRS and IS LEARNER, or with a row such as "ID, started, NAME, PEER ADDRS, CLIENT ADDRS"`, heading)
		case slices.Contains(columns, c):
			return nil, fmt.Errorf("the column %s appears twice", c)
		}
		columns = append(columns, c)
	}
	if len(columns) == 0 {
		return nil, errors.New("the line has no headings")
	}
	return columns, nil
}

func isStatus(cell string) bool {
	return strings.EqualFold(cell, "started") || strings.EqualFold(cell, "unstarted")
}

func isBool(cell string) bool {
	return strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false")
}

func isURL(cell string) bool {
	return strings.Contains(cell, "://") || strings.HasPrefix(cell, "unix:") || strings.HasPrefix(cell, "unixs:")
}

// split cuts a line into trimmed cells.
func (e *Expectation) split(text string) []string {
	var texts []string
	switch {
	case e.form == formAligned:
		return e.splitAligned(text)
	case e.form == formGrid:
		texts = strings.Split(text, "|")
		// Without outer bars, one at the edge stands beside an empty cell.
		if len(texts) != len(e.columns) && text[0] == '|' {
			texts = texts[1:]
		}
		if len(texts) != len(e.columns) && text[len(text)-1] == '|' {
			texts = texts[:len(texts)-1]
		}
	case strings.Contains(text, ", "):
		// etcdctl puts a space after the comma between cells, and none between URLs.
		texts = strings.Split(text+" ", ", ")
	default:
		texts = strings.Split(text, ",")
	}
	for i := range texts {
		texts[i] = strings.Trim(texts[i], " \t\"")
	}
	return texts
}

// splitAligned finds the empty cells, which leave no trace, by what the words look like.
func (e *Expectation) splitAligned(text string) []string {
	words := strings.Fields(text)
	var texts []string
	for i, c := range e.columns {
		short := len(words) < len(e.columns)-i
		if len(words) == 0 || short && (c == colName && (isURL(words[0]) || isBool(words[0]) || isStatus(words[0])) ||
			(c == colPeers || c == colClients) && !isURL(words[0])) {
			texts = append(texts, "")
			continue
		}
		texts, words = append(texts, words[0]), words[1:]
	}
	return append(texts, words...)
}

func (e *Expectation) parseRow(line int) error {
	texts := e.split(e.text(line))
	if e.columns == nil {
		e.columns = impliedColumns(texts)
	}
	if len(texts) != len(e.columns) {
		return fmt.Errorf("the row has %d cells where the table has %d: %s", len(texts), len(e.columns), strings.Trim(fmt.Sprintf("%q", e.columns), "[]"))
	}
	row := wantRow{line: line}
	for i, c := range e.columns {
		if err := row.set(c, texts[i]); err != nil {
			return err
		}
	}
	e.rows = append(e.rows, row)
	return nil
}

// impliedColumns names the cells of a row without headings. They keep etcdctl's
// order, but may lack the ID and those at the end.
func impliedColumns(texts []string) []column {
	columns := allColumns()
	if isStatus(texts[0]) {
		columns = columns[1:]
	}
	columns = columns[:min(len(texts), len(columns))]
	if last := len(columns) - 1; columns[last] > colName && isBool(texts[last]) {
		columns[last] = colLearner
	}
	return columns
}

// set checks a cell, and stores it as cellsOf would spell it.
func (r *cells) set(c column, text string) error {
	switch c {
	case colStatus:
		if !isStatus(text) {
			return fmt.Errorf("%s is %q; it is started or unstarted", c, text)
		}
		text = strings.ToLower(text)
	case colLearner:
		if !isBool(text) {
			return fmt.Errorf("%s is %q; it is true or false", c, text)
		}
		text = strings.ToLower(text)
	case colPeers, colClients:
		urls := splitURLs(text)
		if i := slices.IndexFunc(urls, func(u string) bool { return !isURL(u) }); i >= 0 {
			return fmt.Errorf("%s holds %q; it holds URLs such as http://10.0.0.11:2380", c, urls[i])
		}
		text = strings.Join(urls, ",")
	case colID, colName, numColumns:
	}
	r[c] = text
	return nil
}
