package realengine_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/internal/build/etcdbin"
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/realengine"
)

// offeredBinaries returns every etcd under $ETCDSIM_BINARIES, as JSON.
func offeredBinaries(t *testing.T) string {
	all := map[string]realengine.Binaries{}
	for _, dir := range filepath.SplitList(os.Getenv(etcdbin.PathVariable)) {
		paths, _ := filepath.Glob(filepath.Join(dir, "*", "etcd"))
		for _, path := range paths {
			found, err := etcdbin.Resolve(t.Context(), path, func(string) {})
			check(t, err)
			all[found.Version] = found
		}
	}
	if len(all) == 0 {
		skip(t, "no etcd in $"+etcdbin.PathVariable+"; internal/build/etcdbin/fetch-old.sh fetches some")
	}
	text, err := json.Marshal(all)
	check(t, err)
	return string(text)
}

func TestRealEtcdKeepsAWriteThroughAPowerLoss(t *testing.T) {
	text, ok := inside()
	if !ok {
		t.Parallel()
		runConfined(t, offeredBinaries(t))
		return
	}
	var binaries map[string]realengine.Binaries
	check(t, json.Unmarshal([]byte(text), &binaries))
	w := newWorld(t, binaries)
	client := w.host("client", "10.0.0.9")
	subnet := 0
	for version := range binaries {
		subnet++
		addr := fmt.Sprintf("10.%d.0.1", subnet)
		url := "http://" + addr + ":2379"
		h := w.host(version, addr)
		etcdctl := func(args ...string) string {
			for deadline := time.Now().Add(longEnough); ; time.Sleep(50 * time.Millisecond) {
				lines, exit := w.run(client, engine.Spec{
					Program: engine.Etcdctl, Version: version, Args: args, Env: []string{"ETCDCTL_API=3", "ETCDCTL_ENDPOINTS=" + url},
				})
				if exit.Code == 0 {
					return strings.Join(lines, "")
				} else if time.Now().After(deadline) {
					t.Fatalf("%s: etcdctl %q: %q", version, args, lines)
				}
			}
		}
		start := func() engine.Process {
			p, err := h.Start(engine.Spec{
				Program: engine.Etcd, Version: version,
				Args: []string{
					"--data-dir=/var/lib/etcd", "--listen-client-urls=" + url, "--advertise-client-urls=" + url,
					"--listen-peer-urls=http://127.0.0.1:2380", "--heartbeat-interval=20", "--election-timeout=100",
				},
				Output: func(_ engine.Stream, line []byte) { t.Logf("%s", line) },
			})
			check(t, err)
			return p
		}
		w.write(version+"/etc/hosts", "127.0.0.1 localhost\n", 0o644)

		start()
		etcdctl("put", "key", version)
		check(t, h.PowerOff(engine.LoseWrites))
		check(t, h.PowerOn())
		p := start()
		if got := etcdctl("get", "key"); !strings.Contains(got, "key\n"+version+"\n") {
			t.Errorf("%s: get printed %q", version, got)
		}
		// The default route replaces localhost only for a listener on 0.0.0.0.
		if got := etcdctl("member", "list"); !strings.Contains(got, "http://localhost:2380") {
			t.Errorf("%s: member list printed %q", version, got)
		}
		if got := fmt.Sprint(p.Listeners()); got != "[127.0.0.1:2380 "+addr+":2379]" {
			t.Errorf("%s listens on %s", version, got)
		}
		p.Signal(engine.Terminate)
		if exit := w.wait(p); exit.Signal != engine.Terminate {
			t.Errorf("%s: exit = %+v", version, exit)
		}
		if entries, _ := os.ReadDir(filepath.Join(w.dir, version)); len(entries) != 2 {
			t.Errorf("%s: the root holds %v, want etc and var", version, entries)
		}
	}
}
