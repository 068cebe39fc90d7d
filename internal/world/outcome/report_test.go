package outcome

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestEveryDistinctCauseIsReported(t *testing.T) {
	ended := fmt.Errorf("line 3: %w", errors.Join(Durability.Failf("lost"), Revisions.Failf("skipped")))
	got, causes := Of(With(ended, nil, Durability.Failf("lost again"), Frame("", Panicked.Failf("boom"), " hint")), "")
	if len(causes) != 3 || causes[0].Kind != Durability || causes[1].Kind != Revisions || causes[2].Kind != Panicked {
		t.Errorf("got %+v", causes)
	}
	if !strings.HasSuffix(got.Message, "skipped\nalso: boom") {
		t.Errorf("got %q", got.Message)
	}
}
