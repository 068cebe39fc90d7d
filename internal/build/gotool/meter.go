package gotool

import (
	"fmt"
	"strings"
	"time"
)

// newsEvery is the least time between two lines of a Meter.
const newsEvery = 5 * time.Second

// A Meter tells how far the go commands of one build have come.
type Meter struct {
	// Packages is how many the build has, or zero. It compiles fewer if Go's cache holds some.
	Packages int

	say                  func(string)
	began, said          time.Time
	downloaded, compiled int
}

// NewMeter returns a Meter that calls say now and then, and never in a short build.
func NewMeter(say func(string)) *Meter {
	now := time.Now()
	return &Meter{say: say, began: now, said: now}
}

// hear counts a line of the go command's standard error, and reports whether it was only news.
// A nil Meter keeps quiet.
func (m *Meter) hear(line string) bool {
	download := strings.HasPrefix(line, "go: downloading")
	if m == nil {
		return download
	}
	var news string
	switch {
	case download:
		m.downloaded++
		news = fmt.Sprintf("downloading module %d", m.downloaded)
	case !strings.ContainsAny(line, " \t:"): // -v names each package
		m.compiled++
		if news = fmt.Sprintf("compiling package %d", m.compiled); m.compiled <= m.Packages {
			news += fmt.Sprintf(" of at most %d", m.Packages)
		}
	default:
		return false
	}
	if now := time.Now(); now.Sub(m.said) >= newsEvery {
		m.said = now
		m.say(fmt.Sprintf("  %s, after %.0f s", news, now.Sub(m.began).Seconds()))
	}
	return true
}

// A sieve is the go command's standard error. It keeps what is not news.
type sieve struct {
	meter   *Meter
	partial string
	kept    strings.Builder
}

func (s *sieve) Write(p []byte) (int, error) {
	text := s.partial + string(p)
	end := strings.LastIndexByte(text, '\n') + 1
	for line := range strings.Lines(text[:end]) {
		if !s.meter.hear(line) {
			s.kept.WriteString(line)
		}
	}
	s.partial = text[end:]
	return len(p), nil
}

func (s *sieve) String() string { return s.kept.String() + s.partial }
