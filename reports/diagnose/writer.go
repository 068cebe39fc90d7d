package diagnose

import (
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
)

// generic reports whether programs other than etcd log the sign too.
func (s *sign) generic() bool {
	return strings.HasPrefix(s.id, "dns-") || s.depth == inTLS || slices.Contains([]string{
		"listen-address", "port-in-use", "disk-full", "disk-error", "file-missing", "tls-bad-file",
		"etcd-panic", "peer-refuses", "peer-silent", "tls-refused", "disk-read-only", "too-many-files", "out-of-memory",
		"no-answer", "connection-dropped", "request-too-large", "client-pings", "jwt-key-differs",
	}, s.id)
}

// foreign reports whether syslog gives a line with a sign to another program. Under the tag
// of what may start etcd, only an error that any program could have is foreign.
func foreign(line etcdlog.Line, sg *sign) bool {
	if line.Tag == "" || strings.Contains(line.Tag, "etcd") {
		return false
	}
	if sg.id == "out-of-memory" && strings.Contains(line.Msg, "etcd") {
		return false // the kernel or systemd tells of it
	}
	containerID := len(line.Tag) == 12 && strings.Trim(line.Tag, "0123456789abcdef") == ""
	starter := containerID || strings.HasSuffix(line.Tag, ".sh") ||
		slices.Contains([]string{"sh", "bash", "env", "docker", "podman", "nerdctl", "rkt", "k3s", "rke2"}, line.Tag)
	return !starter || sg.generic() && line.Level != etcdlog.Fatal
}

// provesEtcd reports whether a line with a sign, or with none, shows that a log is etcd's.
func provesEtcd(line etcdlog.Line, sg *sign) bool {
	if sg == nil {
		// A stack trace names the module.
		return line.Time != "" || line.Tag == "" && (strings.HasPrefix(line.Msg, "go.etcd.io/") || strings.HasPrefix(line.Msg, "github.com/coreos/etcd/"))
	}
	return !sg.generic() || line.Time != "" ||
		slices.ContainsFunc([]string{"etcd", ":2379", ":2380"}, func(word string) bool { return strings.Contains(line.Tag+line.Msg, word) })
}
