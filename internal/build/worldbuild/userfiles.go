package worldbuild

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// userFiles returns the files that a test binary has from its own module, which may hold users'
// programs. Of etcdsim's module, those are only tests and examples.
func (w *workspace) userFiles(ctx context.Context) ([]string, error) {
	if w.spec.TestDir == "" {
		return nil, nil
	}
	const format = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Module.Path}} {{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`
	out, err := w.tool().Run(ctx, "list", append(slices.Clone(w.flags), "-e", "-test", "-deps", "-f", format, w.pkg)...)
	if err != nil {
		return nil, err
	}
	var files []string
	for line := range strings.Lines(out) {
		module, path, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		isUsers := module != modulePath || strings.HasSuffix(path, "_test.go") ||
			strings.HasPrefix(path, filepath.Join(w.sources, "examples"))
		if isUsers && filepath.Ext(path) == ".go" { // the test's generated main is a file of the build cache
			files = append(files, path)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}
