package command

import (
	"crypto/rand"
	"io"
	"time"
)

// Device returns what an endless device such as /dev/urandom gives, or nil for any other name.
func Device(name string) io.Reader {
	switch name {
	case "/dev/zero":
		return device(func(b []byte) { clear(b) })
	case "/dev/urandom", "/dev/random":
		return device(func(b []byte) { _, _ = rand.Read(b) }) // the seed decides them
	}
	return nil
}

type device func([]byte)

func (fill device) Read(b []byte) (int, error) {
	const perByte = 10 * time.Nanosecond
	time.Sleep(time.Duration(len(b)) * perByte)
	fill(b)
	return len(b), nil
}
