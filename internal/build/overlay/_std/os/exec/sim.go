package exec

import (
	"errors"
	"runtime"
)

func (c *Cmd) Start() error {
	if runtime.SimCurrent() == nil {
		return c.stdStart()
	}
	return &Error{c.Path, errors.New("os/exec cannot work in a simulated world; register the code as a program, or call it as a function")}
}
