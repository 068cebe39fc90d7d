package sim

import (
	"bytes"
	"io/fs"
	"os"
	"syscall"

	"github.com/etcdsim/etcdsim/internal/engine/sim/lockstep"
	"github.com/etcdsim/etcdsim/internal/engine/sim/sched"
)

func (r *remote) serveFile(m lockstep.Message) {
	file := r.files[m.Handle]
	if file == nil {
		file = sched.NewStream("") // which no process has
	}
	switch {
	case m.Op == lockstep.Sync:
		r.later(m, func() lockstep.Message { return result(0, r.SyncFile(file)) })
	case m.Op == lockstep.ReadStream:
		r.later(m, func() lockstep.Message {
			b := make([]byte, min(m.Ints[0], pipeSize))
			n, err := r.ReadStream(file, b)
			return lockstep.Message{Data: b[:n], Err: err}
		})
	case m.Op == lockstep.WriteFile && m.Ints[1] != 0:
		data := bytes.Clone(m.Data)
		r.later(m, func() lockstep.Message { return result(r.WriteFile(file, data, m.Ints[0])) })
	default:
		r.reply(m, r.answerFile(m, file))
	}
}

func (r *remote) answerFile(m lockstep.Message, file *os.File) lockstep.Message {
	switch m.Op {
	case lockstep.Getwd:
		return lockstep.Message{Words: []string{r.Getwd()}}
	case lockstep.Chdir:
		return result(0, r.Chdir(m.Words[0]))
	case lockstep.Open:
		return r.open(m.Words[0], int(m.Ints[0]), fs.FileMode(m.Ints[1]))
	case lockstep.Stat:
		info, err := r.Stat(m.Words[0])
		if err != nil {
			return result(0, err)
		}
		stat := info.Sys().(*syscall.Stat_t)
		return lockstep.Message{Ints: [4]int64{int64(stat.Mode), stat.Size, int64(stat.Dev), int64(stat.Ino)}}
	case lockstep.Mkdir:
		return result(0, r.Mkdir(m.Words[0], fs.FileMode(m.Ints[0])))
	case lockstep.Remove:
		return result(0, r.Remove(m.Words[0], m.Ints[0] != 0))
	case lockstep.Rename:
		return result(0, r.Rename(m.Words[0], m.Words[1]))
	case lockstep.Chmod:
		return result(0, r.Chmod(m.Words[0], fs.FileMode(m.Ints[0])))
	case lockstep.Pipe:
		reader, writer := r.Pipe()
		return lockstep.Message{Ints: [4]int64{r.keepFile(reader), r.keepFile(writer)}}
	case lockstep.WriteFile:
		return result(r.WriteFile(file, m.Data, m.Ints[0]))
	case lockstep.Truncate:
		return result(0, r.TruncateFile(file, m.Ints[0]))
	case lockstep.CloseFile:
		if m.Handle > 2 {
			delete(r.files, m.Handle)
		}
		return result(0, r.CloseFile(file))
	}
	panic("a guest sent an unknown request")
}

func (r *remote) keepFile(f *os.File) (handle int64) {
	if fd, ok := standardFD(f); ok {
		return int64(fd)
	}
	handle = r.newHandle()
	r.files[handle] = f
	return handle
}

func (r *remote) open(name string, flag int, perm fs.FileMode) lockstep.Message {
	f, err := r.OpenFile(name, flag, perm)
	if err != nil {
		return result(0, err)
	}
	onDisk := r.p.streamOf(f) == nil
	if e := r.p.host.engine; onDisk {
		e.outside(func() {
			if err := r.GiveFile(int(f.Fd())); err != nil {
				e.endWorld(err)
			}
		})
	}
	return lockstep.Message{Handle: r.keepFile(f), Ints: [4]int64{lockstep.Bit(onDisk)}}
}
