package etcdlog

import (
	"fmt"
	"strings"
)

// Brief returns the message with the fields that tell most, and its error last.
func (l Line) Brief() string {
	var b strings.Builder
	b.WriteString(l.Msg)
	for _, f := range l.Fields {
		switch f.Key {
		case "remote-peer-id", "remote-peer-id-from", "remote-addr", "address", "url", "host", "path", "target",
			"local-member-cluster-id", "remote-peer-cluster-id", "environment-variable", "conflicting-flag",
			"data-dir", "file", "alarm", "took", "reason", "requested-member-add", "exceeded-duration", "clock-drift",
			"response", "signal", "used", "limit":
			if f.Value != "" {
				fmt.Fprintf(&b, " %s=%s", f.Key, f.Value)
			}
		}
	}
	if err := l.Get("error"); err != "" {
		b.WriteString(": " + strings.ReplaceAll(err, "\n", "; "))
	}
	return b.String()
}
