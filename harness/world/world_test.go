package world

import (
	"testing"
	"testing/synctest"

	"github.com/etcdsim/etcdsim/internal/engine/enginetest"
	"github.com/etcdsim/etcdsim/internal/world/worldtest"
)

var (
	ok        = worldtest.OK
	wantError = worldtest.WantError
)

// inWorld runs f on a virtual clock, in a world of puppets that has the one-member cluster n1.
func inWorld(t *testing.T, f func(t *testing.T, w *World, e *enginetest.Engine)) {
	t.Helper()
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		e := &enginetest.Engine{}
		w, err := New(Config{Engine: e, Dir: dir})
		ok(t, err)
		defer func() { ok(t, w.Close()) }()
		ok(t, w.Cluster(ClusterOptions{}, "n1"))
		f(t, w, e)
	})
}
