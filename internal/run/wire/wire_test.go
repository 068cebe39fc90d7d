package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"reflect"
	"testing"

	"github.com/etcdsim/etcdsim/reports"
)

func TestFramesSurviveThePipe(t *testing.T) {
	events := []reports.Event{
		{At: 1, Kind: reports.KindLog, Host: "n1", Program: "etcd", Text: "a NUL \x00 and a bad byte \xff"},
		{At: 2, Kind: reports.KindQuery, Host: "n1", Query: &reports.Query{Name: "a.test", Type: "A", Result: "NOERROR", Answers: []string{"1", "2"}, Spoiled: true}},
		{At: 3, Kind: reports.KindExit, Host: "n1", Exit: &reports.Exit{Code: 2, Panic: "panic: boom"}},
	}
	var pipe bytes.Buffer
	w := NewWriter(&pipe)
	for _, e := range events {
		w.Event(e)
	}
	if err := w.Reply(4, Reply{Trace: "abc"}); err != nil {
		t.Fatal(err)
	}
	r := bufio.NewReader(&pipe)
	for _, want := range events {
		if got, err := Read(r); err != nil || !reflect.DeepEqual(*got.Event, want) {
			t.Errorf("got %+v, %v; want %+v", got.Event, err, want)
		}
	}
	if got, err := Read(r); err != nil || got.At != 4 || got.Reply.Trace != "abc" {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Read(r); !errors.Is(err, io.EOF) {
		t.Errorf("got %v at the end", err)
	}
}
