package scenarios_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
)

// FuzzShell runs damaged scripts in a world, as the shell and its tools are safe nowhere else.
// A script may fail or be refused, but may not crash or stop the clock. Go's fuzzer only picks seeds.
func FuzzShell(f *testing.F) {
	text, err := os.ReadFile("testdata/shell-lines.sh")
	if err != nil {
		f.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	r, err := runner.New(f.Context(), runner.Config{})
	if err != nil {
		f.Fatal(err)
	}
	for seed := range uint64(20) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		dice := rand.New(rand.NewPCG(seed, 0))
		var scripts []string
		for len(scripts) < 20 {
			script := damage(dice, lines[dice.IntN(len(lines))])
			if _, err := syntax.NewParser().Parse(strings.NewReader(script), ""); err == nil {
				scripts = append(scripts, script)
			}
		}
		for len(scripts) > 0 {
			scripts = scripts[runUntilRefused(t, r, scripts):]
		}
	})
}

var token = regexp.MustCompile(`\w+|\s+|.`)

// damage drops, repeats or replaces one or two tokens.
func damage(dice *rand.Rand, line string) string {
	odd := []string{"0", "-1", "99999", "2147483647", "9223372036854775807", "-9223372036854775808", "1e99", `""`, "-", "--", `\`, "%", "[", "é", "\xff"}
	tokens := token.FindAllString(line, -1)
	for range 1 + dice.IntN(2) {
		switch at := dice.IntN(len(tokens)); dice.IntN(5) {
		case 0:
			tokens = slices.Delete(tokens, at, at+1)
		case 1:
			tokens = slices.Insert(tokens, at, tokens[dice.IntN(len(tokens))])
		default:
			tokens[at] = odd[dice.IntN(len(odd))]
		}
	}
	return strings.Join(tokens, "")
}

// runUntilRefused returns how many of the scripts have run.
func runUntilRefused(t *testing.T, r *runner.Runner, scripts []string) int {
	var source, files strings.Builder
	for i, script := range scripts {
		fmt.Fprintf(&source, "host h%d 10.0.1.%d\ntry on -timeout=1s h%[1]d bash /run.sh\n", i, i+1)
		fmt.Fprintf(&files, "-- h%d/run.sh --\n%s\n-- h%[1]d/f --\na,10,x\nb,9,y\n", i, script)
	}
	scenario, err := runner.Parse("damaged", []byte(source.String()+"exists h0\n"+files.String()))
	if err != nil {
		t.Fatal(err)
	}
	result := r.Run(t.Context(), runner.Job{Scenario: scenario})
	scriptAt := func(line int) string { return scripts[min(max(line-1, 0)/2, len(scripts)-1)] }
	line := 0
	for _, e := range result.Events {
		if e.Kind == reports.KindStep {
			line = e.Line
		}
		if e.Kind == reports.KindLog && (strings.HasPrefix(e.Text, "panic: ") || strings.HasPrefix(e.Text, "fatal error: ")) {
			t.Errorf("%q\n%s", scriptAt(line), e.Text)
		}
	}
	if result.Status != reports.Pass && !result.BadInput {
		t.Fatalf("%q\n%.2000s", scriptAt(line), result.Message)
	}
	return min(max((line+1)/2, 1), len(scripts))
}
