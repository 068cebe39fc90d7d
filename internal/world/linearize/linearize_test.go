package linearize

import (
	"strconv"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	put := func(value string) Op { return Op{Kind: Put, Key: "k", Value: value} }
	get := Op{Kind: Get, Key: "k"}
	for name, c := range map[string]struct {
		play func(call func(Op) func(found string))
		ok   bool
	}{
		"a lost write": {func(call func(Op) func(string)) {
			call(put("a"))("")
			call(get)("")
		}, false},
		"a value that nobody wrote": {func(call func(Op) func(string)) { call(get)("a") }, false},
		"a read that goes back": {func(call func(Op) func(string)) {
			call(put("a"))
			call(get)("a")
			call(get)("")
		}, false},
		"two swaps of one value": {func(call func(Op) func(string)) {
			a, b := call(Op{Kind: Swap, Key: "k", Value: "a"}), call(Op{Kind: Swap, Key: "k", Value: "b"})
			a("")
			b("")
		}, false},
		"a read during a write": {func(call func(Op) func(string)) {
			answer := call(put("a"))
			call(get)("")
			call(get)("a")
			answer("")
		}, true},
		"unanswered writes, of which one shows late": {func(call func(Op) func(string)) {
			for i := range 200 {
				call(put(strconv.Itoa(i)))
			}
			call(get)("")
			call(put("a"))("7")
			call(Op{Kind: Get, Key: "other"})("")
		}, true},
		"an unanswered swap of an unanswered write": {func(call func(Op) func(string)) {
			call(put("a"))
			call(Op{Kind: Swap, Key: "k", Value: "b", Expect: "a"})
			call(get)("b")
		}, true},
	} {
		var h History
		c.play(func(op Op) func(string) {
			answer := h.Call(op, 0)
			return func(found string) { answer(found, 0) }
		})
		if err := h.Check(); (err == nil) != c.ok || err != nil && !strings.Contains(err.Error(), "<- impossible") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
