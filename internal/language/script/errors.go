package script

import (
	"errors"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// A skipError is how "skip" ends a run. Its text is the reason.
type skipError string

func (e skipError) Error() string { return string(e) }

// isFailure reports whether err is a failed assertion: the only error that a
// prefix or known-bug may act on. An error of no kind is one.
func isFailure(err error) bool { return err != nil && !outcome.Fatal(err) && !isSkip(err) }

// isSkip reports whether err is that of "skip", or of a world that cannot do what
// was asked.
func isSkip(err error) bool {
	_, skipped := errors.AsType[skipError](err)
	return skipped || outcome.IsUnsupported(err)
}
