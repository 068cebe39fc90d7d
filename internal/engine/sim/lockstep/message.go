package lockstep

// An Op says what a message is. The comments list the fields that it uses, and after
// the arrow those of its reply. A request without an arrow gets none.
type Op byte

// What the world sends.
const (
	Reply Op = iota // ID of the request, Err, and what the request's comment says
	// Begin is the first message. Words are the program, the host, the arguments and the environment.
	// Ints are the seed, the PID, and the number of arguments.
	Begin
	Console   // Handle is a standard stream that leads to the log, so that a write cannot block
	Signalled // Handle of the Notify, Ints[0] the signal
	Spoiled   // Handle is a connection on which a Send has failed
	Arm       // ID of the trap, Words[0] the package, Ints the point's index in it and the first hit
	Disarm    // ID of the trap
	Limit     // Ints the limit on open files, and the time that a point takes
	firstRequest
)

// What a guest asks about its process.
const (
	Exit       = firstRequest + iota // Ints[0] the code, Words[0] the first line of a panic
	Output                           // Handle of a console, Data
	Ready                            // etcd tells systemd so
	Embedded                         // Words are the flags of the etcd that it starts → nothing
	Spring                           // Handle of the trap → nothing, once the goroutine may go on
	Notify                           // Handle for the channel, Data the signals
	StopNotify                       // Handle
	Reset                            // Data the signals
	Kill                             // Ints the PID and the signal → nothing
	Start                            // see Launch → Ints[0] the PID
	Exec                             // see Launch → nothing, unless it fails
	Wait                             // Ints[0] the PID → Ints[0] the status
	Netlink                          // Ints the request and the family → Data
	firstFileOp
)

// What a guest asks about files. Words[0] is the path, if there is no Handle.
const (
	Getwd      = firstFileOp + iota // → Words[0]
	Chdir                           // → nothing
	Open                            // Ints the flags and the mode → Handle, Ints[0] is 1 if a descriptor was passed
	Stat                            // → Ints the mode, the size, the device and the inode
	Mkdir                           // Ints[0] the mode → nothing
	Remove                          // Ints[0] is 1 for a whole tree → nothing
	Rename                          // Words[1] the new path → nothing
	Chmod                           // Ints[0] the mode → nothing
	Pipe                            // → Ints the handles of its reading and its writing end
	ReadStream                      // Handle, Ints[0] the most to read → Data
	WriteFile                       // Handle, Data, Ints[0] the offset, Ints[1] is 1 if it may block → Ints[0] the count
	Truncate                        // Handle, Ints[0] the size → nothing
	Sync                            // Handle → nothing
	CloseFile                       // Handle → nothing
	firstSocketOp
)

// What a guest asks about sockets. One that is new is a reply with its Handle, its local and remote
// address in Words, and in Ints[0] the bytes that fit its buffer.
const (
	Dial          = firstSocketOp + iota // Words the local and the remote address → a socket
	CancelDial                           // Handle is the ID of the Dial
	Listen                               // Words[0], Ints[0] is 1 for IPv6 only → a socket
	OpenUDP                              // Words as for Dial, Ints as for Listen → a socket
	Accept                               // Handle → a socket
	Receive                              // Handle → Data, and for a datagram its sender in Words[0]
	Send                                 // Handle, Data that fits the buffer
	Write                                // Handle, Data, for a datagram perhaps Words[0] → Ints the count and the room left
	WriteDeadline                        // Handle, Ints[0] is 1 if there is one, Ints[1] the time until then
	SetOption                            // Handle, Ints the level, the name and the value
	GetOption                            // Handle, Ints the level and the name → Ints[0]
	CloseRead                            // Handle
	CloseWrite                           // Handle
	Close                                // Handle
)

// What a guest answers to an [Observe] turn.
const (
	Hits  = Close + 1 + iota // Words[0] a package with points, Data their counts as varints
	Table                    // Words a package and the list of its points
	Cover                    // Words[0] a profile of coverage, without its first line
)

// IsFileOp reports whether op is a request about files.
func (op Op) IsFileOp() bool { return op >= firstFileOp && op < firstSocketOp }

// IsSocketOp reports whether op is a request about sockets.
func (op Op) IsSocketOp() bool { return op >= firstSocketOp && op <= Close }

// A Message is a request, a reply, or news from the world.
type Message struct {
	Op     Op
	ID     int64 // of a request that wants a reply
	Handle int64 // a file or a socket; the standard streams are 0 to 2
	Ints   [4]int64
	Words  []string
	Data   []byte // in a message that was received, valid until the next turn
	Err    error
}

// NoHandle stands for a file that is closed, or that the process never had.
const NoHandle = -1

// Bit returns 1 for true.
func Bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// A Launch is a program to run.
type Launch struct {
	Path, Dir string
	Argv, Env []string
	Streams   [3]int64 // handles
}

// Message returns the request to Start or to Exec it.
func (l Launch) Message(op Op) Message {
	return Message{
		Op: op, Ints: [4]int64{l.Streams[0], l.Streams[1], l.Streams[2], int64(len(l.Argv))},
		Words: append(append([]string{l.Path, l.Dir}, l.Argv...), l.Env...),
	}
}

// Launch undoes [Launch.Message].
func (m Message) Launch() Launch {
	rest := m.Words[2:]
	return Launch{Path: m.Words[0], Dir: m.Words[1], Argv: rest[:m.Ints[3]], Env: rest[m.Ints[3]:], Streams: [3]int64(m.Ints[:3])}
}
