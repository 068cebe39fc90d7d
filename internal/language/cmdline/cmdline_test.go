package cmdline

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		`a 'b c' "d \"e\"" f\ g "" # note`:                     `1 ["a" "b c" "d \"e\"" "f g" ""] []`,
		"\na \\ \n b >log 2>&1 &\nc | d":                       `2 ["a" "b"] []; 4 ["c"] []; 4 ["d"] []`,
		`V="x y"; W=$V; a $W "$W" '$W' ${W}z`:                  `1 [] ["V=x y"]; 1 [] ["W=x y"]; 1 ["a" "x" "y" "x y" "$W" "x" "yz"] []`,
		"export A=1\nB=2 a ${C:-3} $(b -c) `d`":                `1 [] ["A=1"]; 2 ["a" "3" "$(b -c)" "$(d)"] ["A=1" "B=2"]`,
		`H=kv-12; a ${H##*-} ${X:-${Y:-z}} $((1+2)) ~bin "$@"`: `1 [] ["H=kv-12"]; 1 ["a" "12" "z" "3" "~bin"] []`,
		"F=(a 'b c'); for i in 1 2; do \"${F[@]}\" $i; done":   `1 ["a" "b c" "1"] []; 1 ["a" "b c" "2"] []`,
		"some (prose) here\na":                                 `2 ["a"] []`,
	} {
		commands, err := Split(text, nil)
		var got []string
		for _, c := range commands {
			got = append(got, fmt.Sprintf("%d %q %q", c.Line, c.Args, c.Env))
		}
		if err != nil || strings.Join(got, "; ") != want {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"a\nb \"c\nd":                           "line 2: the text ends without closing quote `\"`",
		"a ${B":                                 "line 1: the text ends without matching `${` with `}`",
		"A=x;" + strings.Repeat("A=$A$A;", 100): "line 1: variables expand to more than 4 MiB",
	} {
		if _, err := Split(text, nil); err == nil || err.Error() != want {
			t.Errorf("%.20q: got %v", text, err)
		}
	}
}

func find(text string) (Etcd, error) {
	commands, err := Split(text, Env{"OUTER=1"})
	if err != nil || len(commands) == 0 {
		return Etcd{}, err
	}
	return FindEtcd(commands[0].Args, commands[0].Env)
}

func TestFindEtcd(t *testing.T) {
	for text, want := range map[string]string{
		"/usr/lib/coreos/etcd-wrapper --name a":                                          "[--name a] [OUTER=1]",
		"sudo -u etcd A=1 ionice -c2 -n0 ./etcd2 --name etcd":                            "[--name etcd] [OUTER=1 A=1]",
		`bash -ec 'cd /; exec etcd --name=n$OUTER'`:                                      "[--name=n1] [OUTER=1]",
		"docker run -d --rm --name etcd -e A=1 -p 1:1 coreos/etcd:v3 /bin/etcd --name a": "[--name a] [A=1]",
		"podman run -it --net=host --env OUTER coreos/etcd@sha256:00":                    "[] [OUTER=1]",
		"rkt run --set-env=A=1 coreos.com/etcd:v3 --exec=/bin/etcd -- --name a":          "[--name a] [A=1]",
	} {
		if etcd, err := find(text); err != nil || fmt.Sprint(etcd.Args, etcd.Env) != want {
			t.Errorf("%q: got %v, %v", text, etcd, err)
		}
	}
	for _, text := range []string{
		"etcdctl member list", "mkdir /var/lib/etcd", "sudo mkdir /var/lib/etcd", "sudo systemctl start etcd",
		"docker run coreos/etcd etcdctl version", "docker rm etcd", "etcd-backup --all",
	} {
		if etcd, err := find(text); !errors.Is(err, ErrNotEtcd) {
			t.Errorf("%q: got %v, %v", text, etcd, err)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("A=1; export B=\"$A\"\nsudo docker run -e B etcd sh -c 'etcd ${B:-x} $(y)' 2>&1")
	f.Fuzz(func(t *testing.T, text string) {
		commands, _ := Split(text, nil)
		for _, c := range commands {
			if c.Line < 1 || c.Line > 1+strings.Count(text, "\n") {
				t.Errorf("a command is on line %d", c.Line)
			}
			_, _ = FindEtcd(c.Args, c.Env)
		}
	})
}
