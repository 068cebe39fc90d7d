package supervise

import (
	"errors"
	"io"
	"path"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/etcd/etcddata"
)

// readAt passes a file, as a process with cfg would spell it, to read.
func (h *Host) readAt(cfg etcdconf.Config, name string, read func(io.ReaderAt) error) error {
	return h.sv.Files.ReadAt(h.File(cfg.Dir, name), read)
}

// DataFile returns the name in the work directory of a full path on the host, or of one in the
// member's data directory. There member/wal stands for the directory of the WAL, wherever that is.
func (h *Host) DataFile(name string) string {
	cfg := h.Member().Config()
	if file, inWAL := strings.CutPrefix(name, "member/wal/"); inWAL {
		name = cfg.WALDir() + "/" + file
	} else if !path.IsAbs(name) {
		name = cfg.DataDir() + "/" + name
	}
	return h.File(cfg.Dir, name)
}

// walHead reads the oldest WAL file. Without one, the head is zero.
func (h *Host) walHead(cfg etcdconf.Config) (head etcddata.Head) {
	for _, entry := range h.sv.Files.List(h.walDir(cfg)) {
		if strings.HasSuffix(entry.Name(), ".wal") {
			_ = h.readAt(cfg, cfg.WALDir()+"/"+entry.Name(), func(file io.ReaderAt) error {
				head = etcddata.ReadHead(file)
				return nil
			})
			break
		}
	}
	return head
}

// MemberID returns the ID in the run's WAL, or zero while it has none.
func (r *Run) MemberID() uint64 {
	if r.memberID.Load() == 0 && r.IsLive() {
		r.memberID.Store(r.Host.walHead(r.Config()).MemberID)
	}
	return r.memberID.Load()
}

// Store reads the database of the service's member, which need not run.
func (s *Service) Store(opts etcddata.Options) (store etcddata.Store, err error) {
	const tries = 10
	cfg := s.Config()
	for range tries {
		err = s.Host.readAt(cfg, cfg.DataDir()+"/member/snap/db", func(file io.ReaderAt) (err error) {
			store, err = etcddata.ReadStore(file, opts)
			return err
		})
		if !errors.Is(err, etcddata.ErrBusy) {
			break
		}
	}
	return store, err
}
