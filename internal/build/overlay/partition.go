package overlay

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Partition returns a file to add to the package in dir, which gives each
// process that uses the named group its own copy of the package's variables.
// No file of the package is changed.
func Partition(target Target, dir, group string) (Files, error) {
	sources, err := readPackage(target, dir)
	if err != nil {
		return nil, err
	}
	var pkg string
	var pointers []string
	for _, path := range slices.Sorted(maps.Keys(sources)) {
		file, err := parser.ParseFile(token.NewFileSet(), path, sources[path], parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		pkg = file.Name.Name
		for _, name := range variables(file) {
			pointers = append(pointers, "&"+name)
		}
	}
	if len(pointers) == 0 {
		return Files{}, nil
	}
	text := fmt.Sprintf("package %s\n\nimport simruntime \"runtime\"\n\nfunc init() { simruntime.SimPartition(%q, %s) }\n",
		pkg, group, strings.Join(pointers, ", "))
	return Files{filepath.Join(dir, "sim_partition.go"): text}, nil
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
