// Package outcome says what an error means for a run.
//
// Every error in a world is of exactly one kind. A failure is something that etcd
// did or did not do, so "!", "try" and "eventually" may act on it. A bad scenario
// and a fault of the harness end the run at once. A failure may also carry a [Cause].
package outcome

import (
	"errors"
	"fmt"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// The three outcomes besides success. Package world exports them.
var (
	ErrFailed      = errors.New("failed")
	ErrBadScenario = errors.New("bad scenario")
	ErrHarness     = errors.New("fault of the harness")
)

// A kindError gives an error its kind without changing its text.
type kindError struct{ kind, err error }

func (e *kindError) Error() string   { return e.err.Error() }
func (e *kindError) Unwrap() []error { return []error{e.kind, e.err} }

// Failf returns a false assertion, or a request that was refused or timed out.
func Failf(format string, args ...any) error {
	return &kindError{ErrFailed, fmt.Errorf(format, args...)}
}

// Badf returns a mistake in the scenario.
func Badf(format string, args ...any) error {
	return &kindError{ErrBadScenario, fmt.Errorf(format, args...)}
}

// Bad returns err, if there is one, as a mistake in the scenario.
func Bad(err error) error {
	if err == nil {
		return nil
	}
	return &kindError{ErrBadScenario, err}
}

// Harnessf returns a fault of etcdsim or of the machine.
func Harnessf(format string, args ...any) error {
	return &kindError{ErrHarness, fmt.Errorf(format, args...)}
}

// Unsupported marks a request that this engine or this etcd cannot meet, which skips the scenario.
func Unsupported(err error) error {
	return &kindError{ErrBadScenario, &kindError{errors.ErrUnsupported, err}}
}

// errUnseen marks the failure of a check that could not look.
var errUnseen = errors.New("unseen")

// Unseen marks a failure as one of a check that could not look. It may be retried, but it does
// not show the opposite, so "!" fails too. Any other error stays as it is.
func Unseen(err error) error {
	if err == nil || Fatal(err) {
		return err
	}
	return &kindError{errUnseen, Classify(err)}
}

// IsUnseen reports whether [Unseen] has marked err.
func IsUnseen(err error) bool { return errors.Is(err, errUnseen) }

// IsUnsupported reports whether [Unsupported] has marked err. A failed assertion may wrap
// [errors.ErrUnsupported] too, as ENOSYS does.
func IsUnsupported(err error) bool {
	return errors.Is(err, ErrBadScenario) && errors.Is(err, errors.ErrUnsupported)
}

// Fatal reports whether err must end the run, where a mere failure could be retried.
func Fatal(err error) bool { return errors.Is(err, ErrBadScenario) || errors.Is(err, ErrHarness) }

// Classify counts an error of no kind, which a user's function may return, as a failure.
func Classify(err error) error {
	if err == nil || Fatal(err) || errors.Is(err, ErrFailed) {
		return err
	}
	return &kindError{ErrFailed, err}
}

// FromEngine classifies an error of the engine, if there is one.
func FromEngine(doing string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, engine.ErrUnsupported):
		return Unsupported(fmt.Errorf("%s: %w", doing, err))
	}
	return Harnessf("%s: %w", doing, err)
}
