package diagnose

import (
	"fmt"
	"strings"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// units finds the members that are down because systemd has stopped them, or will not start them.
func (s *scene) units() {
	for _, m := range s.members {
		if m.Now().State != history.Down {
			continue
		}
		since := m.Last(history.Etcd).From
		for _, e := range s.events {
			if e.Kind != reports.KindUnit || e.Host != m.Name || e.At < since || !strings.HasPrefix(e.Text, history.Etcd+" on ") {
				continue
			}
			if c, ok := unitCause(e.Text); ok {
				s.found.add(c, fmt.Sprintf("at %s: %s", history.Seconds(e.At), e.Text))
			}
		}
	}
}

// probes blames a pod's probe that the failure names. That counts only if nothing is wrong with the cluster.
func (s *scene) probes() {
	_, failure := s.lastStep()
	for line := range strings.Lines(failure) {
		if strings.Contains(line, " probe that ") || containsAny(line, "as its liveness probe", "as its startup probe") {
			s.found.add(cause{"probe-fails", inNotice, "A probe of the pod fails, and nothing else is known to be wrong.",
				advice("Compare its command, or its port, path and scheme, with what the image has and what etcd serves."),
			}, strings.TrimSpace(line))
		}
	}
}

// unitCause returns the cause that the text of a unit's event tells, if any.
func unitCause(text string) (cause, bool) {
	switch {
	case strings.Contains(text, "at the start limit"):
		return cause{"unit-start-limit", inProcess,
			"etcd was started more often than its unit allows, so systemd has given up on it, whatever Restart= says.",
			advice("Mend whatever ends it, then run `systemctl reset-failed` and start it. To have systemd keep trying, set StartLimitIntervalSec=0."),
		}, true
	case strings.Contains(text, "waits for a sign that cannot come"):
		return cause{"unit-never-ready", inConfig,
			"The unit's Type= waits for a sign that this command never gives, so systemd stops etcd at the start timeout.",
			advice("Set Type=simple, or run etcd itself under Type=notify."),
		}, true
	case strings.Contains(text, "its start timed out"):
		return cause{"unit-start-timeout", inProcess,
			"Under Type=notify etcd counts as started only once it has joined a quorum. It had none by the start timeout, so systemd stopped it.",
			advice("Start enough members at the same time, or set TimeoutStartSec=infinity."),
		}, true
	}
	return cause{}, false
}
