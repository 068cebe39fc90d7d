package fuzz

import (
	"slices"
	"testing"
)

func TestAFailedAssertionIsNamedByItsCaller(t *testing.T) {
	got := functionsOf([]string{
		"go.uber.org/zap.(*Logger).Panic(...)",
		"\tgo.uber.org/zap@v1.27.1/logger.go:285",
		"go.etcd.io/etcd/pkg/v3/schedule.(*fifo).executeJob.func1(...)",
		"go.etcd.io/etcd/client/pkg/v3/verify.Verify(...)",
		"go.etcd.io/etcd/server/v3/etcdserver.verifySnapshotIndex(...)",
	})
	if want := []string{"etcdserver.verifySnapshotIndex"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
