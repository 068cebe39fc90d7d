package importer

import (
	"strings"
	"testing"
)

func TestImages(t *testing.T) {
	for ref, want := range map[string]image{
		"quay.io/coreos/etcd:v3.5.17":                   {kind: etcdsImage, release: "v3.5.17", noShell: true},
		"quay.io/coreos/etcd:v3.5.5-arm64":              {kind: etcdsImage, release: "v3.5.5"},
		"quay.io/coreos/etcd":                           {kind: etcdsImage, release: "v3.3"},
		"mirror.test:5000/etcd-development/etcd:v3.6.1": {kind: etcdsImage, release: "v3.6.1", noShell: true},
		"registry.k8s.io/etcd:3.5.15-0@sha256:00":       {kind: etcdsImage, release: "v3.5.15"},
		"docker.io/bitnami/etcd:3.5.17-debian-12-r4":    {kind: bitnamiImage, release: "v3.5.17"},
		"bitnamilegacy/etcd:3.5":                        {kind: bitnamiImage, release: "v3.5"},
		"bitnami/etcd@sha256:00":                        {kind: bitnamiImage},
		"registry.example.test:5000/etcd":               {kind: namedImage},
		"registry.example.test/etcd:v3.7.4":             {kind: namedImage, release: "v3.7.4"},
		"bitnami/redis:3.5.0":                           {},
		"registry.example.test/etcd-operator:v3.5.0":    {},
	} {
		if want.ref = ref; parseImage(ref) != want {
			t.Errorf("got %+v, want %+v", parseImage(ref), want)
		}
	}
}

func TestWhatAContainerRuns(t *testing.T) {
	for _, c := range []struct {
		image               string
		entrypoint, command []string
		want                string
		guesses             int
	}{
		{"quay.io/coreos/etcd:v3.5.17", nil, nil, "/usr/local/bin/etcd", 0},
		{"quay.io/coreos/etcd:v3.5.17", nil, []string{"--name=a"}, "--name=a", 0},
		{"quay.io/coreos/etcd:v2.3.8", nil, []string{"-name=a"}, "/etcd -name=a", 0},
		{"bitnami/etcd", nil, nil, bitnamiDir + "/entrypoint.sh " + bitnamiDir + "/run.sh", 0},
		{"bitnami/etcd", []string{"etcd"}, nil, "etcd", 0},
		{"mine/etcd", nil, []string{"--name=a"}, "etcd --name=a", 1},
		{"mine/bundle", nil, []string{"etcd"}, "etcd", 1},
	} {
		var n notes
		if got := strings.Join(parseImage(c.image).commandLine(c.entrypoint, c.command, &n), " "); got != c.want || len(n) != c.guesses {
			t.Errorf("%+v: got %q and %q", c, got, n)
		}
	}
}

func TestVersionLines(t *testing.T) {
	for r, want := range map[release]string{
		"":        "",
		"v3.5.17": "version a v3.5.17\n",
		"v3.6":    "guess -host=a 'the release is v3.6.18; the files name no exact one'\nversion a v3.6.18\n",
		"v3.4.13": "guess -host=a 'etcd v3.4.13 behaves like v3.5.37; the simulator runs nothing before v3.5.0'\n" +
			"[sim] version a v3.5.37\n[real] version a v3.4.13\n",
	} {
		var p page
		if p.version("a", r); p.String() != want {
			t.Errorf("%q: got\n%s", r, p.String())
		}
	}
}
