package outcome

import (
	"errors"
	"fmt"
	"testing"
)

func TestAUsersFirstLineIsPartOfTheCause(t *testing.T) {
	table, panicked := WrongTable.Failf("n1 is a learner"), Panicked.Failf("n1 panicked")
	for _, c := range []struct {
		err  error
		want Cause
	}{
		{errors.New("mine\nmore"), Cause{Kind: LineFailed, Subject: "check", Quote: "mine", Title: "mine"}},
		{fmt.Errorf("mine\n%w", table), Cause{Kind: WrongTable, Quote: "mine", Title: "mine"}},
		{table, Cause{Kind: WrongTable, Title: "n1 is a learner"}},
		{fmt.Errorf("mine\n%w", panicked), Cause{Kind: Panicked, Title: "n1 panicked"}},
		{Badf("typo"), Cause{}},
	} {
		err := InUsersWords("check", c.err)
		if got, _ := CauseOf(err); got != c.want || err.Error() != c.err.Error() {
			t.Errorf("%q becomes %q with the cause %+v, want %+v", c.err, err, got, c.want)
		}
	}
}
