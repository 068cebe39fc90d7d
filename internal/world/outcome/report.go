package outcome

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/reports"
)

// Of returns how a run ends that err has ended, and each distinct cause if that is a failure.
// A failure without a cause of its own is told from others by the subject, which names
// what failed.
func Of(err error, subject string) (reports.Outcome, []Cause) {
	ended := reports.Outcome{Status: reports.Fail, Message: err.Error()}
	if Fatal(err) {
		ended.Status, ended.BadInput = reports.Error, !errors.Is(err, ErrHarness)
		return ended, nil
	}
	causes := causesOf(err)
	if len(causes) == 0 {
		causes = []Cause{{Kind: LineFailed, Subject: subject, Title: firstLine(err)}}
	}
	return ended, causes
}

// With adds to the failure err those of the others whose causes it lacks.
func With(err error, others ...error) error {
	for _, other := range Split(errors.Join(others...)) {
		cause, _ := CauseOf(other)
		if !slices.ContainsFunc(causesOf(err), cause.SameAs) {
			err = fmt.Errorf("%w\nalso: %w", err, other)
		}
	}
	return err
}

func causesOf(err error) (causes []Cause) {
	for _, failure := range Split(err) {
		cause, _ := CauseOf(failure)
		if !slices.ContainsFunc(causes, cause.SameAs) {
			causes = append(causes, cause)
		}
	}
	return causes
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
