package faults

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// A Harm is a way to damage a file.
type Harm string

// The harms. Each is also the second word of its script line.
const (
	Cut  Harm = "cut"  // end the file at the offset
	Zero Harm = "zero" // overwrite a range with zeros
	Flip Harm = "flip" // invert bits of a range, which the seed picks
)

// MaxFlips is the most bits that one [Damage] inverts.
const MaxFlips = 4096

// An Offset is a place in a file's content, which ends where only zeros follow: etcd allocates
// its files ahead. At most one of its fields is set.
type Offset struct {
	Bytes   Size // from the start, or if negative from the end
	Percent int  // of the content's length
}

func (o Offset) String() string {
	if o.Percent != 0 {
		return strconv.Itoa(o.Percent) + "%"
	}
	return o.Bytes.String()
}

// In returns the place in content of this length. It may lie outside that.
func (o Offset) In(length int64) int64 {
	if o.Bytes < 0 {
		return length + int64(o.Bytes)
	}
	return int64(o.Bytes) + length*int64(o.Percent)/100
}

// Damage changes a file of each host, once and durably.
type Damage struct {
	Hosts []string
	// Path is a full path on the host, or one in the member's data directory, such as member/snap/db.
	// If its last part has a *, the last name that matches is meant.
	Path   string
	Harm   Harm
	At     Offset
	Length Size // of the range; zero for the rest of the file, and for [Cut]
	Bits   int  // how many [Flip] inverts; zero for one
}

func (f Damage) String() string {
	words := []string{"disk", string(f.Harm)}
	if f.Bits > 1 {
		words = append(words, "-bits="+strconv.Itoa(f.Bits))
	}
	file := f.Path
	if strings.ContainsAny(file, " \t#$'\"") {
		file = "'" + strings.ReplaceAll(file, "'", "''") + "'"
	}
	words = append(words, list(f.Hosts), file, f.At.String())
	if f.Length != 0 {
		words = append(words, f.Length.String())
	}
	return strings.Join(words, " ")
}

// Area implements [Fault].
func (Damage) Area() Area { return AreaDisk }

// Touches implements [Fault].
func (f Damage) Touches() []string { return f.Hosts }

// Validate implements [Fault].
func (f Damage) Validate() error {
	_, badPattern := path.Match(path.Base(f.Path), "")
	switch {
	case f.Harm != Cut && f.Harm != Zero && f.Harm != Flip:
		return fmt.Errorf("unknown harm %q; want cut, zero or flip", f.Harm)
	case !path.IsAbs(f.Path) && !fs.ValidPath(f.Path) || badPattern != nil || strings.Contains(path.Dir(f.Path), "*") || strings.ContainsAny(f.Path, "\r\n"):
		return fmt.Errorf("the path is %q; want a full path on the host or one in the data directory, "+
			"with a * only in its last part, such as member/wal/*.wal", f.Path)
	case f.At.Percent < 0 || f.At.Percent > 99 || f.At.Percent != 0 && f.At.Bytes != 0 || f.At.Bytes > MaxSize || f.At.Bytes < -MaxSize:
		return fmt.Errorf("the offset is %v; want bytes from the start, bytes from the end or a percentage below 100, "+
			"such as 4096, -512 or 50%%", f.At)
	case f.Length < 0 || f.Length > MaxSize:
		return fmt.Errorf("the length is %v; want one from 1 to %v", f.Length, Size(MaxSize))
	case f.Harm == Cut && f.Length != 0:
		return errors.New("a cut takes all the rest of the file; leave out the length")
	case f.Bits < 0 || f.Bits > MaxFlips || f.Bits != 0 && f.Harm != Flip:
		return fmt.Errorf("%d bits cannot be flipped; want the harm flip, and at most %d", f.Bits, MaxFlips)
	}
	return needHosts(f.Hosts)
}
