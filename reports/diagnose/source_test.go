package diagnose

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdlog"
)

// checkedReleases holds a late release of each minor version, so that a phrase which etcd has reworded fails.
var checkedReleases = []string{"v3.5.37", "v3.6.18", etcdmod.Default}

// etcdSource is what the source of those releases, and of their raft and bbolt, can say.
type etcdSource struct {
	text       string               // every string, one to a line
	complaints map[string]complaint // by message
}

// A complaint is a call that logs a warning, an error or a fatal line.
type complaint struct {
	file  string
	wraps bool // it gives an error, which is what signs match
}

var readSource = sync.OnceValues(func() (*etcdSource, error) {
	var modules []string
	for _, version := range checkedReleases {
		for _, name := range []string{"server", "api", "client", "client/pkg", "pkg", "etcdctl", "etcdutl"} {
			modules = append(modules, "go.etcd.io/etcd/"+name+"/v3@"+version)
		}
	}
	dirs, err := download(modules)
	if err != nil {
		return nil, err
	}
	modules = nil
	for _, dir := range dirs {
		if !strings.Contains(dir, "server") {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, "go.mod"))
		if err != nil {
			return nil, err
		}
		file, err := modfile.ParseLax("go.mod", data, nil)
		if err != nil {
			return nil, err
		}
		for _, r := range file.Require {
			if r.Mod.Path == "go.etcd.io/bbolt" || strings.HasSuffix(r.Mod.Path, "/raft/v3") {
				modules = append(modules, r.Mod.String())
			}
		}
	}
	more, err := download(modules)
	if err != nil {
		return nil, err
	}
	return parseSource(append(dirs, more...))
})

func download(modules []string) ([]string, error) {
	cmd := exec.Command("go", append([]string{"mod", "download", "-json"}, modules...)...)
	cmd.Dir = os.TempDir()
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go mod download: %w\n%s", err, out)
	}
	var dirs []string
	for decoder := json.NewDecoder(strings.NewReader(string(out))); ; {
		var module struct{ Dir string }
		if err := decoder.Decode(&module); errors.Is(err, io.EOF) {
			return dirs, nil
		} else if err != nil {
			return nil, err
		}
		dirs = append(dirs, module.Dir)
	}
}

var (
	notShipped = regexp.MustCompile(`_test\.go$|\.pb(\.gw)?\.go$|_windows\.go$|/(mock|testutil|rafttest|cmd|tests|expect|btesting|grpc_?testing|testing)/`)
	logCall    = regexp.MustCompile(`^(Warn|Warning|Error|Fatal)f?$`)
	logger     = regexp.MustCompile(`(?i)^(lg|logger|getlogger)$`)
)

func parseSource(dirs []string) (*etcdSource, error) {
	source := &etcdSource{complaints: map[string]complaint{}}
	var text strings.Builder
	for _, dir := range dirs {
		err := fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || notShipped.MatchString("/"+path) {
				return err
			}
			tree, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, path), nil, parser.SkipObjectResolution)
			if err != nil {
				return err
			}
			for node := range ast.Preorder(tree) {
				if s, ok := stringOf(node); ok {
					text.WriteString(s + "\n")
				}
				if call, ok := node.(*ast.CallExpr); ok && isComplaint(call) {
					if message, ok := stringOf(call.Args[0]); ok {
						source.complaints[message] = complaint{path, givesError(call)}
					}
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	source.text = text.String()
	return source, nil
}

func stringOf(node ast.Node) (string, bool) {
	literal, ok := node.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return "", false
	}
	s, err := strconv.Unquote(literal.Value)
	return s, err == nil
}

func isComplaint(call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	return ok && len(call.Args) > 0 && logCall.MatchString(method.Sel.Name) && mentions(method.X, logger)
}

var anError = regexp.MustCompile(`^(Error|NamedError|\w*[eE]rr)$`)

func givesError(call *ast.CallExpr) bool {
	return slices.ContainsFunc(call.Args[1:], func(arg ast.Expr) bool { return mentions(arg, anError) })
}

func mentions(expr ast.Expr, name *regexp.Regexp) bool {
	for node := range ast.Preorder(expr) {
		if ident, ok := node.(*ast.Ident); ok && name.MatchString(ident.Name) {
			return true
		}
	}
	return false
}

func needSource(t *testing.T) *etcdSource {
	t.Helper()
	source, err := readSource()
	if err != nil && os.Getenv("ETCDSIM_NO_SKIP") != "1" {
		t.Skip("etcd's source is not at hand: ", err)
	} else if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestPhrasesStandInTheSource(t *testing.T) {
	source := needSource(t)
	phrases := []string{discovery, ready, active, inactive, streaming, begun, disarmed, added, promoted, dropped, elected, signalled, versionField, clientRetry}
	for _, sg := range signs() {
		phrases = append(phrases, sg.phrases...)
	}
	for _, phrase := range phrases {
		if !strings.Contains(source.text, phrase) {
			t.Errorf("no release of %v says %q; correct it, or move it to elsewhere", checkedReleases, phrase)
		}
	}
}

// A line that gives an error gets the cause of that error, and any panic has one. Each other
// complaint needs a sign, or a reason why an operator can do nothing about it.
func TestEveryComplaintIsAccountedFor(t *testing.T) {
	source := needSource(t)
	data, err := os.ReadFile("testdata/no-cause.txt")
	if err != nil {
		t.Fatal(err)
	}
	used := map[string]bool{}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			used[line] = false
		}
	}
	if len(source.complaints) < 300 {
		t.Errorf("found only %d complaints", len(source.complaints))
	}
	for message, c := range source.complaints {
		accounted := c.wraps || sieve().passes([]byte(message)) || etcdlog.Line{Msg: message}.Routine()
		for words := range used {
			if !accounted && strings.Contains(message, words) {
				accounted, used[words] = true, true
			}
		}
		if !accounted {
			t.Errorf("%s logs %q; give it a sign, or a line in testdata/no-cause.txt", c.file, message)
		}
	}
	for words, ok := range used {
		if !ok {
			t.Errorf("testdata/no-cause.txt has no use for %q", words)
		}
	}
	t.Logf("%d distinct complaints", len(source.complaints))
}
