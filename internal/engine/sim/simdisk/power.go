package simdisk

import (
	"math/rand/v2"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// Settle makes a file durable as it is, with every change of a name above or beneath
// it. It must be called before anything but the disk itself changes that file.
func (d *Disk) Settle(name string) {
	d.settleNames(d.real(name))
	var stat syscall.Stat_t
	if syscall.Stat(d.real(name), &stat) != nil {
		return
	}
	if node := d.find(stat.Ino); node != nil {
		node.commit()
		node.stale = true
		d.forgetClean()
	}
}

// LosePower undoes as much of what was not synced as loss says, and makes the rest
// durable. No file may be open.
func (d *Disk) LosePower(loss engine.Loss, r *rand.Rand) error {
	defer d.flush()
	if loss == engine.LoseNothing {
		return nil
	}
	// Contents go first, as a file that comes back is copied.
	for _, node := range d.inodes {
		if err := node.losePower(loss, r); err != nil {
			return bare(err)
		}
	}
	d.ageNames()
	return d.undoNames(survivors(len(d.changes), loss, r))
}

func (d *Disk) flush() {
	for _, node := range d.inodes {
		node.commit()
	}
	d.forgetClean()
	d.commitNames(func(int, change) bool { return true })
}

// survivors picks how many of n changes of metadata have reached the disk. They do so in order.
func survivors(n int, loss engine.Loss, r *rand.Rand) int {
	switch {
	case n == 0 || loss == engine.LoseWrites:
		return n
	case loss == engine.LoseAll || r.IntN(3) == 0:
		return 0
	}
	return r.IntN(n + 1)
}

// losePower loses all of the file's writes, keeps all, or keeps each sector by a coin toss.
func (node *inode) losePower(loss engine.Loss, r *rand.Rand) error {
	node.age()
	if len(node.old) == 0 && len(node.resizes) == 0 {
		return nil
	}
	if kept := survivors(len(node.resizes), loss, r); kept < len(node.resizes) || loss == engine.LoseAll {
		return node.undoResizes(kept)
	}
	if len(node.old) == 0 {
		return nil
	}
	chanceKept := [...]float64{0, 0.5, 1}[r.IntN(3)]
	return node.undo(func() bool { return r.Float64() < chanceKept })
}
