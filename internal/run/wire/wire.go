// Package wire is what a runner and its world say to each other. Both ends are
// built from the same sources, so the format is free to change.
//
// The world reads one Request from standard input, and writes frames to
// descriptor 3. Everything that only observes a run, such as -v or a report,
// happens on the runner's side, where it cannot change the run.
package wire

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/points"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/reports"
)

// FrameFD is the world's descriptor for frames.
const FrameFD = 3

// CallVariable tells a test binary which Go scenario to play, as "INDEX TEST".
const CallVariable = "ETCDSIM_CALL"

// A Request is one run.
type Request struct {
	Source     []byte // the scenario file
	Seed       uint64
	Choices    *schedule.Schedule // if set, they overrule the seed's, and the reply has those that were made
	Dir        string             // the work directory, if the world does not start in it
	Etcd       string             // the release
	Update     bool
	Open       bool                       // as in script.Dialect
	Coverage   bool                       // the reply says which points were reached
	ListPoints bool                       // the reply has the table of points, and nothing runs
	Until      *outcome.Cause             // the run may end once a panic or breach of this kind and subject has shown
	TimeLimit  time.Duration              // of the world's own time
	Binaries   map[string]engine.Binaries // for the real engine
	Lockstep   engine.Lockstep            // for the simulator
}

// A Reply is the world's last word.
type Reply struct {
	Outcome  reports.Outcome
	Causes   []outcome.Cause   // of a failure, or of the known bug that showed
	CutShort bool              // it ended for Request.Until
	Tables   map[string]string // for an update: the new text of archive files
	Trace    string
	Packets  uint64
	Counts   points.Counts `json:",omitempty"`
	Points   points.Table  `json:",omitempty"`
	Choices  *schedule.Schedule
	Need     *engine.Need // if set, the run has no outcome, and must begin again
	Profiles []string     // of users' code, as lines for "go tool cover"
	File     string       // the source file in which a Go scenario ended
}

// A Frame is an event, the reply, or neither: a sign of life.
type Frame struct {
	At    time.Duration
	Event *reports.Event
	Reply *Reply
}

type frameKind byte

const (
	tickFrame frameKind = iota
	// Log lines and queries are most of the stream, so they skip JSON.
	logFrame
	queryFrame
	eventFrame
	replyFrame
)

const (
	headerSize   = 1 + 8 + 4
	maxFrameSize = 256 << 20
)

// A Writer writes frames. It is safe for concurrent use. After an error, its
// methods do nothing and Tick and Reply return that error.
type Writer struct {
	mu  sync.Mutex
	out *bufio.Writer
}

// NewWriter returns a Writer that buffers for w.
func NewWriter(w io.Writer) *Writer { return &Writer{out: bufio.NewWriterSize(w, 32<<10)} }

func (w *Writer) write(kind frameKind, at time.Duration, flush bool, parts ...string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	header := append(w.out.AvailableBuffer(), byte(kind))
	header = binary.LittleEndian.AppendUint64(header, uint64(at))
	_, err := w.out.Write(binary.LittleEndian.AppendUint32(header, uint32(size)))
	for _, part := range parts {
		_, err = w.out.WriteString(part)
	}
	if flush {
		err = w.out.Flush()
	}
	return err
}

// Event sends a step at once, so that the runner knows where a stuck world is.
func (w *Writer) Event(e reports.Event) {
	if e.Kind == reports.KindLog {
		_ = w.write(logFrame, e.At, false, e.Host, "\x00", e.Program, "\x00", e.Text)
		return
	}
	if q := e.Query; e.Kind == reports.KindQuery {
		// Names and records are in zone syntax, which escapes a NUL.
		fields := append([]string{e.Host, q.Name, q.Type, q.Result, strconv.FormatBool(q.Spoiled), q.Delay.String(), strconv.FormatBool(q.Cached)}, q.Answers...)
		_ = w.write(queryFrame, e.At, false, strings.Join(fields, "\x00"))
		return
	}
	data, _ := json.Marshal(e) // an event holds nothing that JSON refuses
	_ = w.write(eventFrame, e.At, e.Kind == reports.KindStep || e.Kind == reports.KindStart, string(data))
}

// Tick says that time passes.
func (w *Writer) Tick(at time.Duration) error { return w.write(tickFrame, at, true) }

// Reply ends the stream.
func (w *Writer) Reply(at time.Duration, reply Reply) error {
	data, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	return w.write(replyFrame, at, true, string(data))
}

// Read reads the next frame.
func Read(r *bufio.Reader) (Frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return Frame{}, err
	}
	frame := Frame{At: time.Duration(binary.LittleEndian.Uint64(header[1:]))}
	size := binary.LittleEndian.Uint32(header[9:])
	if size > maxFrameSize {
		return frame, errors.New("the world sent a frame that is too large")
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(r, data); err != nil {
		return frame, err
	}
	switch frameKind(header[0]) {
	case tickFrame:
		return frame, nil
	case logFrame:
		host, rest, _ := strings.Cut(string(data), "\x00")
		program, text, _ := strings.Cut(rest, "\x00")
		frame.Event = &reports.Event{At: frame.At, Kind: reports.KindLog, Host: host, Program: program, Text: text}
		return frame, nil
	case queryFrame:
		f := strings.Split(string(data), "\x00")
		if len(f) < 7 {
			return frame, errors.New("the world sent half a query")
		}
		query := &reports.Query{Name: f[1], Type: f[2], Result: f[3], Spoiled: f[4] == "true", Cached: f[6] == "true", Answers: f[7:]}
		query.Delay, _ = time.ParseDuration(f[5])
		frame.Event = &reports.Event{At: frame.At, Kind: reports.KindQuery, Host: f[0], Query: query}
		return frame, nil
	case eventFrame:
		return frame, json.Unmarshal(data, &frame.Event)
	case replyFrame:
		return frame, json.Unmarshal(data, &frame.Reply)
	}
	return frame, errors.New("the world sent a frame of an unknown kind")
}
