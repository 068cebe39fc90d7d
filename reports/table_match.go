package reports

import (
	"slices"
	"strconv"
	"strings"
)

// An Expectation is a member table as somebody wrote it down. It says nothing
// about row order, URL order, IDs, the leader or the columns that it leaves out.
type Expectation struct {
	columns []column // those given, in the order written
	rows    []wantRow

	// What Rewrite needs to keep the look of the text.
	lines  []string
	form   tableForm
	header int // index in lines of the headings, or -1
	json   jsonStyle
}

type wantRow struct {
	cells
	line int // index in lines
}

// Expect returns the expectation that only the same members as in t meet.
func Expect(t Table) *Expectation {
	e := &Expectation{columns: allColumns(), lines: strings.Split(t.String()+"\n", "\n"), form: formGrid, header: 1}
	for i, m := range t {
		e.rows = append(e.rows, wantRow{cellsOf(m), 3 + i})
	}
	return e
}

// Table returns the members as written, with zero values for what was left out.
func (e *Expectation) Table() Table {
	var t Table
	for _, r := range e.rows {
		id, err := strconv.ParseUint(r.cells[colID], 16, 64)
		if err != nil {
			id = 0 // a placeholder
		}
		t = append(t, Member{id, r.cells[colName], splitURLs(r.cells[colPeers]), splitURLs(r.cells[colClients]), r.cells[colLearner] == "true"})
	}
	return t
}

// Matches reports whether got meets the expectation.
func (e *Expectation) Matches(got Table) bool {
	if len(got) != len(e.rows) {
		return false
	}
	partners, _ := e.pair(got)
	for i, j := range partners {
		if j < 0 || !e.sameRow(e.rows[i].cells, cellsOf(got[j])) {
			return false
		}
	}
	return true
}

func (e *Expectation) sameRow(want, got cells) bool {
	return !slices.ContainsFunc(e.columns, func(c column) bool { return !want.agrees(got, c) })
}

// pair returns for each wanted row the index of the member that it is about, or
// -1, and the indexes of the members left over. Equal rows pair first.
func (e *Expectation) pair(got Table) (partners, extra []int) {
	partners = slices.Repeat([]int{-1}, len(e.rows))
	rows := make([]cells, len(got))
	for j, m := range got {
		extra, rows[j] = append(extra, j), cellsOf(m)
	}
	share := func(c column) func(a, b cells) bool {
		return func(a, b cells) bool { return a[c] != "" && a.agrees(b, c) }
	}
	for _, alike := range []func(a, b cells) bool{e.sameRow, share(colPeers), share(colName), share(colClients)} {
		for i, want := range e.rows {
			if partners[i] >= 0 {
				continue
			}
			if k := slices.IndexFunc(extra, func(j int) bool { return alike(want.cells, rows[j]) }); k >= 0 {
				partners[i] = extra[k]
				extra = slices.Delete(extra, k, k+1)
			}
		}
	}
	return partners, extra
}

// Diff returns "" if got matches. Otherwise it draws both tables in the wanted
// columns and order, with differing cells as >>cell<< and a note beside each row
// that has no counterpart. There is no final newline.
func (e *Expectation) Diff(got Table) string {
	if e.Matches(got) {
		return ""
	}
	type side struct {
		rows  [][]string
		notes []string
	}
	var want, have side
	add := func(s *side, row, other cells, note string) {
		texts := row.pick(e.columns)
		for i, c := range e.columns {
			if !row.agrees(other, c) {
				if texts[i] == "" {
					texts[i] = "(empty)"
				}
				texts[i] = ">>" + texts[i] + "<<"
			}
		}
		s.rows, s.notes = append(s.rows, texts), append(s.notes, note)
	}
	partners, extra := e.pair(got)
	for i, j := range partners {
		row := e.rows[i].cells
		if j < 0 {
			add(&want, row, row, " <- missing")
			continue
		}
		add(&want, row, cellsOf(got[j]), "")
		add(&have, cellsOf(got[j]), row, "")
	}
	for _, j := range extra {
		add(&have, cellsOf(got[j]), cellsOf(got[j]), " <- unexpected")
	}
	draw := func(s side) string {
		lines := drawTable(e.columns, s.rows)
		for i, note := range s.notes {
			lines[3+i] += note
		}
		return strings.Join(lines, "\n")
	}
	return "want:\n" + draw(want) + "\ngot:\n" + draw(have)
}
