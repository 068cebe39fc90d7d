package syscall

// SimOptions are the options of a simulated socket.
type SimOptions interface {
	SetOption(level, name, value int) error
	Option(level, name int) int
}

// SimRouter is a simulated process's view of its host's interfaces and routes.
type SimRouter interface {
	NetlinkRIB(request, family int) ([]byte, error)
}

// simFirstLent is above every real descriptor.
const simFirstLent = 1 << 30

var simLent []SimOptions // by descriptor; nil where free

// SimLend calls f with a descriptor that is good for setsockopt and getsockopt on s.
func SimLend(s SimOptions, f func(fd uintptr)) {
	i := 0
	for i < len(simLent) && simLent[i] != nil {
		i++
	}
	if i == len(simLent) {
		simLent = append(simLent, nil)
	}
	simLent[i] = s
	defer func() { simLent[i] = nil }()
	f(uintptr(simFirstLent + i))
}
