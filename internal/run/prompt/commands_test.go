package prompt

import (
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/language/script"
)

func TestComplete(t *testing.T) {
	s := &Session{moments: []moment{{script: &script.Script{Hosts: []string{"app", "n1", "n2"}}}}}
	for line, want := range map[string]string{
		"und": "undo", "eventually -within=1s ! healt": "healthy", "net iso": "isolate", "crash n": "n1 n2", "start n1,a": "app", "logs @l": "@leader",
	} {
		if _, choices := s.Complete(line); strings.Join(choices, " ") != want {
			t.Errorf("%q: got %v, want %s", line, choices, want)
		}
	}
}
