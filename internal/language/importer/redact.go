package importer

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
)

// omitted stands for a value that might be a secret.
const omitted = "omitted"

// harmless are the flags, apart from switches, whose values are never secret. Those that
// name key files are not here: they are kept only if they look like paths.
const harmless = ` advertise-client-urls auth-token-ttl auto-compaction-mode auto-compaction-retention
backend-batch-interval backend-batch-limit backend-bbolt-freelist-type bcrypt-cost bootstrap-defrag-threshold-megabytes
cipher-suites client-cert-allowed-hostname compact-hash-check-time compaction-batch-limit compaction-sleep-interval
config-file corrupt-check-time cors data-dir discovery-dial-timeout discovery-fallback discovery-keepalive-time
discovery-keepalive-timeout discovery-request-timeout discovery-srv discovery-srv-name distributed-tracing-address
distributed-tracing-instance-id distributed-tracing-sampling-rate distributed-tracing-service-name downgrade-check-time
election-timeout feature-gates grpc-keepalive-interval grpc-keepalive-min-time grpc-keepalive-timeout heartbeat-interval
host-whitelist image-tag initial-advertise-peer-urls initial-cluster initial-cluster-state initial-cluster-token
listen-client-http-urls listen-client-urls listen-metrics-urls listen-peer-urls log-format log-level log-output
log-outputs log-package-levels log-rotation-config-json logger max-concurrent-streams max-learners max-request-bytes
max-snapshots max-txn-ops max-wals metrics name peer-cert-allowed-cn peer-cert-allowed-hostname proxy proxy-dial-timeout
proxy-failure-wait proxy-read-timeout proxy-refresh-interval proxy-write-timeout quota-backend-bytes raft-read-timeout
raft-write-timeout self-signed-cert-validity snapshot-catchup-entries snapshot-count tls-max-version tls-min-version
v2-deprecation wal-dir warning-apply-duration warning-unary-request-duration watch-progress-notify-interval `

func listed(list, name string) bool { return slices.Contains(strings.Fields(list), name) }

func isSecret(name string) bool {
	return slices.ContainsFunc([]string{"pass", "pwd", "secret", "credential"}, func(word string) bool { return strings.Contains(name, word) })
}

func isHarmless(name string) bool {
	return etcdconf.IsSwitch(name) || listed(harmless, name) || strings.HasPrefix(name, "experimental-") && !isSecret(name)
}

// redact empties a member of all that could be secret. It goes by a list of what
// is harmless, so a setting that it has never heard of keeps only its name.
func (m *member) redact() {
	for i := range m.settings {
		s := &m.settings[i]
		switch {
		case s.value == "" || s.name == "auth-token" && s.value == "simple" || standIn(s.name) != "" && isPath(s.value):
		case !isHarmless(s.name) || strings.Contains(s.value, "-----BEGIN"):
			s.value, s.bare = omitted, false
		default:
			if s.name == "initial-cluster" || strings.HasSuffix(s.name, "-urls") {
				s.value = strings.TrimRight(s.value, " \t\n") // as etcd does with each URL
			}
			value, cut := cutAtBlank(s.value)
			value = withoutUserinfo(strings.ReplaceAll(value, "\n", " "))
			if before, _, found := strings.Cut(value, "#"); found && s.medium == asVariable {
				value = before + "#"
				m.notes.leftOut("what follows the # in %s; systemd and docker take it as part of the value, not as a comment", s.key)
			} else if cut {
				m.notes.leftOut("what follows a blank or a line break in %s, in case it is a secret; etcd takes it as part of the value", cmp.Or(s.key, "--"+s.name))
			}
			s.value = value
		}
	}
}

var (
	spacedWord = regexp.MustCompile(`([\s\pZ]*)([^\s\pZ]+)`)
	listItem   = regexp.MustCompile(`^,?(([\w.-]+=)?(http|unix)s?://|(TLS_\w+|\w+=(true|false))(,|$)|$)`)
)

// cutAtBlank ends a value at its first inner blank or line break, because a misplaced
// quote or a missing line break pulls the next setting in, and that may be a password.
// A blank and a stand-in remain, so the value is as wrong as it was. Blanks at the ends
// and between the items of a list stay.
func cutAtBlank(value string) (kept string, cut bool) {
	for _, at := range spacedWord.FindAllStringSubmatchIndex(value, -1) {
		head, word := value[:at[0]], value[at[4]:at[5]]
		switch {
		case at[4] == 0, head == "" && !strings.Contains(word, "="):
			continue
		case (head == "" || strings.HasSuffix(head, ",") || word[0] == ',') && listItem.MatchString(word):
			continue
		}
		// The blank may be inside the password of a URL.
		if i := strings.LastIndex(head, "://"); i >= 0 && strings.Contains(value[at[0]:], "@") {
			if _, err := url.Parse("http" + head[i:]); err != nil {
				head = head[:i+len("://")]
			}
		}
		if word[0] == '#' {
			return head + " #", true
		}
		return head + " " + omitted, true
	}
	return value, false
}

// withoutUserinfo removes USER:PASSWORD@ from each URL in text.
func withoutUserinfo(text string) string {
	parts := strings.Split(text, "://")
	for i := 1; i < len(parts); i++ {
		parts[i] = parts[i][strings.LastIndex(parts[i], "@")+1:]
	}
	return strings.Join(parts, "://")
}
