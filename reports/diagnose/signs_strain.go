package diagnose

import (
	"cmp"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
)

// checkDisk is the cure for a member that is slow.
const checkDisk = advice("Check that etcd_disk_wal_fsync_duration_seconds stays below 10 ms in 99 of 100 cases. Give etcd an SSD that nothing else uses, and CPU and memory of its own. Until then, raise --heartbeat-interval and --election-timeout on every member.")

// strainSigns tell of a member that serves, but badly.
func strainSigns() []sign {
	return []sign{{
		cause: cause{"disk-slow", inHost, "The disk is too slow: etcd answers nothing before it is synced, and a sync has taken over a second.",
			checkDisk},
		phrases:   []string{"slow fdatasync"},
		elsewhere: []string{"sync duration of"},
		when:      serving,
	}, {
		cause: cause{"expensive-requests", inHost, "Clients read very large ranges, which takes time and memory from all other requests.",
			advice("Find the client by the key in the message. Have it read in pages with a limit, or watch instead of listing. Clear out keys that nobody needs.")},
		phrases: []string{"took too long"},
		when:    serving, least: 3, only: isLargeRead,
	}, {
		cause: cause{"disk-slow", inHost, "The member stalls for longer than its heartbeat allows, most often because the disk is too slow.",
			checkDisk},
		phrases:   []string{"failed to send out heartbeat on time", "A tick missed to fire"},
		elsewhere: []string{"server is likely overloaded"},
		doubt:     "a slow or shared disk, too little CPU, a paused or swapping machine",
		when:      serving, least: 5,
	}, {
		cause: cause{"clock-drift", inHost, "A peer's clock differs from this member's by over a second.",
			advice("Keep the clocks of all members in step with NTP. Raft does not depend on them, but certificates and JWT tokens do. A peer that stalls shows a drift of a few seconds too.")},
		phrases:   []string{"prober found high clock drift"},
		elsewhere: []string{"the clock difference against peer"},
		when:      serving,
	}, {
		cause: cause{"snapshot-timeout", inHost, "A snapshot for a member that lags takes longer to arrive than the connection allows, so the leader sends it again and again.",
			advice("Measure the bandwidth between the peers, the MTU and the receiver's disk: a connection ends after 5 seconds without progress. Lift any limit or idle timeout on that path. A smaller database arrives sooner, and a higher --snapshot-catchup-entries spares a member that lags a little.")},
		phrases:   []string{"failed to decode Raft message", "failed to save incoming database snapshot", "failed to send database snapshot"},
		elsewhere: []string{"failed to decode raft message", "failed to save KV snapshot", "failed to be sent out"},
		when:      serving, only: isCutTransfer,
	}, {
		cause: cause{"snapshot-slow", inHost, "A snapshot of the database takes long to send, to a peer or to a backup.",
			advice("Measure the bandwidth and the disk of the receiver. While it is under way the database cannot reuse its pages, and grows.")},
		phrases:   []string{"snapshotting taking too long to transfer"},
		elsewhere: []string{"snapshotting is taking more than"},
		when:      serving,
	}, {
		cause: cause{"network-slow", inHost, "The network to a connected peer is too slow for what is written, so messages are dropped.",
			advice("Measure loss and bandwidth between the peers, and give port 2380 priority over clients' traffic. Read the peer's log too: a slow disk there has the same effect.")},
		phrases: []string{"buffer is full (overloaded network)"},
		when:    serving, least: 5, only: peerIsActive,
	}}
}

// isLargeRead reports whether a slow request's answer had a megabyte or more.
func isLargeRead(l etcdlog.Line) bool {
	_, answer, _ := strings.Cut(cmp.Or(l.Get("response"), l.Msg), "range_response_count:")
	_, size, _ := strings.Cut(answer, " size:")
	const digitsOfAMegabyte = 7
	return len(size)-len(strings.TrimLeft(size, "0123456789")) >= digitsOfAMegabyte
}

// isCutTransfer reports whether a connection failed after it was made.
func isCutTransfer(l etcdlog.Line) bool {
	return !saying("dial tcp")(l) && saying("i/o timeout", "unexpected EOF", "broken pipe", "connection reset", "short read")(l)
}

func peerIsActive(l etcdlog.Line) bool { return l.Get("remote-peer-active") == "true" }
