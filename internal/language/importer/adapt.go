package importer

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// adapt changes what cannot work in a scenario as it does on the real host.
func (m *member) adapt() {
	for _, name := range []string{"client-crl-file", "peer-crl-file", "peer-cert-allowed-cn"} {
		if m.drop(name) {
			m.notes.leftOut("--%s, which does not fit the stand-in certificates", name)
		}
	}
	if m.get("auth-token") == omitted && m.drop("auth-token") {
		m.notes.leftOut("--auth-token, which names keys")
	}
	for _, name := range []string{"log-outputs", "log-output"} {
		if !slices.Contains([]string{"", "default", "stderr", "stdout"}, m.get(name)) {
			m.drop(name, "enable-log-rotation", "log-rotation-config-json")
			m.notes.leftOut("--%s, so that the scenario sees the log", name)
		}
	}
	m.dropSockets()
	m.fitRelease()
	if m.container != nil && m.restart == "" && m.unitText() == "" {
		m.notes.guess("something starts the container when its machine boots, although it has no restart policy")
	}
	m.settleStorage()
	if m.restart != "" {
		m.slowRestarts(&m.restartDelay)
	}
	var hidden []string
	for i := range m.settings {
		s := &m.settings[i]
		if file := standIn(s.name); file != "" && s.value == omitted {
			s.value = file
		} else if s.value == omitted {
			hidden = append(hidden, cmp.Or(s.key, "--"+s.name))
		}
		if m.entry == nil && (strings.Contains(s.value, "$") || strings.Contains(s.value, "{") && strings.HasSuffix(s.name, "-urls")) {
			m.notes.guess("etcd gets %s as written, with nothing expanded", cmp.Or(s.key, "--"+s.name))
		}
	}
	if len(hidden) > 0 {
		m.notes.leftOut("the value of %s, in case it is a secret", strings.Join(hidden, ", "))
	}
}

// slowRestarts lengthens the wait before restarts that nothing limits, as quick ones would flood the log.
func (m *member) slowRestarts(delay *time.Duration) {
	if *delay < time.Second {
		*delay = time.Second
		m.notes.guess("a second passes before a restart")
	}
}

// dropSockets leaves out the unix sockets that etcd listens on, which a scenario's hosts lack.
func (m *member) dropSockets() {
	for _, name := range ownURLSettings() {
		all := strings.Split(m.get(name), ",")
		rest := slices.DeleteFunc(slices.Clone(all), func(u string) bool {
			u = strings.TrimSpace(u)
			return strings.HasPrefix(u, "unix:") || strings.HasPrefix(u, "unixs:")
		})
		// etcd demands an advertised client URL if it is told where to listen.
		needed := name == advertisePeer || name == advertiseClient && len(rest) == 0 && m.get(listenClient) != ""
		if len(rest) == len(all) || needed {
			continue
		}
		if m.set(name, strings.Join(rest, ",")); len(rest) == 0 {
			m.drop(name)
		}
		m.notes.leftOut("the unix socket in --%s, because a scenario has none", name)
	}
}
