package etcdmod

import (
	"errors"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/mod/modfile"
)

func TestDefaultIsWhatGoModRequires(t *testing.T) {
	data, err := os.ReadFile("../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	file, err := modfile.Parse("go.mod", data, nil)
	if err != nil || len(file.Replace) > 0 {
		t.Fatalf("go.mod must parse, and replace nothing: %v", err)
	}
	for _, r := range file.Require {
		if strings.HasPrefix(r.Mod.Path, Prefix) && r.Mod.Version != Default {
			t.Errorf("go.mod requires %v, but Default is %s", r.Mod, Default)
		}
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"": Default, "3.6.3": "v3.6.3", "V3.5.0": "v3.5.0",
		"v3.4.23": "too old", "v4.0.0": "not known", "v3.6": "three numbers", t.TempDir(): "nor a checkout",
	} {
		source, err := Parse(text)
		var unavailable *UnavailableError
		if source.Version != want && (!errors.As(err, &unavailable) || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %v, %v; want %s", text, source, err, want)
		}
	}
}

func TestPin(t *testing.T) {
	file, err := modfile.Parse("go.mod", []byte("module m\nrequire go.etcd.io/etcd/pkg/v3 v3.7.4\n"), nil)
	if err := errors.Join(err, Source{Version: "v3.5.9"}.Pin(file)); err != nil {
		t.Fatal(err)
	}
	data, _ := file.Format()
	for _, pin := range []string{"=> go.etcd.io/etcd/pkg/v3 v3.5.9\n", "=> go.etcd.io/etcd/client/v2 v2.305.9\n"} {
		if text := string(data); !strings.Contains(text, pin) || strings.Contains(text, "v3.7.4") {
			t.Errorf("no %q in\n%s", pin, text)
		}
	}
}

func TestHashSeesWhatABuildReads(t *testing.T) {
	hash := func(name, text string) uint64 {
		sum, err := HashSources(fstest.MapFS{"a.go": {Data: []byte("a")}, name: {Data: []byte(text)}})
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	for name, counts := range map[string]bool{"b/b.go": true, "_std/os/sim.go": true, "go.mod": true, "b_test.go": false, "testdata/x": false} {
		if changed := hash(name, "1") != hash(name, "2"); changed != counts {
			t.Errorf("%s changed the hash: %v", name, changed)
		}
	}
}
