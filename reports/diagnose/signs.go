package diagnose

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
)

// A sign is a message of etcd or its client, with what it means when nothing
// else is known.
type sign struct {
	cause
	// The line holds one of the phrases. They stand in the source of etcd 3.5 to 3.7 or of
	// bbolt, which a test checks.
	phrases []string
	// elsewhere holds further phrases: those of older releases, of Go, the kernel and other
	// programs, and those that etcd pieces together.
	elsewhere []string
	// only, if set, must hold for the line too.
	only func(etcdlog.Line) bool
	// doubt lists the causes that the message cannot tell apart.
	doubt string
	when  moment
	// least is how often it takes the message to mean anything, as healthy members log it now and then.
	least int
	// atInfo says that etcd logs it below the level of a warning.
	atInfo bool
	// rank is its place in the order of matching.
	rank int
}

// seldom is the least count of a sign that means something only when it is much of what was given.
const seldom = math.MaxInt

// A moment is the part of a member's life that a sign belongs to.
type moment int

const (
	dying   moment = iota // the process ends with it
	running               // it repeats for as long as its cause lasts
	serving               // the same, but the member may serve meanwhile, and no line tells of its end
	refusal               // it answers one request
	benign                // healthy members log it, and it must match no later sign
)

// signs is in the order of matching, so a cause comes before the errors that wrap it.
var signs = sync.OnceValue(func() []sign {
	all := slices.Concat(benignSigns(), hostSigns(), startSigns(), dataSigns(), versionSigns(), joinSigns(), tlsSigns(),
		authSigns(), requestSigns(), limitSigns(), wrappedSigns(), strainSigns(), symptomSigns(), noticeSigns())
	for i := range all {
		all[i].rank = i
	}
	return all
})

// signOf returns the sign that a decoded line shows, or nil.
func signOf(l etcdlog.Line) *sign {
	text := l.Msg
	if err := l.Get("error"); err != "" {
		text += " " + err
	}
	if alarm := l.Get("alarm"); alarm != "" {
		text += " alarm:" + alarm
	}
	if reason := l.Get("reason"); reason != "" {
		text += " " + reason
	}
	if output := l.Get("output"); output != "" {
		text += " " + output
	}
	all, mild := signs(), l.Level < etcdlog.Warn && len(l.Fields) > 0
	first := len(all)
	for i := range sieve().matches([]byte(text)) {
		if i < first && (!mild || all[i].atInfo) && (all[i].only == nil || all[i].only(l)) {
			first = i
		}
	}
	if first == len(all) || all[first].when == benign {
		return nil
	}
	return &all[first]
}

// recognize returns the sign that a bare message shows, or nil.
func recognize(text string) *sign { return signOf(etcdlog.Line{Msg: text}) }

// saying returns a condition that holds for a line with one of some words in its message or error.
func saying(words ...string) func(etcdlog.Line) bool {
	return func(l etcdlog.Line) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return strings.Contains(l.Msg, word) || strings.Contains(l.Get("error"), word)
		})
	}
}

func isFatal(l etcdlog.Line) bool { return l.Level == etcdlog.Fatal }

// known returns the cause that a sign stands for.
func known(id string) cause {
	return signNamed(id).cause
}

// signNamed returns the first sign of a cause.
func signNamed(id string) *sign {
	all := signs()
	return &all[slices.IndexFunc(all, func(s sign) bool { return s.id == id })]
}

// shownBy returns the sign as one member showed it: if it tells of unsound data, that is the member's.
func (s *sign) shownBy(m *member) *sign {
	own := *s
	if r, ok := s.cure.(repair); ok && r.need == soundMember {
		own.cure = r.of(m)
	}
	return &own
}

// hedged returns the cause with its doubts spelled out.
func (s *sign) hedged() cause {
	if s.doubt == "" {
		return s.cause
	}
	return s.saying(s.text+" The log cannot tell these apart: "+s.doubt+".", s.cure)
}
