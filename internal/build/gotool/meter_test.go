package gotool

import (
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestAMeterCountsNewsAndKeepsErrors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var said []string
		s := &sieve{meter: NewMeter(func(line string) { said = append(said, line) })}
		s.meter.Packages = 9
		for _, chunk := range []string{"go: downloading a v1\n", "go: downloading b v1\nfmt\nnet/", "http\n", "# os\nos/file.go:1: wrong\nos\nend"} {
			time.Sleep(3 * time.Second)
			_, _ = io.WriteString(s, chunk)
		}
		if want := []string{"  downloading module 2, after 6 s", "  compiling package 3 of at most 9, after 12 s"}; !slices.Equal(said, want) {
			t.Errorf("said %q, want %q", said, want)
		}
		if got, want := s.String(), "# os\nos/file.go:1: wrong\nend"; got != want {
			t.Errorf("kept %q, want %q", got, want)
		}
	})
}
