package reports

import (
	"fmt"
	"time"
)

// Writes is what became of the steady writes between "writes start" and "writes stop".
type Writes struct {
	Acknowledged int `json:"acknowledged"`
	// Lost counts the acknowledged writes that a member with a quorum lacks. If there
	// is no such member, it counts those that are on no disk.
	Lost int `json:"lost"`
	// Outage is the longest time in which no member acknowledged a write. It began at OutageAt.
	Outage   time.Duration `json:"outage"`
	OutageAt time.Duration `json:"outage_at"`
	Refusal  string        `json:"refusal,omitempty"` // the last reason for a failed write in that time
	Stopped  bool          `json:"stopped,omitempty"` // writes were failing at the end
	Members  []string      `json:"members,omitempty"` // the hosts whose members ran at the end
	// CertificatesLast is how long it is until the certificates of those have all expired, or zero if they have none.
	CertificatesLast time.Duration `json:"certificates_last,omitempty"`
}

func (w Writes) String() string {
	return fmt.Sprintf("%d writes acknowledged, %d lost, stopped for %.1fs at most", w.Acknowledged, w.Lost, w.Outage.Seconds())
}
