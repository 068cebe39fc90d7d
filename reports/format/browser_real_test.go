package format_test

import (
	"os"

	"github.com/etcdsim/etcdsim/internal/build/etcdbin"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
)

func browseRealRun(b tab) {
	if os.Getenv(etcdbin.PathVariable) == "" && os.Getenv("ETCDSIM_NO_SKIP") != "1" {
		b.Skip("the real engine builds etcd and takes real time; to run it, set " + etcdbin.PathVariable)
	}
	scenario, err := runner.ParseIn(script.Dialect{}, "real.txtar", []byte("cluster n1\nstart n1\neventually healthy n1\ncrash n1\non n1 etcdctl --command-timeout=1s get k\n"))
	if err != nil {
		b.Fatal(err)
	}
	r, err := runner.New(b.Context(), runner.Config{Engine: engine.Real})
	if err != nil {
		b.Fatal(err)
	}
	b.open("real*", r.Run(b.Context(), runner.Job{Scenario: scenario}))
	b.want("/engine real.* s of real time/.test(document.querySelector('header').textContent)", "true")
	b.want("document.querySelector('#diagnosis summary').textContent.endsWith('endpoint-down')", "true")
	b.texts("#script .failed", "on n1 etcdctl --command-timeout=1s get k")
}
