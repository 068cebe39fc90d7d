package script

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

// scratchDir is testscript's own directory in the work directory. No host can
// have its name, and it is gone before the scenario's files are written.
const scratchDir = ".script"

// drive has testscript walk through the lines. Each becomes two of its lines:
// "begin" fetches the variables that the line uses, and "step" gets the words.
// So no word of a scenario is ever taken for one of testscript's own commands.
func (r *run) drive() error {
	var text strings.Builder
	for i, line := range r.script.Lines {
		conditions := ""
		for _, c := range line.Conditions {
			conditions += c.String() + " "
		}
		fmt.Fprintf(&text, "%sbegin %d\n%[1]sstep %[3]s\n", conditions, i, strings.Join(line.Words, " "))
	}
	file := filepath.Join(scratchDir, "lines.txt")
	if err := os.MkdirAll(scratchDir, 0o700); err != nil {
		return outcome.Harnessf("preparing the script: %w", err)
	}
	if err := os.WriteFile(file, []byte(text.String()), 0o600); err != nil {
		return outcome.Harnessf("preparing the script: %w", err)
	}

	var failure error
	check := func(ts *testscript.TestScript, err error) {
		failure = err
		ts.Check(err)
	}
	var d driver
	d.run(testscript.Params{
		Files:       []string{file},
		WorkdirRoot: scratchDir,
		Setup: func(env *testscript.Env) error {
			env.Vars = nil
			if err := os.RemoveAll(scratchDir); err != nil {
				return err
			}
			failure = r.preload()
			return failure
		},
		Condition: func(text string) (bool, error) {
			c, err := parseCondition(text)
			if err != nil || !c.IsAboutHost() {
				return c.Holds(r.opts.Engine, r.opts.Etcd), err
			}
			// A host whose own line a condition has skipped has no etcd to compare.
			etcd, missing := r.world.Version(c.host)
			return missing == nil && c.Holds(r.opts.Engine, etcd), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"begin": func(ts *testscript.TestScript, _ bool, args []string) {
				i, err := strconv.Atoi(args[0])
				ts.Check(err)
				check(ts, r.begin(r.script.Lines[i], ts.Setenv))
			},
			"step": func(ts *testscript.TestScript, _ bool, args []string) { check(ts, r.perform(args)) },
		},
	})
	if d.failed && failure == nil {
		return outcome.Harnessf("testscript gave up:\n%s", d.log)
	}
	return failure
}

// A driver stands where testscript expects a *testing.T.
type driver struct {
	failed bool
	log    string
}

// run returns at the end of the script, or at its first failure.
func (d *driver) run(params testscript.Params) {
	defer func() {
		if p := recover(); p != nil && p != d {
			panic(p)
		}
	}()
	testscript.RunT(d, params)
}

func (d *driver) Run(_ string, f func(testscript.T)) { f(d) }
func (d *driver) Parallel()                          {}
func (d *driver) Verbose() bool                      { return false }
func (d *driver) Log(args ...any)                    { d.log += fmt.Sprint(args...) }
func (d *driver) Skip(args ...any)                   { d.Fatal(args...) }

func (d *driver) Fatal(args ...any) {
	d.Log(args...)
	d.FailNow()
}

func (d *driver) FailNow() {
	d.failed = true
	panic(d)
}
