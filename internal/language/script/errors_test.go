package script

import (
	"strings"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

func TestALineThatTheEngineCannotRunSkipsTheWholeScript(t *testing.T) {
	s := mustParse(t, "host h 10.0.0.1\nexists h/a\nclock h +1h")
	if got := s.Run(nil, RunOptions{Engine: engine.Real}).Outcome; got.Status != reports.Skip || !strings.Contains(got.Message, "line 3 needs") {
		t.Errorf("got %+v", got)
	}
}

func TestASkipHidesNoFailure(t *testing.T) {
	dialect := Dialect{Commands: map[string]func(*world.World, []string) error{
		"enosys":     func(*world.World, []string) error { return syscall.ENOSYS },
		"needs-real": func(*world.World, []string) error { return outcome.Unsupported(engine.ErrUnsupported) },
	}}
	for text, want := range map[string]reports.Status{
		"needs-real": reports.Skip,
		"enosys":     reports.Fail,
		"flags h --panic\nstart h\nsleep 1s\nneeds-real": reports.Fail,
	} {
		s, err := dialect.Parse("s", []byte("host h 10.0.0.1\n"+text))
		if err != nil {
			t.Fatal(err)
		}
		t.Chdir(t.TempDir())
		synctest.Test(t, func(t *testing.T) {
			w, err := world.New(world.Config{Engine: echoEngine{}, Dir: "."})
			if err != nil {
				t.Fatal(err)
			}
			if got := s.Run(w, RunOptions{Engine: engine.Sim}).Outcome; got.Status != want {
				t.Errorf("%q: want %s, got %+v", text, want, got)
			}
			if err := w.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}
