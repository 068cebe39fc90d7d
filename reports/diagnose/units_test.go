package diagnose_test

import (
	"slices"
	"testing"

	"github.com/etcdsim/etcdsim/reports"
)

func TestWhatSystemdDoesIsACause(t *testing.T) {
	const alone = "ExecStart=/usr/bin/etcd --name n1 --initial-cluster n1=http://10.0.0.11:2380,n2=http://10.0.0.12:2380 " +
		"--initial-advertise-peer-urls http://10.0.0.11:2380 --listen-peer-urls http://0.0.0.0:2380"
	for name, c := range map[string]struct {
		service string
		want    []string
	}{
		"timeout":     {"Type=notify\nTimeoutStartSec=5\n" + alone, []string{"unit-start-timeout"}},
		"never ready": {"Type=notify\nTimeoutStartSec=5\nUnsetEnvironment=NOTIFY_SOCKET\nExecStart=/usr/bin/etcd", []string{"unit-never-ready"}},
		"limit":       {"Restart=always\nExecStart=/usr/bin/etcd --no-such-flag", []string{"flag-unknown", "unit-start-limit"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := simulate(t, name, "host n1 10.0.0.11\nunit n1 etcd.service\nstart n1\nsleep 2m\nrunning n1\n"+
				"-- n1/etc/systemd/system/etcd.service --\n[Service]\n"+c.service+"\n")
			var got []string
			for _, d := range r.Diagnosis {
				got = append(got, d.ID)
			}
			if r.Status != reports.Fail || len(got) < len(c.want) || !slices.Equal(got[:len(c.want)], c.want) {
				t.Errorf("want a failure whose first causes are %q, got:\n%s", c.want, report(r))
			}
		})
	}
}
