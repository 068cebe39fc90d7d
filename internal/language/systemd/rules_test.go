package systemd

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestWarnings(t *testing.T) {
	for line, want := range map[string]string{
		"LimitNPROC=40000":             ":3: LimitNPROC= is ignored here",
		"MemoryMax=1G":                 `:3: MemoryMax= is ignored here; a limit on memory would not replay, so use "limit memory" with --engine real`,
		"NeverHeardOf=1":               "NeverHeardOf= is ignored here",
		"WatchdogSec=30":               "systemd would abort it",
		"StartLimitIntervalSec=0":      "put it under [Unit]",
		"TimeoutStartSec=soon":         "ignores a bad value of TimeoutStartSec=",
		"StateDirectory=/var/lib/etcd": "no path below /var/lib",
		"Environment=A=1 \\ ":          "a blank follows the backslash",
		"ExecStart=\nExecStart=docker run --env-file /e etcd\n-- e --\nA=b \n": "/e: docker keeps the quotes, trailing blanks",

		"Type=forking":                       "etcd does not fork",
		"[Unit]\nDescription=x\nAfter=y":     "",
		"[Install]\nWantedBy=default.target": "",

		"ExecStart=\nExecStart=docker run --rm -m 1g etcd":   "options of docker are ignored here: -m",
		"Type=notify\nExecStart=\nExecStart=docker run etcd": "docker does not pass on",
		"Type=notify\nExecStart=\nExecStart=podman run etcd": "",
	} {
		s, err := loadUnit("ExecStart=etcd\n" + line)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(s.Warnings); !strings.Contains(got, want) || want == "" && len(s.Warnings) > 0 {
			t.Errorf("%q: got %s, want %q", line, got, want)
		}
	}
}

func TestDirectoriesSetVariables(t *testing.T) {
	s, err := loadUnit("StateDirectory=x\nStateDirectory=\nStateDirectory=a %p/b\nLogsDirectory=l\nExecStart=etcd ${STATE_DIRECTORY} $LOGS_DIRECTORY")
	if err != nil || fmt.Sprint(s.Args) != "[/var/lib/a:/var/lib/etcd/b /var/log/l]" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestEnvFileOfAContainer(t *testing.T) {
	const unit = "Environment=OUT=1 OTHER=2\nExecStart=%s run --env-file /e etcd\n-- e --\n  A=\"a\" # b \n# c\nB=x\\\nOUT\nABSENT\n%s"
	for _, c := range []struct{ runtime, more, want string }{
		{"docker", "OT*", `A="a" # b |B=x\|OUT=1`},
		{"podman", "OT*\nexport C=1", `A="a" # b |B=x\|OUT=1|OTHER=2`},
	} {
		if s, err := loadUnit(fmt.Sprintf(unit, c.runtime, c.more)); err != nil || strings.Join(s.Env, "|") != c.want {
			t.Errorf("%s: got %+v, %v", c.runtime, s, err)
		}
	}
	if _, err := loadUnit(fmt.Sprintf(unit, "docker", "export C=1")); err == nil || !strings.HasPrefix(err.Error(), "/e:6: docker refuses a blank") {
		t.Errorf("got %v", err)
	}
}

func TestSkeletonKeepsTheRules(t *testing.T) {
	for _, text := range []string{
		"Type=notify\nExecStart=-docker run etcd\nRestart=on-abort\nRestartSec=1.5\nTimeoutSec=0\nStartLimitInterval=1min",
		"Type=notify\nExecStart=podman run etcd\nSuccessExitStatus=1 KILL\nRestartPreventExitStatus=2\nRestartForceExitStatus=3",
		"ExecStart=etcd\nStateDirectory='a b' c%%\nStateDirectoryMode=700\nRuntimeDirectory=r\nRemainAfterExit=on",
	} {
		s, err := loadUnit(text)
		if err != nil {
			t.Fatal(err)
		}
		again, err := loadUnit(s.Skeleton(""))
		if err != nil || s.IsPlain() || !reflect.DeepEqual(again.Rules, s.Rules) || again.Restart != s.Restart || again.RestartSec != s.RestartSec {
			t.Errorf("%q became %q: %v", text, s.Skeleton(""), err)
		}
	}
}
