package confine_test

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/etcdsim/etcdsim/internal/engine/realengine/confine"
)

func TestExplainStart(t *testing.T) {
	for errno, explained := range map[syscall.Errno]bool{syscall.EPERM: true, syscall.ENOSPC: true, syscall.ENOENT: false} {
		err := confine.ExplainStart(&os.PathError{Op: "fork/exec", Path: "world", Err: errno})
		if !errors.Is(err, errno) || errors.Is(err, confine.ErrUnavailable) != explained || strings.Contains(err.Error(), "sysctl") != explained {
			t.Errorf("%v: got %v", errno, err)
		}
	}
	if err := confine.ExplainStart(nil); err != nil {
		t.Errorf("nil: got %v", err)
	}
}
