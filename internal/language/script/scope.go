package script

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// pickedHost is what vet takes a variable to hold after "pick". It is a valid
// label, because scripts build DNS names and paths from such variables.
const pickedHost = "picked-host"

// A scope holds what the lines so far have declared. Only the goroutine of the
// script's main line uses it.
type scope struct {
	vetting bool // there is no world, and conditions are not known
	dialect Dialect
	table   table

	hosts    map[string]Line // by the line that declares each
	bare     map[string]bool // hosts that a cluster line may still take
	clients  map[string]bool
	watching map[string]bool // clients with a watch or a lease
	vars     map[string]string
	files    []File
	made     map[string]bool    // paths that commands write
	expected map[string]bool    // those, the archive's, and the directories above them
	vetted   map[[2]string]bool // see firstUse
	recorded map[string]bool    // tables that --update can fill in

	kube     kubeScope
	seed     uint64
	knownBug int // the line of an unconditional known-bug
	lines    int // commands parsed
	dates    int // of those, the date lines, which may stand before seed
	expanded int // bytes that variables have put in
}

func newScope(files []File, dialect Dialect) *scope {
	sc := &scope{
		dialect:  dialect,
		table:    dialect.table(),
		hosts:    map[string]Line{},
		bare:     map[string]bool{},
		clients:  map[string]bool{},
		watching: map[string]bool{},
		// $WORK is relative so that no scenario learns where it runs.
		vars:     map[string]string{"WORK": ".", "$": "$"},
		files:    files,
		made:     map[string]bool{},
		recorded: map[string]bool{},
		expected: map[string]bool{},
		vetted:   map[[2]string]bool{},
	}
	for _, f := range files {
		sc.expect(f.Name)
	}
	return sc
}

func (sc *scope) isHost(name string) bool {
	_, ok := sc.hosts[name]
	return ok || name == "@leader" || name == "@follower" || sc.vetting && name == pickedHost
}

func (sc *scope) hostNames() []string {
	return append(slices.Sorted(maps.Keys(sc.hosts)), "@leader", "@follower")
}

func (sc *scope) fileNames() []string {
	names := make([]string, len(sc.files))
	for i, f := range sc.files {
		names[i] = f.Name
	}
	return names
}

// written reports whether a command may have changed what is at a path.
func (sc *scope) written(name string) bool {
	for {
		if sc.made[name] {
			return true
		}
		i := strings.LastIndex(name, "/")
		if i < 0 {
			return false
		}
		name = name[:i]
	}
}

// mayExist is generous below a host's root, where processes write what they like.
func (sc *scope) mayExist(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return sc.isHost(top) || sc.expected[name] || sc.written(name)
}

// expect notes that a path, and so each directory above it, can exist.
func (sc *scope) expect(name string) {
	for ; name != "." && !sc.expected[name]; name = path.Dir(name) {
		sc.expected[name] = true
	}
}

// firstUse reports whether vet has yet to read a file as this kind of text.
func (sc *scope) firstUse(f File, kind string) bool {
	key := [2]string{f.Name, kind}
	first := sc.vetting && !sc.vetted[key]
	sc.vetted[key] = true
	return first
}

// archived returns an archive file that no command has written to.
func (sc *scope) archived(name string) (File, bool) {
	i := slices.IndexFunc(sc.files, func(f File) bool { return f.Name == name })
	if i < 0 || sc.written(name) {
		return File{}, false
	}
	return sc.files[i], true
}

var errTooMuchText = fmt.Errorf("variables make the scenario longer than the limit of %d MiB; use shorter values", maxExpandedBytes>>20)

// A liveLookup returns the value of ${HOST.FIELD}.
type liveLookup func(host, field string) (string, error)

// standIn gives vet a value of the right form.
func standIn(_, field string) (string, error) {
	if field == "ip" {
		return "192.0.2.1", nil
	}
	return "1", nil
}

// A lookup finds the variables of one line, each once.
type lookup struct {
	scope  *scope
	live   liveLookup
	values map[string]string
	err    error // the first
}

func (sc *scope) lookup(live liveLookup) *lookup {
	return &lookup{scope: sc, live: live, values: map[string]string{}}
}

func (l *lookup) value(name string) string {
	value, known := l.values[name]
	if !known && l.err == nil {
		value, l.err = l.scope.variable(name, l.live)
		l.values[name] = value
	}
	if l.scope.expanded += len(value); l.scope.expanded > maxExpandedBytes {
		l.err = errTooMuchText
		return ""
	}
	return value
}

func (l *lookup) words(spelled []string) ([]word, error) {
	words := make([]word, len(spelled))
	for i, s := range spelled {
		words[i] = expandWord(s, l.value)
	}
	return words, l.err
}

func (sc *scope) variable(name string, live liveLookup) (string, error) {
	if value, ok := sc.vars[name]; ok {
		return value, nil
	}
	dot := strings.LastIndex(name, ".")
	if dot < 0 {
		hint := `set it on an earlier line with "env" or "pick", or put single quotes around a $ that is meant as text`
		return "", outcome.Badf("the variable %s is not set; %s", show(name), suggest(name, slices.Sorted(maps.Keys(sc.vars)), hint))
	}
	host, field := name[:dot], name[dot+1:]
	if picked, ok := sc.vars[host]; ok && !sc.isHost(host) {
		host = picked
	}
	switch {
	case !sc.isHost(host):
		return "", outcome.Badf("unknown host %s in a variable; %s", show(host), suggest(host, sc.hostNames(), "declare it on an earlier line"))
	case field != "ip" && field != "id" && field != "term":
		return "", outcome.Badf("a host has no %s; use ${%s.ip}, ${%[2]s.id} or ${%[2]s.term}", show(field), name[:dot])
	}
	return live(host, field)
}
