//go:build !go1.27

package runtime

func alginit() {
	for i := range hashkey {
		hashkey[i] = uintptr(bootstrapRand())
	}
}
