// Command vetworld runs "go vet" on the code that builds only under the overlay.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/etcdsim/etcdsim/internal/build/worldbuild"
)

func main() {
	scratch, err := os.MkdirTemp("", "vetworld-")
	if err == nil {
		err = worldbuild.Vet(context.Background(), scratch)
		_ = os.RemoveAll(scratch) // what vet found matters more
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println("the world passes go vet with", worldbuild.GoVersion())
}
