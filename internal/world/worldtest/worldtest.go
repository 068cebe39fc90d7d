// Package worldtest lets a test of one part of a world stand on a supervisor of puppets,
// without the other parts.
package worldtest

import (
	"errors"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/etcdsim/etcdsim/internal/engine/enginetest"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
	"github.com/etcdsim/etcdsim/internal/world/workdir"
)

// A Fixture is a supervisor with the hosts n1 and n2, on which nothing runs yet.
type Fixture struct {
	*supervise.Supervisor
	Puppets *enginetest.Engine
}

// Run calls f on a virtual clock.
func Run(t *testing.T, f func(t *testing.T, fx Fixture)) {
	t.Helper()
	files, err := workdir.Open(t.TempDir())
	OK(t, err)
	defer files.Close()
	synctest.Test(t, func(t *testing.T) {
		puppets := &enginetest.Engine{}
		sv := supervise.New(supervise.Config{Engine: puppets, Files: files})
		defer sv.Close()
		OK(t, sv.AddHost("n1", []netip.Addr{netip.MustParseAddr("10.0.0.11")}))
		OK(t, sv.AddHost("n2", []netip.Addr{netip.MustParseAddr("10.0.0.12")}))
		f(t, Fixture{sv, puppets})
	})
}

// OK demands no error.
func OK(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError demands an error of exactly one kind.
func WantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
	for _, k := range []error{outcome.ErrFailed, outcome.ErrBadScenario, outcome.ErrHarness} {
		if errors.Is(err, k) != errors.Is(kind, k) {
			t.Fatalf("error %q: is %q = %v, want only %q", err, k, errors.Is(err, k), kind)
		}
	}
}
