// Package points names the places in etcd's code at which a simulated process can be stopped.
//
// A world's build puts points before statements, and gives each package a list of them. A
// [Table] joins those lists. The package knows nothing of how a point is made or fires.
package points

import (
	"fmt"
	"path"
	"strconv"
	"strings"
)

// A Kind says what is special about a point's place.
type Kind string

// The kinds.
const (
	Plain  Kind = "plain"
	Sync   Kind = "sync"   // next to a lock, a channel or a lasting change to a file
	Gofail Kind = "gofail" // where etcd's source has a failpoint's comment
)

// A Point lies just before a statement.
type Point struct {
	// Name is Function, Function:Label, or a failpoint's own name. No other point of a table has it.
	Name     string `json:"name"`
	Kind     Kind   `json:"kind"`
	Package  string `json:"package"`  // the import path
	Function string `json:"function"` // such as "mvcc.store.Compact"
	// Label tells it from the function's other points, such as "Unlock:2". The first has none.
	Label string `json:"-"`
	File  string `json:"file"` // without its directory
	Line  int    `json:"line"`
}

// Place returns the file and line, such as "mvcc/kvstore.go:271".
func (p Point) Place() string {
	dir, last := path.Split(p.Package)
	if last == "v3" {
		last = path.Base(dir)
	}
	return fmt.Sprintf("%s/%s:%d", last, p.File, p.Line)
}

// InClient reports whether the point is in etcd's client, which any program may use.
func (p Point) InClient() bool { return strings.HasPrefix(p.Package+"/", "go.etcd.io/etcd/client/v3/") }

// Encode returns the list of one package's points, for [Table.Add].
func Encode(list []Point) string {
	var text strings.Builder
	for _, p := range list {
		fmt.Fprintf(&text, "%s %s %s %d %s\n", p.Kind, p.Function, p.Label, p.Line, p.File)
	}
	return text.String()
}

// A Table holds the points of one build of etcd. A point's number is its index.
type Table []Point

// Add appends the points of a package, as Encode has listed them.
func (t Table) Add(importPath, encoded string) Table {
	for line := range strings.Lines(encoded) {
		field := func() (text string) {
			text, line, _ = strings.Cut(line, " ")
			return text
		}
		p := Point{Package: importPath, Kind: Kind(field()), Function: field(), Label: field()}
		p.Line, _ = strconv.Atoi(field()) // Encode wrote it
		p.File = strings.TrimSuffix(line, "\n")
		t = append(t, p)
	}
	return t
}

// SetNames names the points, once all are added.
func (t Table) SetNames() {
	seen := make(map[string]int, len(t))
	for i := range t {
		p := &t[i]
		switch {
		case p.Kind == Gofail:
			p.Name = p.Label
		case p.Label == "":
			p.Name = p.Function
		default:
			p.Name = p.Function + ":" + p.Label
		}
		seen[p.Name]++
		if nth := seen[p.Name]; nth > 1 { // two packages may have one name
			p.Name += "@" + strconv.Itoa(nth)
		}
	}
}
