package runtime

// SimPoints are the points that the build has put into one package.
type SimPoints struct {
	Package string
	Table   string // a line for each point
	// Hits counts each point's hits. While a count is negative, each hit calls SimAtPoint.
	Hits []int64
}

// SimAllPoints is complete once packages are initialised.
var SimAllPoints []*SimPoints

// SimAtPoint gets the count of the point that the calling goroutine is at.
var SimAtPoint func(hits *int64)

// SimAddPoints is for package initialisation.
func SimAddPoints(pkg, table string, hits []int64) {
	SimAllPoints = append(SimAllPoints, &SimPoints{pkg, table, hits})
}

// SimHit is what a point calls while its count is negative.
func SimHit(hits *int64) { heapBits{}.nextArena(hits) }

type heapBits struct{}

// nextArena is out of line, so that a point is only a few instructions. It has the one name whose
// calls the compiler counts as cheap. Under any other, no function with a point would be inlined.
//
//go:noinline
func (heapBits) nextArena(hits *int64) { SimAtPoint(hits) }

// simOwnFrames drops the simulator's frames from the bottom of a whole stack. A
// process would log them, and a real one has none.
func simOwnFrames(pcs []uintptr, n int) int {
	if n == 0 || n == len(pcs) || SimGuest() == nil {
		return n
	}
	const sim = "github.com/etcdsim/etcdsim/internal/engine/sim"
	last := n - 1 // goexit
	for ; last > 0; last-- {
		name := FuncForPC(pcs[last-1] - 1).Name()
		if len(name) <= len(sim) || name[:len(sim)] != sim || name[len(sim)] == '_' {
			break
		}
	}
	pcs[last] = pcs[n-1]
	return last + 1
}
