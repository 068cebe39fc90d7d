package systemd

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Skeleton returns a unit with the service's restart policy and rules, which runs etcd
// with args. It is written from parsed values, and holds no flag or variable of the service.
func (s *Service) Skeleton(args string) string {
	var b strings.Builder
	set := func(wanted bool, key, value string) {
		if wanted {
			b.WriteString(key + "=" + strings.TrimSpace(value) + "\n")
		}
	}
	r, usual := s.Rules, defaultRules()
	if r.StartLimit != usual.StartLimit {
		fmt.Fprintf(&b, "[Unit]\nStartLimitIntervalSec=%s\nStartLimitBurst=%d\n", spanText(r.StartLimit.Interval), r.StartLimit.Burst)
	}
	b.WriteString("[Service]\n")
	set(r.Readiness != ReadyAtOnce, "Type", "notify")
	set(r.Readiness == NeverReady, "UnsetEnvironment", "NOTIFY_SOCKET")
	command := "/usr/bin/etcd "
	if r.Exits.InContainer {
		command = "/usr/bin/podman run --net=host etcd " // docker would not pass on a notice
	}
	if r.Exits.IgnoreFailure {
		command = "-" + command
	}
	set(true, "ExecStart", command+args)
	set(s.Restart != "no", "Restart", s.Restart)
	set(s.RestartSec != defaultRestartDelay, "RestartSec", spanText(s.RestartSec))
	set(r.StartTimeout != DefaultTimeout, "TimeoutStartSec", spanText(r.StartTimeout))
	set(r.StopTimeout != DefaultTimeout, "TimeoutStopSec", spanText(r.StopTimeout))
	statuses := func(key string, list []Status) { set(len(list) > 0, key, strings.Trim(fmt.Sprint(list), "[]")) }
	statuses("SuccessExitStatus", r.Exits.Success)
	statuses("RestartPreventExitStatus", r.Exits.PreventRestart)
	statuses("RestartForceExitStatus", r.Exits.ForceRestart)
	set(r.Exits.RemainAfterExit, "RemainAfterExit", "yes")
	for _, kind := range directorySets() {
		for _, dir := range r.Directories {
			if dir.Kind != kind.kind {
				continue
			}
			name := strings.ReplaceAll(strings.TrimPrefix(dir.Path, kind.root+"/"), "%", "%%")
			set(true, string(dir.Kind)+"Directory", strconv.Quote(name))
			set(dir.Mode != defaultDirectoryMode, string(dir.Kind)+"DirectoryMode", fmt.Sprintf("%04o", uint32(dir.Mode)))
			set(dir.Kind == Runtime && dir.Preserve != PreserveNo, "RuntimeDirectoryPreserve", string(dir.Preserve))
		}
	}
	return b.String()
}

// IsPlain reports whether systemd only starts and stops the service, in the usual way.
func (s *Service) IsPlain() bool {
	plain := Service{Restart: "no", RestartSec: s.RestartSec, Rules: defaultRules()}
	plain.Rules.Exits.InContainer = s.Rules.Exits.InContainer
	return s.Skeleton("") == plain.Skeleton("")
}

func spanText(span time.Duration) string {
	if span == Forever {
		return "infinity"
	}
	return strconv.FormatFloat(span.Seconds(), 'f', -1, 64) + "s"
}
