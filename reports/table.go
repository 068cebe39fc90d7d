package reports

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Member is one row of a member table.
type Member struct {
	ID         uint64   `json:"id"`
	Name       string   `json:"name"` // empty until the member has started
	PeerURLs   []string `json:"peer_urls"`
	ClientURLs []string `json:"client_urls"`
	Learner    bool     `json:"learner"`
}

// A Table is the membership that one member believes in.
type Table []Member

// String draws the table in its own order as "etcdctl member list -w table" does,
// without a final newline.
func (t Table) String() string {
	var rows [][]string
	for _, m := range t {
		rows = append(rows, cellsOf(m).pick(allColumns()))
	}
	return strings.Join(drawTable(allColumns(), rows), "\n")
}

// A column is one of etcdctl's, in its order.
type column int

const (
	colID column = iota
	colStatus
	colName
	colPeers
	colClients
	colLearner
	numColumns
)

func allColumns() []column {
	return []column{colID, colStatus, colName, colPeers, colClients, colLearner}
}

func (c column) String() string {
	return [...]string{"ID", "STATUS", "NAME", "PEER ADDRS", "CLIENT ADDRS", "IS LEARNER"}[c]
}

// cells are a member as text. URLs are joined by commas.
type cells [numColumns]string

func cellsOf(m Member) cells {
	return cells{
		strconv.FormatUint(m.ID, 16), statusOf(m.Name), m.Name,
		strings.Join(m.PeerURLs, ","), strings.Join(m.ClientURLs, ","), strconv.FormatBool(m.Learner),
	}
}

func statusOf(name string) string {
	if name == "" {
		return "unstarted"
	}
	return "started"
}

func (r cells) pick(columns []column) []string {
	picked := make([]string, len(columns))
	for i, c := range columns {
		picked[i] = r[c]
	}
	return picked
}

// agrees reports whether two rows say the same in a column. IDs always do.
func (r cells) agrees(other cells, c column) bool {
	switch c {
	case colID:
		return true
	case colPeers, colClients:
		a, b := splitURLs(r[c]), splitURLs(other[c])
		slices.Sort(a)
		slices.Sort(b)
		return slices.Equal(a, b)
	default:
		return r[c] == other[c]
	}
}

func splitURLs(cell string) []string {
	if cell == "" {
		return nil
	}
	return strings.FieldsFunc(cell, func(r rune) bool { return r == ',' || r == ' ' })
}

// drawTable returns a border, the headings, a border, the rows and a border.
func drawTable(columns []column, rows [][]string) []string {
	headings, widths := make([]string, len(columns)), make([]int, len(columns))
	for i, c := range columns {
		headings[i] = c.String()
	}
	widen(widths, append([][]string{headings}, rows...))
	border := "+"
	for _, w := range widths {
		border += strings.Repeat("-", w+2) + "+"
	}
	draw := func(row []string, a alignment) string {
		return "| " + strings.Join(padCells(row, widths, a), " | ") + " |"
	}
	lines := []string{border, draw(headings, alignCentre), border}
	for _, row := range rows {
		lines = append(lines, draw(row, alignRight))
	}
	return append(lines, border)
}

// An alignment is how many halves of a cell's spare room go on its left.
type alignment int

const (
	alignLeft alignment = iota
	alignCentre
	alignRight
)

func widen(widths []int, rows [][]string) {
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
}

func padCells(row []string, widths []int, a alignment) []string {
	padded := make([]string, len(row))
	for i, cell := range row {
		spare := max(0, widths[i]-utf8.RuneCountInString(cell))
		left := spare * int(a) / 2
		padded[i] = strings.Repeat(" ", left) + cell + strings.Repeat(" ", spare-left)
	}
	return padded
}
