package harness

import (
	"fmt"
	"os"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// RecordFact lets a program tell an oracle something, which reads it with World.Facts. A program
// that does not import this package writes a line to /dev/etcdsim/facts.
func RecordFact(format string, args ...any) error { return note(engine.FactsFile, format, args) }

// FailRun lets a program fail its run at once. A program that does not import this package
// writes a line to /dev/etcdsim/fail.
func FailRun(format string, args ...any) error { return note(engine.FailFile, format, args) }

func note(file, format string, args []any) error {
	f, err := os.OpenFile(file, os.O_WRONLY, 0)
	if err != nil {
		return fmt.Errorf("only a program in a world can speak to the harness: %w", err)
	}
	defer f.Close()
	_, err = fmt.Fprintf(f, format, args...)
	return err
}
