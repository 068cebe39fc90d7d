package runtime

import "unsafe"

// SimReap destroys the goroutines of killed processes without running them, so
// that their memory can be collected. The world must be idle.
func SimReap() {
	simReapTimers()
	systemstack(func() {
		for _, gp := range allgs {
			p := gp.sim
			if p == nil || !p.dead {
				continue
			}
			if readgstatus(gp) == _Gwaiting {
				simDestroy(gp, _Gwaiting)
			}
			for !p.held.empty() {
				simDestroy(p.held.pop(), _Grunnable)
			}
		}
		for _, gp := range allgs {
			if readgstatus(gp) == _Gdead {
				gp.sim = nil // a goroutine on the free list would keep its process alive
			}
		}
	})
}

// SimOwnTimer gives a *time.Timer from AfterFunc to the calling goroutine's process.
func SimOwnTimer(t unsafe.Pointer) { (*timeTimer)(t).sim = getg().sim }

// simReapTimers drops the callbacks of killed processes. Each gRPC connection has
// one that is half an hour away, and that leads to all that its client holds.
func simReapTimers() {
	for _, entry := range getg().m.p.ptr().timers.heap {
		if t := entry.timer; t.sim != nil && t.sim.dead {
			t.stop()
			t.sim, t.arg = nil, func() {}
		}
	}
}

// simDestroy takes gp out of whatever it waits for, and frees it as gdestroy would.
func simDestroy(gp *g, status uint32) {
	switch sg := gp.waiting; {
	case sg == nil:
	case sg.c.get() != nil:
		simLeaveChannels(sg)
	case status == _Grunnable: // whoever woke it took it out
	case gp.waitreason == waitReasonSyncCondWait:
		simLeaveCond(sg)
	default:
		simLeaveSemaphore(sg)
	}
	if gp.timer != nil {
		gp.timer.stop()
	}
	pp := getg().m.p.ptr()
	casgstatus(gp, status, _Gdead)
	gcController.addScannableStack(pp, -int64(gp.stack.hi-gp.stack.lo))
	gp.sim, gp.waiting, gp.timer, gp.param, gp.labels = nil, nil, nil, nil, nil
	gp._defer, gp._panic, gp.writebuf, gp.sched.ctxt, gp.coroarg = nil, nil, nil, nil, nil
	gp.waitreason, gp.activeStackChans, gp.paniconfault = waitReasonZero, false, false
	gp.selectDone.Store(0)
	gp.parkingOnChan.Store(false)
	gfput(pp, gp)
}

// simLeaveChannels gets the first case of a channel operation or a select.
func simLeaveChannels(sg *sudog) {
	for ; sg != nil; sg = sg.waitlink {
		c := sg.c.get()
		if c.timer != nil {
			unblockTimerChan(c)
		}
		for _, q := range [...]*waitq{&c.sendq, &c.recvq} {
			for x := q.first; x != nil; x = x.next {
				if x == sg {
					q.dequeueSudoG(sg)
					break
				}
			}
		}
	}
}

func simLeaveCond(sg *sudog) {
	list := (*notifyList)(sg.elem.get())
	var prev *sudog
	for x := list.head; x != nil; prev, x = x, x.next {
		if x != sg {
			continue
		}
		if prev == nil {
			list.head = x.next
		} else {
			prev.next = x.next
		}
		if list.tail == x {
			list.tail = prev
		}
		return
	}
}

func simLeaveSemaphore(sg *sudog) {
	addr := (*uint32)(sg.elem.get())
	root := semtable.rootFor(addr)
	root.nwait.Add(-1)
	head := root.treap
	for head.elem.get() != unsafe.Pointer(addr) {
		if uintptr(unsafe.Pointer(addr)) < head.elem.uintptr() {
			head = head.prev
		} else {
			head = head.next
		}
	}
	if head == sg {
		root.dequeue(addr)
		return
	}
	prev := head
	for prev.waitlink != sg {
		prev = prev.waitlink
	}
	prev.waitlink = sg.waitlink
	if head.waittail == sg {
		head.waittail = prev
		if prev == head {
			head.waittail = nil
		}
	}
}
