package step

import (
	"strconv"

	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// Stall is "stall".
type Stall struct {
	Host  string
	Stall supervise.Stall
}

func (s Stall) String() string {
	o := s.Stall
	return line("stall", at(o.At), option("-for="+duration(o.Repeat), o.Repeat > 0), option("-then="+string(o.Then), o.Then != ""),
		lossOption(o.Loss), option("-down="+duration(o.Down), o.Down > 0), s.Host, duration(o.Length))
}

// Apply arms the point, and returns at once.
func (s Stall) Apply(t Target) error { return t.Stall(s.Host, s.Stall) }

func at(cue supervise.At) string {
	return line("-at="+cue.Point, option("-hit="+strconv.Itoa(cue.Hit), cue.Hit > 1))
}

// Unstall is "unstall".
type Unstall struct{}

func (Unstall) String() string { return "unstall" }

// Apply ends every stall.
func (Unstall) Apply(t Target) error {
	t.Unstall()
	return nil
}
