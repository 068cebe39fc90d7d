package world

import (
	"strings"
	"testing"
)

func TestUnitKeepsAWordAfterASwitch(t *testing.T) {
	for args, want := range map[string]string{
		"--name a --client-cert-auth true --max-learners 1": "--name=a --client-cert-auth true --max-learners=1",
		"-pre-vote 0 --auto-tls false":                      "--pre-vote 0 --auto-tls false",
		"--pre-vote --name debug --auto-tls=true":           "--pre-vote --name=debug --auto-tls=true",
	} {
		if got, err := unitFlags(strings.Fields(args)); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v, want %s", args, got, err, want)
		}
	}
}
