package importer

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/etcdsim/etcdsim/internal/language/script"
)

var update = flag.Bool("update", false, "rewrite the scenarios in testdata/*.want")

// secret is what the samples hold wherever a password or a key could be.
const secret = "hunter2"

func filesIn(archive string, named bool) []File {
	var files []File
	for _, f := range txtar.Parse([]byte(archive)).Files {
		files = append(files, File{f.Name, f.Data, named})
	}
	return files
}

// samples returns the archives of input in testdata, by path without extension.
func samples(t testing.TB) map[string]string {
	paths, _ := filepath.Glob("testdata/*.txtar")
	found := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		found[strings.TrimSuffix(path, ".txtar")] = string(data)
	}
	if len(found) == 0 {
		t.Fatal("no samples")
	}
	return found
}

func mustImport(t *testing.T, files []File) string {
	t.Helper()
	scenario, err := Import(files)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := script.Parse("imported", []byte(scenario)); err != nil {
		t.Errorf("%v\n%s", err, scenario)
	}
	if strings.Contains(scenario, secret) {
		t.Errorf("a secret was copied:\n%s", scenario)
	}
	return scenario
}

func TestSamples(t *testing.T) {
	for name, archive := range samples(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			files := filesIn(archive, false)
			got := mustImport(t, files)
			if *update {
				if err := os.WriteFile(name+".want", []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(name + ".want"); err != nil || got != string(want) {
				t.Errorf("%s.want differs (%v); got\n%s", name, err, got)
			}
			for i, f := range files {
				files[i].Data = []byte("\ufeff" + strings.ReplaceAll(string(f.Data), "\n", "\r\n"))
			}
			if windows := mustImport(t, files); windows != got {
				t.Errorf("saved on Windows, it gives\n%s", windows)
			}
		})
	}
}

// An import that mended a mistake would hide what the user is looking for.
func TestMistakesAreKept(t *testing.T) {
	const member = "-- cmd --\netcd --name a --initial-advertise-peer-urls http://a.test:2380 "
	for name, c := range map[string]struct{ archive, has, lacks string }{
		"wrong name":             {member + "--initial-cluster b=http://a.test:2380", "--initial-cluster=b=", "host b"},
		"wrong port":             {member + "--initial-cluster a=http://a.test:2381", "a.test:2381", "host n2"},
		"misspelt flag":          {member + "--dta-dir " + secret, "--dta-dir=omitted", "data-dir"},
		"removed flag":           {"-- cmd --\ndocker run etcd:v3.6.0 etcd --name a --enable-v2", "--enable-v2", "[etcd<"},
		"unset variable":         {"-- cmd --\netcd --listen-peer-urls http://$IP:2380", "nothing sets $IP", "http://10."},
		"record not in zone":     {member + "\n-- z --\n$ORIGIN test.\nb A 10.0.0.1", "dns zone", "dns add"},
		"comment in a value":     {"-- e --\nETCD_NAME=a # " + secret, "'ETCD_NAME=a #'", "host a"},
		"blank at the end":       {"-- e --\nETCD_NAME=\"a \"", "'ETCD_NAME=a '", "Left out"},
		"word after a switch":    {member + "--client-cert-auth true", "ExecStart=/usr/bin/etcd --client-cert-auth true\n", "Left out"},
		"its unit is read first": {member + "--pre-vote " + secret, "unit a etcd.service\nflags a ", "Left out"},
		"colours":                {"-- c --\n\x1b[32metcd\x1b[0m --name a", "host a", "[0m"},
		"NXDOMAIN": {member + "\n-- z --\n;; ->>HEADER<<- status: NXDOMAIN\n;; QUESTION SECTION:\n;a.test. IN A",
			"host a", "dns add"},
		"stale record": {member + "--listen-peer-urls http://10.0.0.5:2380\n-- z --\na.test. A 10.0.0.9", "host a 10.0.0.5\n", "dns add"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := mustImport(t, filesIn(c.archive, true)); !strings.Contains(got, c.has) || strings.Contains(got, c.lacks) {
				t.Errorf("want %q and no %q in\n%s", c.has, c.lacks, got)
			}
		})
	}
}

func TestSecretsInOddPlaces(t *testing.T) {
	got := mustImport(t, filesIn(`-- cmd --
ETCD_ROOT_PASSWORD=a$HUNTER2 etcd --name a --licence -hunter2 hunter2 --cors http://u:a@hunter2/,x@a.test --peer-key-file=hunter2
-- hosts --
10.0.0.1 ansible_password=hunter2
`, true))
	if strings.Contains(got, "HUNTER2") || !strings.Contains(got, "--cors=http://a.test") {
		t.Errorf("got\n%s", got)
	}
}

func TestSecretsInsideHarmlessValues(t *testing.T) {
	const cut = "Left out: what follows a blank or a line break in ETCD_"
	for text, want := range map[string][]string{
		"[Service]\nEnvironment=\"ETCD_NAME=a ETCD_ROOT_PASSWORD=hunter2\"\nExecStart=/usr/bin/etcd":                    {cut, "'ETCD_NAME=a omitted'"},
		"[Service]\nEnvironment=\"ETCD_NAME= ETCD_ROOT_PASSWORD=hunter2\"\nExecStart=/usr/bin/etcd":                     {cut, "'ETCD_NAME= omitted'"},
		"ETCD_DATA_DIR=\"/d\nETCD_ROOT_PASSWORD=hunter2\nETCD_LOG_LEVEL=\"info\"":                                       {cut, "'ETCD_DATA_DIR=/d omitted'"},
		"ETCD_DATA_DIR=/d ETCD_ROOT_PASSWORD=hunter2":                                                                   {cut, "'ETCD_DATA_DIR=/d omitted'"},
		"services:\n e:\n  image: etcd\n  environment:\n  - ETCD_NAME=a\n    ETCD_ROOT_PASSWORD=hunter2":                {cut, "'ETCD_NAME=a omitted'"},
		"ETCD_CORS=http://a.test, ETCD_ROOT_PASSWORD=hunter2":                                                           {cut, "'ETCD_CORS=http://a.test, omitted'"},
		"ETCD_CORS=http://u:hunter2 x@a.test":                                                                           {cut, "'ETCD_CORS=http:// omitted'"},
		"ETCD_CORS=http://10.0.0.5:2379 # admin@corp password hunter2":                                                  {"what follows the #", "'ETCD_CORS=http://10.0.0.5:2379 #'"},
		"ETCD_INITIAL_CLUSTER=a=http://a.test:2380, b=http://u:hunter2@b.test:2380\nETCD_CIPHER_SUITES=TLS_A_1 , TLS_B": {"2380, b=http://b.test:2380'", "=TLS_A_1 , TLS_B'"},
	} {
		got := mustImport(t, []File{{"f", []byte(text), true}})
		for _, part := range want {
			if !strings.Contains(got, part) {
				t.Errorf("want %q in\n%s", part, got)
			}
		}
	}
}

func TestSocketsAreLeftOut(t *testing.T) {
	for flags, want := range map[string]string{
		"--listen-client-urls http://127.0.0.1:2379,unix://localhost:2378":                     "flags a --name=a --listen-client-urls=http://127.0.0.1:2379\n",
		"--listen-client-urls unixs://localhost:1 --advertise-client-urls unixs://localhost:1": "flags a --name=a\n",
	} {
		got := mustImport(t, filesIn("-- c --\netcd --name a "+flags, true))
		if !strings.Contains(got, want) || !strings.Contains(got, "Left out: the unix socket in --listen-client-urls") {
			t.Errorf("want %q and a comment in\n%s", want, got)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	got := mustImport(t, []File{{"a\nrm x\n-- y --", []byte("etcd --name '../n 1' --data-dir '/a\nrm x #$B'"), true}})
	if strings.Contains(got, "\nrm") || strings.Contains(got, "\n--") || !strings.Contains(got, "host n1 ") {
		t.Errorf("got\n%s", got)
	}
}

func TestErrors(t *testing.T) {
	for archive, want := range map[string]string{
		"-- notes --\nhello":                              "notes: it is not a systemd unit",
		"-- z --\na.test. A 10.0.0.1":                     "nothing here describes an etcd member",
		"-- z --\na.test. A 10.0.0.1\nb.test. A 10.0.0":   "z:2: not an IPv4 address",
		"-- d/x.conf --\n[Service]\nExecStart=etcd 'a":    "d/x.conf:2: ExecStart=: the quote",
		"-- c --\n\netcd --name 'a":                       "c:2: the text ends without closing quote",
		"-- c --\netcd --name a\n  --data-dir /d":         "c:2: this flag belongs to no command",
		"-- c --\netcd --config-file /e.yml":              "c:1: etcd takes all its settings from /e.yml",
		"-- y --\nname: a\ndata-dir: d\n\tx: 1":           "y:2: found a tab character",
		"-- y --\napiVersion: v1\nkind: Secret":           "y: no StatefulSet, Deployment or Pod in it",
		"-- t --\n1, started, a, http://a:1\n2, up, b, x": `t:2: STATUS is "up"`,
		"-- t --\n$ cat e\nETCD_NAME=a\n$ etcdctl member list\n1, started, a, http://a:1, http://a:2, false": "t: it holds a member table and something else; each file must hold one format",
		"-- s --\ncat <<EOF | tee etcd.service\n[Service]\nExecStart=/bin/etcd \\\\\n  --name a\nEOF":        "s: this script writes a file from a here-document",
		"-- c --\n" + strings.Repeat("etcd --name a\n", 51):                                                  "the files describe more than 50 members",
	} {
		if _, err := Import(filesIn(archive, true)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", archive, err, want)
		}
	}
}

func TestRead(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, size := range map[string]int{"d/a.env": 1, "d/.env": 1, "d/.git/config": 1, "d/server.key": 1, "d/db": maxFileSize + 1} {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, make([]byte, size), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	files, err := Read([]string{"./d/a.env", "d", "-"}, strings.NewReader("x"))
	var got []string
	for _, f := range files {
		got = append(got, f.Path)
	}
	if err != nil || strings.Join(got, " ") != "d/a.env d/.env stdin" || !files[0].Named || files[1].Named {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := Read([]string{"d/db"}, nil); err == nil || !strings.Contains(err.Error(), "larger than 1 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzImport(f *testing.F) {
	for _, archive := range samples(f) {
		f.Add(archive)
	}
	deployments, _ := filepath.Glob("../../../cmd/etcdsim/testdata/deployments/*")
	for _, path := range deployments {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add("-- " + filepath.Base(path) + " --\n" + string(data))
	}
	f.Fuzz(func(t *testing.T, archive string) {
		// The archive parser panics on a marker whose two halves overlap.
		if strings.Contains(archive, "-- --") {
			return
		}
		if scenario, err := Import(filesIn(archive, false)); err == nil {
			if _, err := script.Parse("imported", []byte(scenario)); err != nil {
				t.Errorf("%v\n%s", err, scenario)
			}
		}
	})
}
