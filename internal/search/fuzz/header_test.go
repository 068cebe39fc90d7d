package fuzz

import (
	"slices"
	"testing"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

func FuzzReadHeader(f *testing.F) {
	f.Add(header("hunting", "v3.7.4", cause{title: "it broke", key: causeKey{kind: outcome.Revisions, subject: "ahead"}, needs: ingredients{"defrag"}}))
	f.Fuzz(func(t *testing.T, text string) {
		saved, _, _ := readHeader([]byte(text))
		if saved == nil {
			return
		}
		saved.title = "it broke"
		again, _, err := readHeader([]byte(header("hunting", "v3.7.4", *saved)))
		if err != nil || again.key != saved.key || !slices.Equal(again.needs, saved.needs) {
			t.Errorf("%+v came back as %+v, %v", saved, again, err)
		}
	})
}
