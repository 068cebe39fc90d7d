package fuzz

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/etcdsim/etcdsim/internal/textfile"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

const (
	causePrefix = "# cause: "
	// headerFrames is how many functions of a panic's stack a header shows.
	headerFrames = 8
)

// A savedCause is the line of a finding's header that later campaigns read, so its fields stay as they are.
type savedCause struct {
	Kind    outcome.Kind `json:"kind"`
	Subject string       `json:"subject,omitempty"`
	Quote   string       `json:"quote,omitempty"`
	Frames  string       `json:"frames,omitempty"`
	Needs   ingredients  `json:"needs,omitempty"`
}

// header returns the opening comment of a finding.
func header(foundBy, etcd string, why cause) string {
	text := fmt.Sprintf("# Found by %s on etcd %s:\n# %s\n", oneLine(foundBy), oneLine(etcd), oneLine(why.title))
	if functions := functionsOf(why.stack); len(functions) > 0 {
		text += "# stack: " + strings.Join(functions[:min(len(functions), headerFrames)], " < ") + "\n"
	}
	k := why.key
	saved, _ := json.Marshal(savedCause{k.kind, k.subject, k.quote, k.frames, why.needs}) // it holds only strings
	return text + causePrefix + string(saved) + "\n"
}

// readHeader returns the cause in the opening comment of a file, or nil. With an error it returns the line.
func readHeader(source []byte) (saved *cause, line int, err error) {
	var above string
	for text := range strings.Lines(textfile.Clean(source)) {
		line++
		text = strings.TrimSpace(text)
		if text != "" && !strings.HasPrefix(text, "#") {
			break
		}
		fields, ok := strings.CutPrefix(text, causePrefix+"{")
		if !ok {
			if !strings.HasPrefix(text, "# stack: ") {
				above = strings.TrimSpace(strings.TrimPrefix(text, "#"))
			}
			continue
		}
		var c savedCause
		if err := json.Unmarshal([]byte("{"+fields), &c); err != nil {
			return nil, line, err
		}
		if c.Kind == "" {
			return nil, line, errors.New("it has no kind")
		}
		return &cause{key: causeKey{c.Kind, c.Subject, c.Quote, c.Frames}, title: above, needs: c.Needs}, line, nil
	}
	return nil, 0, nil
}
