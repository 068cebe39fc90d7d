package diagnose_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/reports"
)

func TestAFailurePointsToTheGuessesThatBearOnIt(t *testing.T) {
	r := simulate(t, "guesses", `cluster n1 n2 n3
guess the disks are fast
guess -host=n1 'this one is well'
guess -host=n3 'this one is ill'
guess -host=n2 'nothing sets ETCD_NO_SUCH_FLAG'
flags n3 --no-such-flag
start n1,n2,n3
eventually healthy n1,n2
healthy n3
`)
	want := []reports.Guess{
		{Line: 5, Hosts: []string{"n2"}, Text: "nothing sets ETCD_NO_SUCH_FLAG"},
		{Line: 4, Hosts: []string{"n3"}, Text: "this one is ill"},
		{Line: 2, Text: "the disks are fast"},
	}
	if !reflect.DeepEqual(r.Guesses, want) || !strings.Contains(report(r), "line 4, n3: this one is ill") {
		t.Errorf("got %+v in\n%s", r.Guesses, report(r))
	}
}
