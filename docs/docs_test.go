// Package docs_test checks the manual: its scenarios run, and its links lead somewhere.
package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports"
)

func pages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("*.md") // the pattern is well formed
	texts := map[string]string{}
	for _, path := range append(paths, "../README.md") {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(data)
	}
	return texts
}

// TestScenarios runs each block marked "txtar". One marked "txtar fails" must fail,
// and name the likely cause that its page shows.
func TestScenarios(t *testing.T) {
	r, err := runner.New(t.Context(), runner.Config{})
	if err != nil {
		t.Fatal(err)
	}
	blocks := 0
	for path, text := range pages(t) {
		for i, block := range regexp.MustCompile("(?s)```txtar( fails)?\n(.*?)```").FindAllStringSubmatch(text, -1) {
			blocks++
			scenario, err := runner.Parse(fmt.Sprintf("%s, block %d", path, i+1), []byte(block[2]))
			if err != nil {
				t.Error(err)
				continue
			}
			result, want := r.Run(t.Context(), runner.Job{Scenario: scenario}), reports.Pass
			if block[1] != "" {
				want = reports.Fail
			}
			if result.Status != want {
				t.Errorf("%s: got %s, want %s: %s", scenario.Path, result.Status, want, result.Message)
			}
			if len(result.Diagnosis) > 0 && !strings.Contains(text, "["+result.Diagnosis[0].ID+"]") {
				t.Errorf("%s: the page does not show the cause %s", scenario.Path, result.Diagnosis[0].ID)
			}
		}
	}
	if blocks < 5 {
		t.Errorf("only %d scenarios were found", blocks)
	}
}

func TestLinks(t *testing.T) {
	texts := pages(t)
	for path, text := range texts {
		if !strings.HasPrefix(path, "../") && !strings.Contains(texts["../README.md"], "(docs/"+path+")") {
			t.Errorf("the README does not list %s", path)
		}
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)(?:#([\w-]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := filepath.Join(filepath.Dir(path), link[1])
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", path, link[1])
			}
			heading := regexp.MustCompile(`(?im)^#+ \W*` + strings.ReplaceAll(link[2], "-", `\W+`) + `\W*$`)
			if data, _ := os.ReadFile(target); link[2] != "" && !heading.Match(data) {
				t.Errorf("%s links to %s#%s, which has no such heading", path, link[1], link[2])
			}
		}
	}
}
