package systemd

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

func hostWith(archive string) Host {
	files := fstest.MapFS{}
	for _, f := range txtar.Parse([]byte(archive)).Files {
		files[f.Name] = &fstest.MapFile{Data: f.Data}
	}
	return Host{FS: files, Name: "n1", MachineID: "abc"}
}

func loadUnit(service string) (*Service, error) {
	return Load(hostWith("-- etcd.service --\n[Service]\n"+service), "/etcd.service")
}

const layered = `
-- usr/lib/systemd/system/etcd-member.service --
[Unit]
Description=etcd
[Service]
Environment=GONE=1
ExecStart=/usr/bin/etcd --stock
Restart=always
-- usr/lib/systemd/system/etcd-member.service.d/20-b.conf --
[Service]
Environment=HIDDEN=1
-- run/systemd/system/etcd-.service.d/10-a.conf --
[Service]
Environment=
Environment=A=first B=first C=%m-%H
EnvironmentFile=/etc/etcd/*.env
EnvironmentFile=-/absent
-- etc/systemd/system/etcd-member.service.d/20-b.conf --
[Service]
Environment=A=second B=second
ExecStart=
ExecStart=/usr/lib/coreos/etcd-wrapper $ETCD_OPTS \
# a comment inside
  --name ${B}
Restart=on-failure
RestartSec=1min 0.5s
WorkingDirectory=-%S/etcd
-- etc/systemd/system/etcd-member.service.d/30-c.conf.bak --
[Service]
Restart=no
-- etc/etcd/a.env --
B=file
`

func TestDropInsApplyInOrder(t *testing.T) {
	for _, target := range []string{
		"etcd-member", "etcd-member.service", "/usr/lib/systemd/system/etcd-member.service", "/etc/systemd/system/etcd-member.service",
		"etc/systemd/system/etcd-member.service.d/", "/etc/systemd/system/etcd-member.service.d/20-b.conf",
	} {
		s, err := Load(hostWith(layered), target)
		if err != nil {
			t.Fatalf("%s: %v", target, err)
		}
		const want = "[--name file] [A=second B=file C=abc-n1] on-failure 1m0.5s /var/lib/etcd [ETCD_OPTS]"
		if got := fmt.Sprintf("%v %v %v %v %v %v", s.Args, s.Env, s.Restart, s.RestartSec, s.Dir, s.Unset); got != want {
			t.Errorf("%s: got %s", target, got)
		}
	}
}

func TestWithoutAMainFile(t *testing.T) {
	const dropIn = " --\n\ufeff[Service]\r\nEnvironment=A=%i\r\n"
	for target, c := range map[string]struct{ file, env string }{
		"etcd@x.service": {"etc/systemd/system/etcd@.service.d/a.conf", "A=x"},
		"/node.conf":     {"node.conf", "A="},
	} {
		s, err := Load(hostWith("-- "+c.file+dropIn), target)
		if err != nil || len(s.Args) > 0 || !slices.Equal(s.Env, []string{c.env}) || s.Restart != "no" || s.RestartSec != 100*time.Millisecond {
			t.Errorf("%s: got %+v, %v", target, s, err)
		}
	}
}

func TestCommandLines(t *testing.T) {
	const env = `Environment=ONE='one' "TWO='two two' too" THREE=` + "\n"
	for command, want := range map[string][]string{
		`etcd ${ONE} ${TWO} ${THREE}`:                        {"one", "'two two' too", ""},
		`etcd $ONE $TWO $THREE`:                              {"one", "two two", "too"},
		`etcd a$ONE $$ONE ${ONE:-x} 100%% 5% ${OPEN`:         {"a$ONE", "$ONE", "${ONE:-x}", "100%", "5%", "${OPEN"},
		`etcd --name="a b" '\x41\s\u00e9\101' \q`:            {"--name=a b", "A éA", `\q`},
		`-:@/bin/etcd argv0 ${ONE}`:                          {"${ONE}"},
		`/bin/sh -c "N=$(nproc) etcd \"a$ONE\" $(hostname)"`: {"aone", "n1"},
	} {
		if s, err := loadUnit(env + "ExecStart=" + command); err != nil || !slices.Equal(s.Args, want) {
			t.Errorf("%s: got %+v, %v", command, s, err)
		}
	}
}

func TestContainerHasItsOwnEnvironment(t *testing.T) {
	s, err := loadUnit("Environment=OUT=1\nExecStart=/bin/docker run --env-file=/e -e A=2 etcd:v3 etcd --x\n-- e --\nA=1\nB=1")
	if err != nil || fmt.Sprint(s.Args, s.Env) != "[--x] [A=2 B=1]" {
		t.Errorf("got %+v, %v", s, err)
	}
}

const envFile = `# comment
; A=comment
PLAIN =  a  b # c  
SINGLE='a\
"b"'
DOUBLE="a\"\x\
$B"
INNER=a"b"\ 
export SKIPPED=1
no assignment
JOINED=a\
b`

func TestEnvFile(t *testing.T) {
	env, ignored, err := ParseEnvFile("f", envFile)
	want := cmdline.Env{"PLAIN=a  b # c", "SINGLE=a\\\n\"b\"", `DOUBLE=a"\x$B`, `INNER=a"b" `, "JOINED=ab"}
	if err != nil || !slices.Equal(env, want) || len(ignored) != 1 || ignored[0].Line != 9 {
		t.Errorf("got %q, %v, %v", env, ignored, err)
	}
}

func TestErrors(t *testing.T) {
	for service, want := range map[string]string{
		"Restart=always":                                      "/etcd.service: the unit has no ExecStart=",
		"ExecStart=etcd\nExecStart=etcd":                      "/etcd.service:3: a second ExecStart=",
		"ExecStart=etcd \\\n --a \\ \n --b":                   "/etcd.service:3: a blank follows the backslash",
		"ExecStart=etcd\n --name=a":                           "/etcd.service:3: this flag belongs to no command",
		"ExecStart=etcd \\\n 'a":                              "/etcd.service:2: ExecStart=: the quote ' is never closed",
		"ExecStart=/bin/nginx":                                "/etcd.service:2: the command does not start etcd",
		"ExecStart=/bin/sh -c 'etcd --a=$(b)'":                "/etcd.service:2: ExecStart=: a flag takes its value from $(...)",
		"environment=A=1":                                     "/etcd.service:2: systemd would ignore environment=; write Environment=",
		"[Install]\nRestart=no":                               "/etcd.service:3: systemd would ignore Restart= here",
		"Restart=yes":                                         `/etcd.service:2: Restart=: "yes" is no policy`,
		"RestartSec=soon":                                     "/etcd.service:2: RestartSec=: it is a time",
		"Environment=A=%z":                                    "/etcd.service:2: Environment=: the specifier %z",
		"WorkingDirectory=etcd":                               `/etcd.service:2: WorkingDirectory=: "etcd" is not an absolute path`,
		"ExecStart=etcd\nEnvironmentFile=/../a":               "/etcd.service:3: the environment file /../a does not exist",
		"ExecStart=etcd\nEnvironmentFile=/e\n-- e --\n\nA='b": "/e:2: the quote ' is never closed",
	} {
		if _, err := loadUnit(service); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", service, err, want)
		}
	}
	if _, err := Load(hostWith(layered), "etcd"); err == nil || !strings.Contains(err.Error(), "n1 has no such unit") {
		t.Errorf("got %v", err)
	}
}

func FuzzUnit(f *testing.F) {
	f.Add("Environment=\"A=%m b\"\nExecStart=-/bin/sh -c 'etcd ${A} \\x41' \\\n $A\nRestartSec=1m 2s")
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := loadUnit(text); err == nil && (s.RestartSec < 0 || !strings.HasPrefix(s.Dir, "/")) {
			t.Errorf("got %+v", s)
		}
	})
}

func FuzzEnvFile(f *testing.F) {
	f.Add(envFile)
	f.Fuzz(func(t *testing.T, text string) {
		env, _, _ := ParseEnvFile("f", text)
		for _, kv := range env {
			if !cmdline.IsAssignment(kv) {
				t.Errorf("%q is no assignment", kv)
			}
		}
	})
}
