package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// This file reads the forms that name each value. They leave out what is empty,
// so a column counts as given when any member has it.

func (e *Expectation) addRow(line int) *wantRow {
	e.rows = append(e.rows, wantRow{cells{colLearner: "false"}, line})
	return &e.rows[len(e.rows)-1]
}

func (e *Expectation) give(c column) {
	if !slices.Contains(e.columns, c) {
		e.columns = append(e.columns, c)
		slices.Sort(e.columns)
	}
}

// setKey stores a named value. URLs add to those that the row has.
func (e *Expectation) setKey(row *wantRow, key, value string) error {
	c, ok := columnNamed(key)
	switch {
	case strings.EqualFold(key, "isLeader"):
		return nil
	case !ok || c == colStatus:
		return fmt.Errorf("a member has no %q; it has ID, name, peerURLs, clientURLs and isLearner", key)
	case c == colPeers || c == colClients:
		value = row.cells[c] + "," + value
	}
	e.give(c)
	return row.set(c, value)
}

func (e *Expectation) parseOldRow(line int) error {
	row, words := e.addRow(line), strings.Fields(e.text(line))
	if id, ok := strings.CutSuffix(words[0], ":"); ok && !strings.Contains(id, "=") {
		if id, ok = strings.CutSuffix(id, "[unstarted]"); ok {
			e.give(colName)
		}
		e.give(colID)
		row.cells[colID], words = id, words[1:]
	}
	for _, word := range words {
		key, value, ok := strings.Cut(word, "=")
		if !ok {
			return fmt.Errorf("%q is not KEY=VALUE; a row is \"ID: name=NAME peerURLs=URLS clientURLs=URLS\"", word)
		}
		if err := e.setKey(row, key, value); err != nil {
			return err
		}
	}
	if len(e.columns) == 0 {
		return errors.New("the row has no name or URL")
	}
	return nil
}

func (e *Expectation) parseFields(body []int) error {
	var row *wantRow
	for _, line := range body {
		key, value, _ := strings.Cut(e.text(line), ":")
		key, value = strings.Trim(key, `" `), strings.Trim(value, `" `)
		switch {
		case key == "ID":
			row, value = e.addRow(line), hexID(value)
		case slices.Contains([]string{"ClusterID", "MemberID", "Revision", "RaftTerm"}, key):
			continue
		case row == nil:
			return &TableError{line + 1, `a member begins with its "ID"`}
		}
		if err := e.setKey(row, key, value); err != nil {
			return &TableError{line + 1, err.Error()}
		}
	}
	return nil
}

// hexID respells a decimal ID as tables show it.
func hexID(text string) string {
	if id, err := strconv.ParseUint(text, 10, 64); err == nil {
		return strconv.FormatUint(id, 16)
	}
	return text
}

// A jsonStyle is what surrounds the members in JSON.
type jsonStyle struct {
	bare   bool // a list, not an object
	header json.RawMessage
}

func (e *Expectation) parseJSON(body []int) error {
	first := body[0]
	kept := make([]string, body[len(body)-1]+1)
	for _, line := range body {
		kept[line] = e.text(line)
	}
	text := strings.Join(kept, "\n")
	var list struct {
		Header  json.RawMessage
		Members []map[string]json.RawMessage
	}
	var err error
	if e.json.bare = kept[first][0] == '['; e.json.bare {
		err = json.Unmarshal([]byte(text), &list.Members)
	} else {
		err = json.Unmarshal([]byte(text), &list)
	}
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		return &TableError{1 + strings.Count(text[:max(0, syntax.Offset-1)], "\n"), "bad JSON: " + err.Error()}
	}
	if err != nil {
		return &TableError{first + 1, `the JSON is not a member list, which is {"members":[{"name":…}]}`}
	}
	e.json.header = list.Header
	for n, member := range list.Members {
		row := e.addRow(first)
		for _, key := range slices.Sorted(maps.Keys(member)) {
			value := jsonText(member[key])
			if strings.EqualFold(key, "id") && member[key][0] != '"' {
				value = hexID(value)
			}
			if err := e.setKey(row, key, value); err != nil {
				return &TableError{first + 1, fmt.Sprintf("member %d: %v", n+1, err)}
			}
		}
	}
	// In etcd's own JSON, a member without "isLearner" is a voter.
	if list.Header != nil || slices.Contains(e.columns, colID) {
		e.give(colLearner)
	}
	if len(e.rows) > 0 && len(e.columns) == 0 {
		return &TableError{first + 1, "the members have no names or URLs"}
	}
	return nil
}

// jsonText returns a string, a list of strings or another value as a cell.
func jsonText(raw json.RawMessage) string {
	var one string
	var many []string
	switch {
	case json.Unmarshal(raw, &one) == nil:
		return one
	case json.Unmarshal(raw, &many) == nil:
		return strings.Join(many, ",")
	}
	return string(raw)
}
