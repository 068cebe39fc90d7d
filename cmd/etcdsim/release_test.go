// These tests keep the promise that what worked with a release still works. Do not edit them, or
// testdata/releases, to make a change pass. They use only the command line, so no move of code needs to.
//
// A release's directory holds its scenarios, other inputs, and calls.txt: calls of the command, each
// followed by facts that were true of the release. A call may give more facts today, but not fewer.
//
//	exit 1                   the exit code
//	wrote run.xml            a new name in the working directory
//	2 pass                   how many JSON objects have that status
//	first .line is a number  a field of the first JSON object, or of the last
//	first .line = 5          the value of a field that hangs on neither the seed nor the wording
//
// For a new release, copy a directory, renew its scenarios, add calls, and let that release write the facts:
//
//	go test ./cmd/etcdsim -run TestRelease/COMMIT -record-with /path/to/its/etcdsim
package main_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var recordWith = flag.String("record-with", "", "rewrite calls.txt with the facts of this released `command`")

func TestRelease(t *testing.T) {
	t.Parallel()
	releases, err := filepath.Glob("testdata/releases/*")
	if err != nil || len(releases) == 0 {
		t.Fatalf("found no release: %v", err)
	}
	for _, release := range releases {
		t.Run(filepath.Base(release), func(t *testing.T) { checkRelease(t, release) })
	}
}

func checkRelease(t *testing.T, release string) {
	path := filepath.Join(release, "calls.txt")
	text, err := os.ReadFile(path)
	check(t, err)
	dir := unpack(t, release)
	etcd := defaultEtcd(t)

	calls := regexp.MustCompile(`(?m)^\$ (.+)\n((?:\t.+\n)*)`)
	if !calls.Match(text) {
		t.Fatalf("%s has no calls", path)
	}
	recorded := calls.ReplaceAllStringFunc(string(text), func(entry string) string {
		parts := calls.FindStringSubmatch(entry)
		call, want := parts[1], strings.Split(strings.TrimSpace(parts[2]), "\n\t")
		t.Run(call, func(t *testing.T) {
			if strings.Contains(call, "--engine real") {
				needOldReleases(t)
			}
			got, output := observe(t, dir, strings.ReplaceAll(call, "$DEFAULT", etcd))
			if *recordWith != "" {
				entry = "$ " + call + "\n\t" + strings.Join(got, "\n\t") + "\n"
				return
			}
			lost := slices.DeleteFunc(want, func(fact string) bool { return slices.Contains(got, fact) })
			if len(lost) > 0 {
				t.Errorf("etcdsim %s\nno longer gives %q\nIt gives %q\n%s", call, lost, got, output)
			}
		})
		return entry
	})
	if *recordWith != "" {
		check(t, os.WriteFile(path, []byte(recorded), 0o644))
	}
}

func TestReleasedExitCodeOfAnInterrupt(t *testing.T) {
	t.Parallel()
	cmd := command(t, "run --json --seeds 100000 testdata/releases/0409728/inputs/passes.txtar")
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	results := bufio.NewScanner(stdout)
	if !results.Scan() {
		t.Fatalf("no run ended: %v", cmd.Wait())
	}
	check(t, cmd.Process.Signal(os.Interrupt))
	for results.Scan() {
		continue // a full pipe would keep the command from ending
	}
	err = cmd.Wait()
	if cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("got %v, want the exit code 130", err)
	}
}

// unpack returns a directory with a release's inputs and scenarios.
func unpack(t *testing.T, release string) string {
	dir := t.TempDir()
	scenarios, err := zip.OpenReader(filepath.Join(release, "scenarios.zip"))
	check(t, err)
	defer scenarios.Close()
	check(t, os.CopyFS(dir, scenarios))
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join(release, "inputs"))))
	return dir
}

// command returns a call of etcdsim. As in a shell, the line may begin with variables.
func command(t *testing.T, line string) *exec.Cmd {
	program, err := os.Executable()
	check(t, err)
	if *recordWith != "" {
		program = *recordWith
	}
	words := strings.Fields(line)
	first := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })
	cmd := exec.CommandContext(t.Context(), program, words[first:]...)
	// With this variable, TestMain runs the command in place of the tests.
	cmd.Env = slices.Concat(os.Environ(), []string{"ETCDSIM_TEST_AS_COMMAND=1"}, words[:first])
	return cmd
}

// defaultEtcd names the one release that costs no further build.
func defaultEtcd(t *testing.T) string {
	out, err := command(t, "run --json testdata/releases/0409728/inputs/passes.txtar").Output()
	check(t, err)
	var result struct{ Etcd string }
	check(t, json.Unmarshal(out, &result))
	return result.Etcd
}

func needOldReleases(t *testing.T) {
	if os.Getenv("ETCDSIM_BINARIES") != "" {
		return
	}
	const reason = `this needs the real engine and old releases; run "make binaries" and set ETCDSIM_BINARIES`
	if os.Getenv("ETCDSIM_NO_SKIP") == "1" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// observe makes a call in dir, and returns its facts and all that it printed.
func observe(t *testing.T, dir, call string) (facts []string, output string) {
	before := namesIn(t, dir)
	var stdout, stderr bytes.Buffer
	cmd := command(t, call)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	check(t, cmd.Start())
	_ = cmd.Wait() // the exit code is a fact
	output = stdout.String() + stderr.String()

	facts = []string{fmt.Sprint("exit ", cmd.ProcessState.ExitCode())}
	for _, name := range namesIn(t, dir) {
		if !slices.Contains(before, name) {
			facts = append(facts, "wrote "+name)
		}
	}
	if strings.Contains(call, "--json") && !strings.Contains(call, "--help") {
		facts = append(facts, jsonFacts(t, stdout.String())...)
	}
	if strings.HasPrefix(call, "fuzz ") {
		// What a new finding looks like is up to the seed and the shrinker.
		facts = slices.DeleteFunc(facts, regexp.MustCompile(`\.line = |\.diagnosis`).MatchString)
	}
	return facts, output
}

func namesIn(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	check(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// jsonFacts describes output that has a JSON object on each line.
func jsonFacts(t *testing.T, stdout string) (facts []string) {
	var objects []map[string]any
	statuses := map[string]int{}
	for line := range strings.Lines(stdout) {
		var object map[string]any
		if err := json.Unmarshal([]byte(line), &object); err != nil {
			t.Fatalf("%v in the line\n%s", err, line)
		}
		objects = append(objects, object)
		if status, ok := object["status"].(string); ok {
			statuses[status]++
		}
	}
	for _, status := range slices.Sorted(maps.Keys(statuses)) {
		facts = append(facts, fmt.Sprint(statuses[status], " ", status))
	}
	if len(objects) > 0 {
		facts = append(facts, fieldFacts("first ", objects[0])...)
	}
	if len(objects) > 1 {
		facts = append(facts, fieldFacts("last ", objects[len(objects)-1])...)
	}
	return facts
}

// fieldFacts gives the type of every value beneath path.
func fieldFacts(path string, value any) (facts []string) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			if strings.HasSuffix(path, ".fired") {
				name = "*" // the seed picks which acts fire
			}
			facts = append(facts, fieldFacts(path+"."+name, field)...)
		}
		facts = append(facts, strings.TrimSpace(path)+" is an object")
	case []any:
		for _, element := range value {
			facts = append(facts, fieldFacts(path+"[]", element)...)
		}
		facts = append(facts, path+" is an array")
	case string:
		facts = []string{path + " is a string"}
	case float64:
		facts = []string{path + " is a number"}
	case bool:
		facts = []string{path + " is a boolean"}
	}
	switch filepath.Ext(path) {
	case ".status", ".bad_input", ".engine", ".known_bug", ".id", ".change", ".before", ".after", ".line":
		facts = append(facts, fmt.Sprint(path, " = ", value))
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
