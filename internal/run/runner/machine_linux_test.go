package runner_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
)

// The scenario shows the modes of directories, and a seek in a directory.
const curious = `cluster n1
start n1
eventually on n1 etcdctl put k v
mkdir n1/backup
! on n1 etcdutl snapshot restore /backup --data-dir /r
stderr 'is a directory'
`

func runCurious(t *testing.T) *reports.Result {
	r, err := runner.New(t.Context(), runner.Config{})
	if err != nil {
		t.Fatal(err)
	}
	scenario, err := runner.Parse("curious.txtar", []byte(curious))
	if err != nil {
		t.Fatal(err)
	}
	return r.Run(t.Context(), runner.Job{Scenario: scenario})
}

func TestTheWorkDirectoryDecidesNothing(t *testing.T) {
	want := runCurious(t)
	for name, prepare := range map[string]func(dir string) (string, error){
		"setgid": func(dir string) (string, error) { return dir, os.Chmod(dir, 0o777|os.ModeSetgid|os.ModeSticky) },
		"default ACL": func(dir string) (string, error) { // of the owner alone
			const acl = "\x02\x00\x00\x00" + "\x01\x00\x07\x00\xff\xff\xff\xff" +
				"\x04\x00\x00\x00\xff\xff\xff\xff" + "\x20\x00\x00\x00\xff\xff\xff\xff"
			return dir, unix.Setxattr(dir, "system.posix_acl_default", []byte(acl), 0)
		},
		"tmpfs": func(string) (string, error) { return "/dev/shm", unix.Access("/dev/shm", unix.W_OK) },
	} {
		t.Run(name, func(t *testing.T) {
			dir, err := prepare(t.TempDir())
			if err != nil {
				t.Skip("this machine has no such directory:", err)
			}
			t.Setenv("TMPDIR", dir)
			if got := runCurious(t); got.Status != reports.Pass || got.Trace != want.Trace {
				t.Errorf("%s with the trace %s, want %s: %s", got.Status, got.Trace, want.Trace, got.Message)
			}
		})
	}
}

// TestALimitIsTheMachinesFault runs itself again under each limit.
func TestALimitIsTheMachinesFault(t *testing.T) {
	const variable = "ETCDSIM_TEST_LIMITED"
	result := runCurious(t)
	if os.Getenv(variable) != "" {
		t.Log(result.Status, result.BadInput, result.Trace, result.Message)
		return
	}
	for limit, want := range map[string]string{
		"-n 100":     "pass false " + result.Trace,
		"-s 512":     "pass false " + result.Trace,
		"-n 24":      `"ulimit -n"`,
		"-f 1000":    `"ulimit -f"`,
		"-v 6000000": `"ulimit -v"`,
	} {
		self, _ := filepath.Abs(os.Args[0])
		cmd := exec.CommandContext(t.Context(), "sh", "-c", "ulimit "+limit+` && exec "$@"`, "sh", self, "-test.v", "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), variable+"=1")
		out, err := cmd.CombinedOutput()
		isFault := strings.Contains(string(out), ": error false ")
		if err != nil || !strings.Contains(string(out), want) || isFault != strings.Contains(want, "ulimit") {
			t.Errorf("ulimit %s: want %s, got %v:\n%s", limit, want, err, out)
		}
	}
}
