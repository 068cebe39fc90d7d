package chaos

import (
	"fmt"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

func TestALadderHasNoGapAndNoRepeat(t *testing.T) {
	for given, want := range map[string]string{
		"default=v3.7.4 v3.6.18 3.6.18 v3.5.37 v3.6.9": "[v3.5.37 v3.6.9 v3.6.18 default] []",
		"default=v3.7.4 v3.7.4":                        "[v3.7.4 default] []",
		"v3.6.18 v3.5.12":                              "although etcd asks for v3.5.26 or later first",
		"v3.5.37 default=v3.7.4":                       "name a release of 3.6 too",
		"v3.6.18 3.6.18":                               "needs two releases",
		"v3.6.18 /bin/etcd":                            "cannot tell which release /bin/etcd is",
	} {
		var releases []supervise.Release
		for word := range strings.FieldsSeq(given) {
			parts := strings.Split(word, "=")
			releases = append(releases, supervise.Release{Name: parts[0], Version: etcdconf.Version(parts[len(parts)-1])})
		}
		l, err := newLadder(releases)
		var names []string
		for _, r := range l {
			names = append(names, r.Name)
		}
		if got := fmt.Sprint(names, l.warnings(), err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}
