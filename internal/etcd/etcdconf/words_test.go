package etcdconf

import (
	"slices"
	"strings"
	"testing"
)

func TestParseFlags(t *testing.T) {
	for args, want := range map[string]string{
		"--a=1 --b 2 --c":  "--a=1 --b=2 --c",
		"-a x=y --n -1":    "--a=x=y --n=-1",
		"--force --name n": "--force --name=n",
		"value":            "",
		"--a=1 2":          "",
		"--a 1 2":          "",
		"--":               "",
	} {
		got, err := ParseFlags(strings.Fields(args))
		if strings.Join(got, " ") != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", args, got, err, want)
		}
	}
}

func FuzzParseFlags(f *testing.F) {
	f.Add("--a=1 --b 2 -c")
	f.Fuzz(func(t *testing.T, line string) {
		flags, err := ParseFlags(strings.Split(line, " "))
		if again, _ := ParseFlags(flags); err == nil && !slices.Equal(flags, again) {
			t.Errorf("%q became %q, and then %q", line, flags, again)
		}
	})
}

func TestCommandLineKeepsAWordAfterASwitch(t *testing.T) {
	for args, want := range map[string]string{
		"--name a --client-cert-auth true --max-learners 1": "--name=a --client-cert-auth true --max-learners=1",
		"-pre-vote 0 --auto-tls false":                      "--pre-vote 0 --auto-tls false",
		"--pre-vote --name debug --auto-tls=true":           "--pre-vote --name=debug --auto-tls=true",
	} {
		if got, err := ParseCommandLine(strings.Fields(args)); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v, want %s", args, got, err, want)
		}
	}
}
