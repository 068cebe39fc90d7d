package supervise

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// A logFile is where a run logs in place of its console. It is read when someone needs its lines.
type logFile struct {
	mu     sync.Mutex // taken before Supervisor.mu
	name   string     // in the work directory; "" if there is no file to follow
	offset int64      // of the first byte that is yet to be read
	lost   bool       // it was removed or cut, perhaps with lines that were not read
}

// followLogFile skips what earlier runs have written.
func (r *Run) followLogFile(cfg etcdconf.Config) {
	f := &r.logFile
	f.mu.Lock()
	defer f.mu.Unlock()
	f.name, f.offset = "", 0
	if file := cfg.LogFile(); file != "" {
		f.name = r.Host.File(cfg.Dir, file)
		data, _ := r.sv.Files.ReadFile(f.name) // it need not exist yet
		f.offset = int64(len(data))
	}
}

// readLogFile adds the file's new lines to the run's log. After the last call, the file is a later run's.
func (r *Run) readLogFile(last bool) {
	f := &r.logFile
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.name == "" {
		return
	}
	// The byte before the offset shows that the file has not shrunk.
	var data []byte
	overlap := min(f.offset, 1)
	err := r.sv.Files.ReadAt(f.name, func(file io.ReaderAt) (err error) {
		data, err = io.ReadAll(io.NewSectionReader(file, f.offset-overlap, math.MaxInt64))
		return err
	})
	if f.offset > 0 && (err != nil || len(data) == 0) {
		f.offset, f.lost = 0, true
	} else if err == nil {
		data = data[overlap:]
		for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
			f.offset += int64(len(line))
			r.keep(line)
		}
	}
	if last {
		f.name = ""
	}
}

// logGap reads the log file, and then says why the run's log may lack a line that etcd had
// to say. It returns "" if the log is whole.
func (r *Run) logGap() string {
	r.readLogFile(false)
	r.logFile.mu.Lock()
	lost := r.logFile.lost
	r.logFile.mu.Unlock()
	switch cfg := r.Config(); {
	case !r.IsMember():
		return ""
	case !cfg.LogsToConsole() && cfg.LogFile() == "":
		return fmt.Sprintf("its log goes to %s, where nothing can read it; add stderr to --log-outputs", cfg.Get("log-outputs"))
	case lost, cfg.LogFile() != "" && cfg.Get("log-rotation-config-json") != "":
		return fmt.Sprintf("its log file %s may have been cut or rotated; add stderr to --log-outputs", cfg.LogFile())
	case cfg.QuietedBy() != "":
		return fmt.Sprintf("%s hides lines; set the level to info", cfg.QuietedBy())
	}
	return ""
}

// noMatch is the failure to find a line, in a log with that gap.
func noMatch(gap, format string, args ...any) error {
	if gap == "" {
		return outcome.Failf(format, args...)
	}
	return outcome.Unseen(outcome.Failf("%s\n%s", fmt.Sprintf(format, args...), gap))
}

// checkCue refuses a cue that the run could pass unnoticed.
func (r *Run) checkCue(cue Cue) error {
	line, isLine := cue.(Line)
	if cfg := r.Config(); isLine && r.IsMember() && !cfg.LogsToConsole() {
		return outcome.Badf("%s cannot be stopped at `%s`, as its log goes only to %s; add stderr to --log-outputs",
			r.Service, line.Pattern, cfg.Get("log-outputs"))
	}
	return nil
}

// announce prepares to follow a run that is about to start a program or an embedded etcd, and tells the observers.
func (r *Run) announce() {
	sv := r.sv
	if cfg := r.Config(); r.IsMember() {
		r.followLogFile(cfg)
		head := r.Host.walHead(cfg)
		r.Restored = head.Restored
		r.memberID.Store(head.MemberID)
	}
	sv.mu.Lock()
	waits := append([]*Wait(nil), r.Service.waits...)
	sv.mu.Unlock()
	for _, w := range waits {
		if err := r.checkCue(w.cue); err != nil {
			sv.Abort(err)
		}
	}
	for _, o := range sv.observers {
		o.Starting(r)
	}
}
