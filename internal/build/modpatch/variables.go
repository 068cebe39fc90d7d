package modpatch

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/build/overlay"
	"github.com/etcdsim/etcdsim/internal/engine/vargroup"
)

// partition puts a package's variables into a group, so that each process
// that uses the group has its own copy. It adds one file, and changes none.
type partition struct {
	group vargroup.Group
	only  func(variable string) bool // nil for all
}

func (p partition) files(_ Build, pkg source) (overlay.Files, error) {
	var pkgName string
	var pointers []string
	for _, path := range slices.Sorted(maps.Keys(pkg.files)) {
		file, err := parser.ParseFile(token.NewFileSet(), path, pkg.files[path], parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		pkgName = file.Name.Name
		for _, name := range variables(file) {
			if p.only == nil || p.only(name) {
				pointers = append(pointers, "&"+name)
			}
		}
	}
	if len(pointers) == 0 {
		return nil, fmt.Errorf("%w, as it has no variables", errAbsent)
	}
	text := fmt.Sprintf("package %s\n\nimport simruntime \"runtime\"\n\nfunc init() { simruntime.SimPartition(%q, %s) }\n",
		pkgName, p.group.Name(), strings.Join(pointers, ", "))
	return overlay.Files{filepath.Join(pkg.dir, "sim_partition.go"): text}, nil
}

func variables(file *ast.File) []string {
	var names []string
	for _, decl := range file.Decls {
		gen, ok := decl.(*ast.GenDecl)
		if !ok || gen.Tok != token.VAR {
			continue
		}
		for _, spec := range gen.Specs {
			for _, name := range spec.(*ast.ValueSpec).Names {
				if name.Name != "_" {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}
