package world

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// The three outcomes besides success. Test for them with [errors.Is].
var (
	// ErrFailed marks an assertion that is false, or an operation that was refused,
	// timed out or exited non-zero. Only this kind is worth negating or retrying.
	ErrFailed = errors.New("failed")
	// ErrBadScenario marks a call that makes no sense, such as one for an unknown
	// host. If the engine lacks what it asks for, it is [errors.ErrUnsupported] too.
	ErrBadScenario = errors.New("bad scenario")
	// ErrHarness marks a fault of etcdsim or of the machine.
	ErrHarness = errors.New("fault of the harness")
)

// outcome gives an error its kind without changing its text.
type outcome struct{ kind, err error }

func (o *outcome) Error() string   { return o.err.Error() }
func (o *outcome) Unwrap() []error { return []error{o.kind, o.err} }

func failf(format string, args ...any) error {
	return &outcome{ErrFailed, fmt.Errorf(format, args...)}
}

func badf(format string, args ...any) error {
	return &outcome{ErrBadScenario, fmt.Errorf(format, args...)}
}

func harnessf(format string, args ...any) error {
	return &outcome{ErrHarness, fmt.Errorf(format, args...)}
}

func unsupported(err error) error {
	return &outcome{ErrBadScenario, &outcome{errors.ErrUnsupported, err}}
}

// fatal reports whether err must end the run, where a mere failure could be retried.
func fatal(err error) bool { return errors.Is(err, ErrBadScenario) || errors.Is(err, ErrHarness) }

// classify counts an error of no kind, which a user's function may return, as a failure.
func classify(err error) error {
	if err == nil || fatal(err) || errors.Is(err, ErrFailed) {
		return err
	}
	return &outcome{ErrFailed, err}
}

// engineError classifies an error of the engine, if there is one.
func engineError(doing string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, engine.ErrUnsupported):
		return unsupported(fmt.Errorf("%s: %w", doing, err))
	}
	return harnessf("%s: %w", doing, err)
}

// withoutPath strips the paths from a file error, since they may be the machine's.
func withoutPath(err error) error {
	var (
		path *fs.PathError
		link *os.LinkError
	)
	switch {
	case errors.As(err, &path):
		return withoutPath(path.Err)
	case errors.As(err, &link):
		return withoutPath(link.Err)
	}
	return err
}
