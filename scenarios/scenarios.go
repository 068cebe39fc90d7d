// Package scenarios holds the bundled scenario files, by topic.
package scenarios

import (
	"embed"
	"io/fs"
)

//go:embed */*.txtar five-reports/*/*.txtar
var files embed.FS

// Files returns the scenarios, as "etcdsim examples" writes them out.
func Files() fs.FS { return files }
