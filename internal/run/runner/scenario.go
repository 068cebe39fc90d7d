package runner

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/textfile"
)

// maxRead is more than vet accepts, so that it is vet that refuses a huge file.
const maxRead = 64 << 20

// A Scenario is a file that has passed vet.
type Scenario struct {
	Path   string
	Source []byte
	Script *script.Script

	call *Call // set for a scenario in Go
}

// Parse vets a scenario that need not be on disk. The error is a script.Problems.
func Parse(path string, source []byte) (*Scenario, error) {
	return ParseIn(script.Dialect{}, path, source)
}

// WithSource returns another scenario that may use the same programs and commands.
func (s *Scenario) WithSource(path string, source []byte) (*Scenario, error) {
	return ParseIn(s.Script.Dialect, path, source)
}

// ParseIn is Parse for a scenario that may use the programs and commands of a dialect.
func ParseIn(dialect script.Dialect, path string, source []byte) (*Scenario, error) {
	parsed, err := dialect.Parse(path, source)
	if err != nil {
		return nil, err
	}
	return &Scenario{Path: path, Source: source, Script: parsed}, nil
}

// Load reads and vets a scenario.
func Load(path string, dialect script.Dialect) (*Scenario, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, maxRead))
	if err != nil {
		return nil, err
	}
	scenario, err := ParseIn(dialect, path, source)
	if err != nil {
		return nil, &RefusedError{err, textfile.Clean(source)}
	}
	return scenario, nil
}

// A RefusedError is vet's refusal of a file, with the file's text.
type RefusedError struct {
	error
	Text string
}

func (e *RefusedError) Unwrap() error { return e.error }

// Name is the file's name without directory and extension.
func (s *Scenario) Name() string {
	return strings.TrimSuffix(filepath.Base(s.Path), filepath.Ext(s.Path))
}

func (s *Scenario) text() string { return textfile.Clean(s.Source) }
