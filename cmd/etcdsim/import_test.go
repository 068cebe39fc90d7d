package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestImportedScenariosRun(t *testing.T) {
	// What the run must say about the samples that hold a mistake. The rest must pass.
	causes := map[string]string{
		"srv-plain": "_etcd-server-ssl._tcp",
		"srv-tls":   "expected IP in URL for binding",
		"env-files": "conflicting environment variable",
		"zone":      "b.example.test",
	}
	samples, _ := filepath.Glob("../../internal/language/importer/testdata/*.txtar")
	if len(samples) <= len(causes) {
		t.Fatalf("found only %v", samples)
	}
	for _, sample := range samples {
		name := strings.TrimSuffix(filepath.Base(sample), ".txtar")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			etcdsim := func(args ...string) ([]byte, error) {
				var out bytes.Buffer
				root := newRoot()
				root.SetArgs(args)
				root.SetOut(&out)
				err := root.ExecuteContext(t.Context())
				return out.Bytes(), err
			}
			archive, err := txtar.ParseFile(sample)
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			if err := txtar.Write(archive, dir); err != nil {
				t.Fatal(err)
			}
			scenario, err := etcdsim("import", dir)
			if err != nil {
				t.Fatal(err)
			}
			file := filepath.Join(dir, "imported.txtar")
			if err := os.WriteFile(file, scenario, 0o644); err != nil {
				t.Fatal(err)
			}
			out, err := etcdsim("run", file)
			if cause, fails := causes[name]; !fails && err != nil || fails && (!errors.Is(err, exitFailed.exit()) || !bytes.Contains(out, []byte(cause))) {
				t.Errorf("%v, want the cause %q\n%s", err, cause, out)
			}
		})
	}
}

func TestDeploymentsGetTheirVerdicts(t *testing.T) {
	// What a failure must say. The other files must pass.
	failures := map[string]string{
		"pod-args-only.yaml": "has no entrypoint", "image-version.yml": "flag provided but not defined", "custom-entrypoint.yml": "may add flags",
		"networks.yml": "share no network", "shared-volume.yml": "the same data directory", "same-host-port.yml": "cannot start: .*port",
		"waits-for-healthy.yml": "etcdctl on left exited", "bitnami-no-password.yml": "wants a password", "Procfile": "port-in-use",
		"swapped.env": "may have been switched", "node.bu": "name-not-in-cluster", "cloud-init.yml": "name-not-in-cluster",
		"names-only-when-ready.yaml": "no such host", "liveness-never-passes.yaml": "Likely cause: A probe", "read-only-volume.yaml": "permission denied",
		"same-address.yml": "the same fixed address", "same-container-name.yml": "has the container_name", "address-outside-subnet.yml": "in no subnet",
	}
	const refused = "k3s-config.yaml"
	files, _ := filepath.Glob("testdata/deployments/*")
	if len(files) <= len(failures) {
		t.Fatalf("found only %v", files)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			if filepath.Base(file) == refused {
				etcdsim(t, "import", file).exits(exitBadInput, "configuration of k3s.*import /var/lib/rancher")
				return
			}
			scenario := etcdsim(t, "import", file).exits(exitPassed).stdout.String()
			if strings.Contains(scenario, "hunter2") {
				t.Errorf("a secret was copied:\n%s", scenario)
			}
			run := etcdsim(t, "run", scenarioFile(t, "imported.txtar", scenario))
			if why, fails := failures[filepath.Base(file)]; fails {
				run.exits(exitFailed, why)
			} else {
				run.exits(exitPassed)
			}
		})
	}
}
