package modpatch

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/etcdsim/etcdsim/internal/build/overlay"
)

// commandRoot copies the file that sets up etcdctl's or etcdutl's root command
// into the simulator's package for that program. The original does its work once,
// in init. The copy has a function setUp, which does it on every call. Each release
// then has its own flags and commands.
type commandRoot struct {
	program string // a directory of internal/engine/sim/programs
	file    string // relative to the entry's package
}

func (c commandRoot) files(b Build, pkg source) (overlay.Files, error) {
	text, err := os.ReadFile(filepath.Join(pkg.dir, c.file))
	if err != nil {
		return nil, err
	}
	var out strings.Builder
	var calls string
	for line := range strings.Lines(string(text)) {
		switch {
		case strings.HasPrefix(line, "package "):
			line = "package " + c.program + "\n"
		case strings.HasPrefix(line, "func init() {"):
			name := "setUp" + strconv.Itoa(len(calls))
			line, calls = strings.Replace(line, "init", name, 1), calls+name+"();"
		}
		out.WriteString(line)
	}
	if calls == "" {
		return nil, fmt.Errorf("%s has no func init", c.file)
	}
	root := filepath.Join(b.Sources, "internal/engine/sim/programs", c.program, "root.go")
	return overlay.Files{root: out.String() + "\nfunc setUp() { " + calls + " }\n"}, nil
}
