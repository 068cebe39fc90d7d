package hunt

import (
	"encoding/binary"
	"math/rand/v2"
)

// dice is a random stream that is unrelated to the others of its seed, and to those of the next seed.
type dice struct{ *rand.Rand }

func newDice(seed uint64) dice {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	return dice{rand.New(rand.NewChaCha8(key))}
}

func (d dice) chance(p float64) bool { return d.Float64() < p }

type odds[T any] struct {
	value  T
	chance float64
}

// oneOf picks one value. The chances add up to 1.
func oneOf[T any](d dice, choices []odds[T]) T {
	roll := d.Float64()
	for _, c := range choices {
		if roll < c.chance {
			return c.value
		}
		roll -= c.chance
	}
	return choices[0].value
}

// someOf takes each value by its own chance, and at least one.
func someOf[T any](d dice, choices []odds[T]) (some []T) {
	for len(some) == 0 {
		for _, c := range choices {
			if d.chance(c.chance) {
				some = append(some, c.value)
			}
		}
	}
	return some
}
