package guarantee_test

import (
	"context"
	"slices"
	"testing"

	"github.com/etcdsim/etcdsim/internal/world/guarantee"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

func TestABreachShowsItsProofAndHasACause(t *testing.T) {
	r := newRun(true)
	r.do(put("a", "old"))
	r.do(put("a", "new"))
	r.answer(get("a"), 2)
	err := r.check()[0].Err(hostOf)
	const want = `oracle "linearizability": a read got revision 2 after revision 3 was seen
   0.001s to 0.002s, on app: put a new -> ok; revision 3 from n1 in term 2
   0.002s to 0.003s, on app: get a -> [a=old@2 created=2 version=1] count=1; revision 2 from n1 in term 2`
	if err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
	if cause, _ := outcome.CauseOf(err); cause.Kind != outcome.Linearizability || cause.Subject != "stale-read" {
		t.Errorf("the cause is %+v", cause)
	}
}

func TestEachSymptomIsReportedOnceAndNoneAfterAMemberHasDiverged(t *testing.T) {
	r := newRun(true)
	r.fill()
	r.askToCompact(3, errFuture)
	r.answer(get("a"), 2)
	r.answer(get("a"), 3)
	r.send(put("a", "lost"), false)
	r.do(get("c")).Invalid = true
	var got []guarantee.Symptom
	for _, b := range r.check() {
		got = append(got, b.Symptom)
	}
	if want := []guarantee.Symptom{"future", "stale-read", "lost"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLivenessCanFail(t *testing.T) {
	prove(t, []story{{outcome.Liveness, guarantee.Symptom(history.ForWrite), "still waits for a write", func(r *run) proof {
		last := r.refuse(put("a", "1"), context.DeadlineExceeded)
		stall := &history.Stall{For: history.ForWrite, Last: &last.Call}
		r.spoil(func() { r.record(stall, 0, context.DeadlineExceeded) })
		return proof{&last.Call, &stall.Call}
	}}})
}
