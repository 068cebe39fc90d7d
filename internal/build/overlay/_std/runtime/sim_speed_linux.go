package runtime

import "unsafe"

// simHugeBudget is how much of the heap may still get huge pages. A short run
// touches most of this much. Beyond it they would mostly back buffers that etcd never fills.
var simHugeBudget = 96 << 20

func simHugePages(v unsafe.Pointer, n uintptr) {
	if n >= 2<<20 && simHugeBudget > 0 {
		simHugeBudget -= int(n)
		madvise(v, n, _MADV_HUGEPAGE)
	}
}
