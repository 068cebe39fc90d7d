package overlay

// patches lists every change to a file of the standard library. The functions
// that they call or make room for are in the _std directory.
func patches() []patch {
	var all []patch
	for _, group := range [][]patch{schedulerPatches(), replayPatches(), crashPatches(), processPatches(), alonePatches(), networkPatches(), speedPatches()} {
		all = append(all, group...)
	}
	return all
}

func schedulerPatches() []patch {
	return []patch{
		{name: "goroutine-process", reason: "each goroutine belongs to a process", pkg: "runtime", edits: []edit{
			after("	labels          unsafe.Pointer // profiler labels", "sim *SimProcess; simWork SimWork"),
			after("	newg.startpc = fn.fn", "simInherit(newg, callergp)"),
		}},
		{name: "timer-process", reason: "a timer's callback belongs to the process that set it", pkg: "time", edits: override("func AfterFunc(")},
		{name: "time-has-passed", reason: "no real clock says that work took no time, and etcd sets a ticker by one", pkg: "time", edits: override("func Since(")},
		{name: "timer-owner", reason: "a dead process's timers would keep its memory", pkg: "runtime", edits: []edit{
			after("type timer struct {", "sim *SimProcess"),
		}},
		{name: "one-thread", reason: "a second thread would preempt, and allocate at a racy moment", pkg: "runtime", edits: []edit{
			swap(`const haveSysmon = GOARCH != "wasm"`, "const haveSysmon = false"),
			swap("	lockOSThread()\n\n	if mp != &m0 {", "	getg().m.lockedInt++\n\n	if mp != &m0 {"),
		}},
		{name: "run-order", reason: "the seed orders the run queue, and frozen processes stay off it", pkg: "runtime", edits: []edit{
			swap("	if !haveSysmon && next {", "	if next && !simRunsNext(gp) {"),
			swap("	if pp.schedtick%61 == 0 && !sched.runq.empty() {", "	if simSched.steps%61 == 0 && !sched.runq.empty() {"),
			before("	if tryWakeP {\n		wakep()", "if !simAdmit(gp) { goto top }"),
		}},
		{name: "virtual-clock", reason: "the clock starts in 2026 and jumps when nothing can run", pkg: "runtime", edits: []edit{
			before("	if netpollinited() && netpollAnyWaiters() && sched.lastpoll.Load() != 0 &&", "if simIdle(pp) { goto top }"),
			swap("= 1257894000000000000", "= 1767225600000000000"),
			swap("	return faketime / 1e9, int32(faketime % 1e9), faketime", "	wall := simWallClock(); return wall / 1e9, int32(wall % 1e9), faketime"),
		}},
		{name: "count-work", reason: "a goroutine that never waits must let time pass", pkg: "runtime", edits: []edit{
			enter("func time_runtimeNow(", "simPoll(simClockWork)"),
			enter("func time_runtimeNano(", "simPoll(simClockWork)"),
			enter("func chansend(", "simPoll(simChanWork)"),
			enter("func chanrecv(", "simPoll(simChanWork)"),
			enter("func selectgo(", "simPoll(simChanWork)"),
			enter("func Gosched(", "simPoll(simYieldWork)"),
			enter("func newproc(", "simPoll(simYieldWork)"),
		}},
		{name: "shared-locks", reason: "a process that stops may not keep a package's lock from the others", pkg: "sync", edits: override(
			"func (m *Mutex) Lock(", "func (m *Mutex) TryLock(", "func (m *Mutex) Unlock(",
			"func (rw *RWMutex) Lock(", "func (rw *RWMutex) TryLock(", "func (rw *RWMutex) Unlock(",
			"func (rw *RWMutex) RLock(", "func (rw *RWMutex) TryRLock(", "func (rw *RWMutex) RUnlock(")},
		{name: "plain-runtime-output", reason: "the faketime tag frames output for the playground", pkg: "runtime", edits: []edit{
			swap("if !(fd == 1 || fd == 2) {", "if fd != ^uintptr(0) {"),
		}},
		{name: "plain-output", reason: "the faketime tag frames output for the playground", pkg: "syscall", edits: []edit{
			swap("const faketime = true", "const faketime = false"),
		}},
	}
}

func replayPatches() []patch {
	return []patch{
		{name: "seeded-choices", reason: "select and map order draw from the process's stream", pkg: "runtime", edits: []edit{
			swap("cheaprandn(uint32(norder + 1))", "uint32(SimRand() % uint64(norder+1))"),
			before("	globalRand.state.Init(*seed)", "clear(seed[:])"),
			enter("func rand() uint64", "if gp := getg(); gp == gp.m.curg { return simHashRand() }"),
			// Package initialisation may make more maps on one machine than on another.
			enter("func maps_rand() uint64", "if getg().sim == nil { return 1 }"),
		}},
		seededRand("math/rand"), seededRand("math/rand/v2"), seededRand("net"), seededRand("os"),
		{name: "own-frames", reason: "etcd logs stacks, which may not change with the simulator's source", pkg: "runtime", edits: []edit{
			within("func Callers(", "callers(skip, pc)", "simOwnFrames(pc, callers(skip, pc))"),
		}},
		{name: "seeded-crypto", reason: "crypto/rand draws from the process's stream", pkg: "crypto/internal/sysrand", edits: override("func Read(")},
		{name: "portable-hash", reason: "map order may not depend on the CPU", pkg: "runtime", onlyGo: "go1.26", edits: override("func alginit(")},
		{name: "portable-hash", reason: "map order may not depend on the CPU", pkg: "internal/runtime/maps", onlyGo: "go1.27", edits: override("func AlgInit(")},
		{name: "hash-pointers", reason: "map order may not depend on addresses", pkg: "internal/abi", edits: []edit{
			swap("	Hasher    func(", "	StdHasher func("),
		}},
		{name: "hash-pointers-inlined", reason: "these two hash a pointer without asking its type", pkg: "internal/runtime/maps", onlyGo: "go1.27", edits: []edit{
			within("func runtime_mapaccess2_fast64(", "memHash64Fallback(key, m.seed)", "simHash64(typ, key, m.seed)"),
			within("func runtime_mapassign_fast64ptr(", "memHash64Fallback(uint64((uintptr)(key)), m.seed)", "simHash64(typ, uint64(uintptr(key)), m.seed)"),
		}},
		{name: "hash-pointers-reflect", reason: "follows hash-pointers", pkg: "reflect", edits: []edit{swap("mt.Hasher = ", "mt.StdHasher = ")}},
		{name: "print-pointers", reason: "etcd logs some pointers", pkg: "fmt", edits: []edit{
			swap("		u = uintptr(value.UnsafePointer())", "		u = simAddr(value.UnsafePointer())"),
		}},
		{name: "forget-pointers", reason: "a reused address is a new pointer", pkg: "runtime", edits: []edit{
			after("		stwSwept = gcSweep(work.mode)", "simForgetFreed()"),
		}},
		{name: "no-stack-arguments", reason: "they are addresses, and stack traces get logged", pkg: "runtime", edits: override("func printArgs(")},
		{name: "collect-alone", reason: "a collection beside the run would not replay, and processes have no write barriers", pkg: "runtime", edits: []edit{
			after("	finishDebugVarsSetup()", "debug.gcstoptheworld = 2"),
		}},
		{name: "no-scavenger", reason: "its timers follow the heap's layout, and reorder others", pkg: "runtime", edits: override("func (s *scavengerState) wake(")},
		{name: "one-cpu", reason: "libraries size their pools by the CPU count", pkg: "runtime", edits: override("func NumCPU(")},
	}
}

func seededRand(pkg string) patch {
	return patch{name: "seeded-numbers", reason: "they draw from the process's stream, also in the harness", pkg: pkg, edits: []edit{
		swap("runtime_rand runtime.rand\n", "runtime_rand runtime.SimRand\n"),
	}}
}

func crashPatches() []patch {
	return []patch{
		{name: "crash-one-process", reason: "a panic, fatal error, bad address or stack overflow ends one process", pkg: "runtime", edits: []edit{
			before("	preprintpanics(&p)\n\n	fatalpanic(&p)", "simPanic(p.arg)"),
			enter("func fatal(", "simFatal(s)"),
			after("			panicmemAddr(gp.sigcode1)\n		}\n		print(\"unexpected fault address \", hex(gp.sigcode1), \"\\n\")", `simFatal("fault")`),
			before("		if inUserArenaChunk(gp.sigcode1) {", `simFatal("fault")`),
			after("	if newsize > maxstacksize || newsize > maxstackceiling {", "simOverflow(gp)"),
		}},
	}
}

func processPatches() []patch {
	return []patch{
		{name: "process-identity", reason: "exit, host name and directory are the process's own", pkg: "os", edits: override(
			"func Exit(", "func Hostname(", "func Getwd(", "func Chdir(")},
		{name: "user-identity", reason: "a run may not depend on who makes it", pkg: "syscall", edits: override(
			"func Getuid(", "func Geteuid(", "func Getgid(", "func Getegid(", "func Getppid(", "func Umask(")},
		{name: "shared-runtime", reason: "a process may not give the runtime a second thread, or its own times to collect", pkg: "runtime", edits: []edit{
			enter("func LockOSThread(", "if SimGuest() != nil { return }"),
			enter("func GOMAXPROCS(", "if SimGuest() != nil { return 1 }"),
			enter("func SetDefaultGOMAXPROCS(", "if SimGuest() != nil { return }"),
			enter("func setGCPercent(", "if SimGuest() != nil { return 100 }"),
			enter("func setMemoryLimit(", "if SimGuest() != nil { return 1<<63 - 1 }"),
			enter("func syscall_Exit(", "simExit(code)"),
		}},
		{name: "same-text-in-every-build", reason: "protobuf varies its text by a hash of the program's file", pkg: "os", edits: override("func Executable(")},
		{name: "children", reason: "they and their pipes are simulated too", pkg: "os", edits: append(
			override("func StartProcess(", "func findProcess(", "func (p *Process) wait(", "func Pipe("),
			after("type file struct {", "simStream bool"))},
		{name: "find-programs", reason: "they are those of the host", pkg: "os/exec", edits: []edit{
			swap(`path := os.Getenv("PATH")`, "path := simPath()"),
			swap("err = unix.Eaccess(file, unix.X_OK)", "_, err = unix.X_OK, syscall.ENOSYS"),
		}},
		{name: "host-paths", reason: "paths lead into the host's root", pkg: "os", edits: override(
			"func OpenFile(", "func openDir(", "func Stat(", "func Lstat(", "func Mkdir(", "func Remove(", "func RemoveAll(",
			"func Rename(", "func Chmod(", "func Truncate(")},
		{name: "host-files", reason: "the disk sees every write and sync, and the process its own streams", pkg: "os", edits: override(
			"func (f *File) read(", "func (f *File) write(", "func (f *File) pwrite(", "func (f *File) Truncate(", "func (f *File) Sync(",
			"func (f *File) Close(", "func (f *File) Stat(", "func (f *File) readdir(", "func (f *File) readFrom(", "func (f *File) writeTo(")},
		{name: "same-on-every-file-system", reason: "they differ in how they seek, and in a directory's order", pkg: "os", edits: append(
			override("func (f *File) seek("), after("type file struct {", "simListed string; simPlain bool"))},
		{name: "no-machine-limits", reason: "etcd sizes its listeners by ulimit, and reports it", pkg: "syscall", onlyOS: "linux", edits: []edit{
			before("	var errno uintptr\n	r1, r2, errno = linux.Syscall6(", "if simAsksMachine(trap) { return simAnswer(trap, a2, a4) }"),
		}},
		{name: "path-guard", reason: "any other use of a path is refused", pkg: "syscall", edits: override("func BytePtrFromString(")},
		{name: "environment", reason: "each process has its own", pkg: "syscall", edits: override(
			"func Getenv(", "func Setenv(", "func Unsetenv(", "func Clearenv(", "func Environ(")},
		{name: "self-signal", reason: "etcd ends by sending itself SIGTERM", pkg: "syscall", edits: override("func Getpid(", "func Kill(")},
		{name: "exec", reason: "a process may turn into another program of its host", pkg: "syscall", edits: override("func Exec(")},
		{name: "signal-handlers", reason: "each process has its own", pkg: "os/signal", edits: override(
			"func Notify(", "func Stop(", "func Ignore(", "func Reset(")},
		{name: "sync-and-mmap", reason: "syncs go to the disk, and a dead process's mappings are released", pkg: "syscall", onlyOS: "linux", edits: []edit{
			enter("func Syscall(", "if simTrapped(trap) { return simSyscall(trap, a1, a2, a3, 0, 0, 0) }"),
			enter("func Syscall6(", "if simTrapped(trap) { return simSyscall(trap, a1, a2, a3, a4, a5, a6) }"),
		}},
	}
}

// alonePatches serve a simulated process that is an OS process of its own.
func alonePatches() []patch {
	return []patch{
		{name: "attach-first", reason: "it must join its world before a package looks around, and say when it leaves", pkg: "runtime", edits: []edit{
			before("	last := lastmoduledatap // grab", "simInitEarly()"),
			before("	fn := main_main //", "SimMainStarts()"),
			before("	exitHooksRun := false", "simExit(0)"),
		}},
		{name: "no-finalizers", reason: "they would run outside the process", pkg: "runtime", edits: []edit{
			enter("func SetFinalizer(", "if simAlone { return }"),
			enter("func AddCleanup[", "if simAlone { return Cleanup{} }"),
		}},
	}
}

func networkPatches() []patch {
	return []patch{
		{name: "socket-field", reason: "etcd insists on *net.TCPConn, so the real type carries the simulated socket", pkg: "net", edits: []edit{
			after("type netFD struct {", "sim simSocket"),
		}},
		{name: "sockets", reason: "every socket is simulated", pkg: "net", edits: override(
			"func socket(", "func (p *ipStackCapabilities) probe(", "func (fd *netFD) accept(", "func (fd *netFD) Close(",
			"func (fd *netFD) Read(", "func (fd *netFD) Write(", "func (fd *netFD) writeBuffers(", "func spliceFrom(", "func sendFile(",
			"func (fd *netFD) closeRead(", "func (fd *netFD) closeWrite(",
			"func (fd *netFD) SetDeadline(", "func (fd *netFD) SetReadDeadline(", "func (fd *netFD) SetWriteDeadline(",
			"func (fd *netFD) readFromInet4(", "func (fd *netFD) readFromInet6(", "func (fd *netFD) readMsgInet4(", "func (fd *netFD) readMsgInet6(",
			"func (fd *netFD) writeToInet4(", "func (fd *netFD) writeToInet6(", "func (fd *netFD) writeMsg(",
			"func (c *rawConn) Control(", "func (c *rawConn) Read(")},
		{name: "socket-options", reason: "they go to the simulated socket", pkg: "internal/poll", edits: append(
			override("func (fd *FD) SetsockoptInt(", "func (fd *FD) SetsockoptLinger("),
			after("type FD struct {", "Sim syscall.SimOptions"),
		)},
		{name: "raw-socket-options", reason: "gRPC sets options by descriptor", pkg: "syscall", onlyOS: "linux", edits: []edit{
			within("func Syscall6(", "	runtime_entersyscall()", "if trap == SYS_SETSOCKOPT || trap == SYS_GETSOCKOPT "+
				"{ return simSockopt(trap, a1, a2, a3, unsafe.Pointer(a4), a5) };runtime_entersyscall()"),
		}},
		{name: "routes", reason: "interfaces and routes are the host's", pkg: "syscall", onlyOS: "linux", edits: override("func NetlinkRIB(")},
		{name: "raw-read", reason: "gRPC reads by descriptor", pkg: "syscall", edits: override("func Read(")},
		{name: "call-guard", reason: "a process may not reach the machine, and etcd 3.5 opens a socket as it is initialised", pkg: "syscall", onlyOS: "linux", edits: []edit{
			enter("func RawSyscall6(", "if simForbidden(trap) { return simRefuse(trap) };if trap == SYS_SOCKET { return ^uintptr(0), 0, EAFNOSUPPORT }"),
		}},
	}
}

func speedPatches() []patch {
	return []patch{
		{name: "larger-stacks", reason: "most of etcd's goroutines outgrow the default at once", pkg: "runtime", edits: append(
			override("func gcComputeStartingStackSize("),
			swap("var startingStackSize uint32 = fixedStack", "var startingStackSize uint32 = 8192"),
		)},
		{name: "remembered-frames", reason: "every log line and every stack that grows looks up the same few frames", pkg: "runtime", edits: []edit{
			swap("	entries [2][8]pcvalueCacheEnt", "	entries [1024][4]pcvalueCacheEnt"),
			swap("	pcvalueCache pcvalueCache", ""),
			swap("cache := &mp.pcvalueCache\n		// The cache can", "cache := &simFrames\n		// The cache can"),
			swap("cache := &mp.pcvalueCache\n				cache.inUse++", "cache := &simFrames\n				cache.inUse++"),
			swap("	if !skipCache {", "	if !skipCache && simOneThread() {"),
			swap("			} else {\n				mp := acquirem()", "			} else if simOneThread() {\n				mp := acquirem()"),
		}},
		{name: "plain-locks", reason: "one thread needs no atomic instructions", pkg: "runtime", edits: []edit{
			enter("func lock2(", "if simOneThread() { simLock(l); return }"),
			enter("func unlock2(", "if simOneThread() { simUnlock(l); return }"),
		}},
		{name: "remembered-handshakes", reason: "members that refuse each other shake hands ten times a second on every stream", pkg: "crypto/tls", edits: append(
			override("func keyExchangeForCurveID(", "func X509KeyPair("),
			swap("certs[i], err = x509.ParseCertificate(asn1Data)", "certs[i], err = simParse(asn1Data)"),
			swap("globalCertCache.newCert(asn1Data)", "simParse(asn1Data)"),
		)},
		{name: "remembered-signatures", reason: "each handshake checks the same chain", pkg: "crypto/ecdsa", edits: override("func SignASN1(", "func VerifyASN1(")},
		{name: "huge-pages", reason: "page faults are a quarter of a short run", pkg: "runtime", onlyOS: "linux", edits: []edit{
			within("func sysMapOS(", "	setVMAName(", "simHugePages(v, n);setVMAName("),
		}},
	}
}
