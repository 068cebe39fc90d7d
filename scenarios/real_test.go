package scenarios_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/etcdsim/etcdsim/harness"
	"github.com/etcdsim/etcdsim/internal/build/etcdbin"
)

// needRealEngine keeps a plain "go test" from building etcd and waiting in real time.
func needRealEngine(t *testing.T) {
	t.Helper()
	if os.Getenv(etcdbin.PathVariable) != "" {
		return
	}
	const reason = "the real engine builds etcd and takes real time; to run it, fetch the old releases " +
		"with internal/build/etcdbin/fetch-old.sh DIR and set " + etcdbin.PathVariable + "=DIR"
	if os.Getenv("ETCDSIM_NO_SKIP") == "1" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

func TestFoundingReportsOnTheRealEngine(t *testing.T) {
	needRealEngine(t)
	files, err := filepath.Glob("five-reports/*.txtar")
	if err != nil || len(files) != 5 {
		t.Fatalf("want five scenarios, got %v: %v", files, err)
	}
	harness.Run(t, harness.Params{Files: files, Real: true})
}

// On 3.1 the scenario demands the very message of the report.
func TestFirstReportOnRealEtcd31(t *testing.T) {
	needRealEngine(t)
	harness.Run(t, harness.Params{Files: []string{"five-reports/srv-ssl-records-without-tls.txtar"}, Real: true, Etcd: "v3.1.12"})
}
