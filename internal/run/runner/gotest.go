package runner

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/wire"
)

// A Call is a scenario in Go: the world runs the test again, up to that call.
type Call struct {
	Test  string // as t.Name gives it
	Index int    // how many scenarios of that test came before
}

// GoScenario returns the scenario of a call in the source file path.
func GoScenario(path string, call Call) *Scenario {
	return &Scenario{Path: path, Script: &script.Script{}, call: &call}
}

// TestPattern is the value of -run that picks one test.
func TestPattern(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	return strings.Join(parts, "/")
}

// asTest starts a world that is a test binary as "go test" would, so that the
// code before the scenario finds its files and variables. Programs see neither.
func (r *Runner) asTest(cmd *exec.Cmd, req *wire.Request, call *Call) (err error) {
	if req.Dir, err = filepath.Abs(cmd.Dir); err != nil {
		return err
	}
	temp := filepath.Join(req.Dir, ".tmp")
	cmd.Dir = r.cfg.TestDir
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), steersLibraries), cmd.Env, []string{"TMPDIR=" + temp})
	if call != nil {
		cmd.Args = append(cmd.Args, "-test.v", "-test.run="+TestPattern(call.Test))
		cmd.Env = append(cmd.Env, wire.CallVariable+"="+strconv.Itoa(call.Index)+" "+call.Test)
	}
	return os.Mkdir(temp, 0o755)
}

// steersLibraries picks the variables that Go, gRPC and etcd read as they initialise.
func steersLibraries(variable string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
	return strings.HasSuffix(name, "_PROXY") || slices.ContainsFunc(
		[]string{"GODEBUG", "GOMEMLIMIT", "GOTRACEBACK", "GOLANG_", "GRPC_", "ETCD_", "BBOLT_", "OTEL_", "PROMETHEUS_"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// testOutput returns what a test logged, without the framing of -test.v.
func testOutput(stdout string) string {
	var text strings.Builder
	for line := range strings.Lines(stdout) {
		if !strings.HasPrefix(line, "=== ") {
			text.WriteString(strings.TrimPrefix(line, "    "))
		}
	}
	return text.String()
}
