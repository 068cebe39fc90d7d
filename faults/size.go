package faults

import (
	"fmt"
	"strconv"
)

// A Size is a number of bytes.
type Size int64

// A Rate is a number of bytes in each second.
type Rate int64

// MaxSize is the most that a size, an offset or a second's worth of a rate may be.
const MaxSize = 1 << 40

// split returns s in the largest unit that holds it exactly.
func (s Size) split() (count, unit string) {
	for _, u := range []struct {
		name  string
		bytes Size
	}{{"GiB", 1 << 30}, {"GB", 1e9}, {"MiB", 1 << 20}, {"MB", 1e6}, {"kB", 1e3}, {"KiB", 1 << 10}} {
		if s != 0 && s%u.bytes == 0 {
			return strconv.FormatInt(int64(s/u.bytes), 10), u.name
		}
	}
	return strconv.FormatInt(int64(s), 10), ""
}

// String returns the size as a script has it, such as 64MiB or 100.
func (s Size) String() string {
	count, unit := s.split()
	return count + unit
}

func (s Size) words() string {
	count, unit := s.split()
	if unit == "" {
		unit = "bytes"
	}
	return count + " " + unit
}

// String returns the rate as a script has it, such as 1MB/s.
func (r Rate) String() string {
	count, unit := Size(r).split()
	if unit == "" {
		unit = "B"
	}
	return count + unit + "/s"
}

func (r Rate) words() string { return Size(r).words() + "/s" }

func needRate(r Rate) error {
	if r < 1 || r > MaxSize {
		return fmt.Errorf("the rate is %v; want one from 1B/s to %v, such as 1MB/s", r, Rate(MaxSize))
	}
	return nil
}
