package script

import (
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/reports"
)

func TestASkipHidesNoFailure(t *testing.T) {
	dialect := Dialect{Commands: map[string]func(*world.World, []string) error{
		"enosys":     func(*world.World, []string) error { return syscall.ENOSYS },
		"needs-real": func(w *world.World, _ []string) error { return w.SetVersion("v3.6.0", "h") },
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
