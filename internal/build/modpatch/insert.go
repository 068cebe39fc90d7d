package modpatch

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

// A sourceFile is a parsed file, with the statements that are to be put into it.
type sourceFile struct {
	*ast.File
	text       string
	positions  *token.File
	insertions []insertion
}

type insertion struct {
	offset    int
	statement string
}

func parse(path, text string) (*sourceFile, error) {
	set := token.NewFileSet()
	file, err := parser.ParseFile(set, path, text, parser.SkipObjectResolution|parser.ParseComments)
	if err != nil {
		return nil, err
	}
	return &sourceFile{File: file, text: text, positions: set.File(file.Package)}, nil
}

// insert adds a statement, which may call the runtime as simruntime.
func (f *sourceFile) insert(at token.Pos, statement string) {
	f.insertions = append(f.insertions, insertion{f.positions.Offset(at), statement})
}

// edited returns the text with its insertions, of which there must be one. No line moves.
func (f *sourceFile) edited() string {
	slices.SortStableFunc(f.insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	var out strings.Builder
	done := f.positions.Offset(f.Name.End())
	out.WriteString(f.text[:done] + `;import simruntime "runtime"`)
	for _, in := range f.insertions {
		out.WriteString(f.text[done:in.offset] + in.statement + ";")
		done = in.offset
	}
	return out.String() + f.text[done:]
}
