package outcome

import "errors"

// A framedError is an error with words around it that say nothing of what went wrong.
type framedError struct {
	before string
	err    error
	after  string
}

func (e *framedError) Error() string { return e.before + e.err.Error() + e.after }
func (e *framedError) Unwrap() error { return e.err }

// Frame puts words around err that would be the same for any other error, such as
// how long it was retried, or a hint.
func Frame(before string, err error, after string) error { return &framedError{before, err, after} }

// Frames returns the words that [Frame] has put around err, outermost first.
func Frames(err error) (words []string) {
	for {
		framed, ok := errors.AsType[*framedError](err)
		if !ok {
			return words
		}
		words, err = append(words, framed.before, framed.after), framed.err
	}
}
