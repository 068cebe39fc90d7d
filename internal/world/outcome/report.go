package outcome

import (
	"errors"
	"strings"

	"github.com/etcdsim/etcdsim/reports"
)

// Of returns how a run ends that err has ended, and the cause if that is a failure.
// A failure without a cause of its own is told from others by the subject, which names
// what failed.
func Of(err error, subject string) (reports.Outcome, Cause) {
	ended := reports.Outcome{Status: reports.Fail, Message: err.Error()}
	if Fatal(err) {
		ended.Status, ended.BadInput = reports.Error, !errors.Is(err, ErrHarness)
		return ended, Cause{}
	}
	cause, ok := CauseOf(err)
	if !ok {
		cause = Cause{Kind: LineFailed, Subject: subject, Title: firstLine(err)}
	}
	return ended, cause
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
