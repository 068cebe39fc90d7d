package script

import (
	"errors"
	"fmt"

	"github.com/etcdsim/etcdsim/harness/world"
)

// A kindError is one of the world's kinds of error, with a text of its own.
// An error of no kind is a failed assertion.
type kindError struct{ kind, err error }

func (e *kindError) Error() string   { return e.err.Error() }
func (e *kindError) Unwrap() []error { return []error{e.kind, e.err} }

func badf(format string, args ...any) error {
	return &kindError{world.ErrBadScenario, fmt.Errorf(format, args...)}
}

func harnessf(format string, args ...any) error {
	return &kindError{world.ErrHarness, fmt.Errorf(format, args...)}
}

// errSkip is the kind of error with which "skip" ends a run.
var errSkip = errors.New("skip")

// isFailure reports whether err is a failed assertion: the only error that a
// prefix or known-bug may act on.
func isFailure(err error) bool {
	return err != nil && !errors.Is(err, world.ErrBadScenario) && !errors.Is(err, world.ErrHarness) && !errors.Is(err, errSkip)
}

// isSkip reports whether err is that of "skip", or of a world that cannot do what
// was asked. A failed assertion may wrap [errors.ErrUnsupported] too, as ENOSYS does.
func isSkip(err error) bool {
	return errors.Is(err, errSkip) || errors.Is(err, world.ErrBadScenario) && errors.Is(err, errors.ErrUnsupported)
}
