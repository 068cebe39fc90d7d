package diagnose

import (
	"fmt"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/history"
)

// forwarders names those that have lately dropped traffic, if something gets no answer.
func (s *scene) forwarders() {
	if len(s.waiting) == 0 && len(s.troubled) == 0 {
		return
	}
	for _, e := range s.events {
		switch {
		case e.Kind == reports.KindForgot && e.At > s.End-strainWindow:
			s.found.add(cause{"connection-forgotten", inFault,
				"A forwarder, such as NAT or a load balancer, has forgotten a connection and tells neither end.",
				advice("Have the client send keep-alives (DialKeepAliveTime, or etcdctl's --keepalive-time) more often than the forwarder forgets. Or have the forwarder reset what it has forgotten."),
			}, fmt.Sprintf("%s at %s swallowed data", e.Host, history.Seconds(e.At)))
		case e.Kind == reports.KindNoTarget && e.At > s.End-lately:
			s.found.add(cause{"forwarder-without-target", inSymptom,
				"A forwarder, such as a load balancer, reaches none of its targets.",
				advice("Compare its targets with the addresses and ports at which the members listen."),
			}, fmt.Sprintf("%s reached none of %s", e.Host, e.Text))
		}
	}
}
