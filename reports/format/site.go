package format

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/etcdsim/etcdsim/reports"
	"github.com/etcdsim/etcdsim/reports/internal/display"
)

var (
	//go:embed web/*.html
	pages embed.FS
	//go:embed web/style.css
	styleSheet string
	//go:embed web/dom.js
	domScript string
	//go:embed web/address.js
	addressScript string
	//go:embed web/panes.js
	panesScript string
	//go:embed web/index.js
	indexScript string
	//go:embed web/timeline.js
	timelineScript string
	//go:embed web/logs.js
	logsScript string
	//go:embed web/run.js
	runScript string
)

var templates = sync.OnceValue(func() *template.Template {
	funcs := template.FuncMap{"safe": display.Safe, "firstLine": firstLine}
	return template.Must(template.New("").Funcs(funcs).ParseFS(pages, "web/*.html"))
})

// signature opens every page, and tells our files from the user's.
const signature = "<!doctype html>\n<meta name=\"generator\" content=\"etcdsim\">\n"

const indexFile = "index.html"

// A Site is an HTML report in a directory: a page for each run, which works by
// itself and offline, and index.html. It is safe for concurrent use.
type Site struct {
	dir string

	mu      sync.Mutex
	taken   map[string]bool
	summary *Summary
}

// NewSite makes dir if need be. A Site replaces pages of an earlier Site and no
// other file, so it fails if dir has an index.html from elsewhere.
func NewSite(dir string) (*Site, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("making the directory for the HTML report: %w", err)
	}
	s := &Site{dir: dir, taken: map[string]bool{indexFile: true}}
	if err := s.checkIndex(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Site) checkIndex() error {
	if path := filepath.Join(s.dir, indexFile); !replaceable(path) {
		return fmt.Errorf("%s is not an etcdsim report, and is left as it is: choose another directory", path)
	}
	return nil
}

// Add writes the page of one run. It keeps nothing of r.
func (s *Site) Add(r *reports.Result) error {
	row := listingOf(r)
	script := domScript + addressScript + timelineScript + logsScript + panesScript + runScript
	return writePage(s.dir, s.claim(row), "run.html", r.Scenario, script, newRunPage(r, row.encode()))
}

// claim returns a file name for a run that neither this report nor the user has taken.
func (s *Site) claim(r listing) string {
	name := fmt.Sprintf("%.80s-%.30s-seed%d", strings.TrimSuffix(r.Name, ".txtar"), filepath.Base(r.Etcd), r.Seed)
	name = strings.TrimLeft(strings.Map(func(c rune) rune {
		if c == '.' || c <= unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c)) {
			return unicode.ToLower(c)
		}
		return '-'
	}, name), ".-")
	s.mu.Lock()
	defer s.mu.Unlock()
	file := name + ".html"
	for n := 2; !s.free(file, r); n++ {
		file = fmt.Sprintf("%s-%d.html", name, n)
	}
	s.taken[file] = true
	return file
}

// free reports whether a run's page may go into a file: it holds neither the user's text
// nor the page of another run.
func (s *Site) free(file string, row listing) bool {
	path := filepath.Join(s.dir, file)
	if s.taken[file] || !replaceable(path) {
		return false
	}
	earlier, listed := readListing(path)
	return !listed || earlier.sameRun(row)
}

// Close writes the index of every run in the directory, with those that failed first.
func (s *Site) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	files, err := os.ReadDir(s.dir)
	if err != nil {
		return fmt.Errorf("writing the HTML report: %w", err)
	}
	var runs []listing
	counts := map[reports.Status]int{}
	for _, file := range files {
		if !file.Type().IsRegular() {
			continue
		}
		if row, ok := readListing(filepath.Join(s.dir, file.Name())); ok {
			row.File = file.Name()
			runs = append(runs, row)
			counts[row.Status]++
		}
	}
	order := []reports.Status{reports.Error, reports.Fail, reports.Skip, reports.Pass}
	slices.SortStableFunc(runs, func(a, b listing) int {
		return cmp.Or(slices.Index(order, a.Status)-slices.Index(order, b.Status),
			cmp.Compare(a.Dir+a.Name, b.Dir+b.Name), cmp.Compare(a.Etcd, b.Etcd), cmp.Compare(a.Seed, b.Seed))
	})
	if err := s.checkIndex(); err != nil {
		return err
	}
	return writePage(s.dir, indexFile, "index.html", "etcdsim report", domScript+addressScript+indexScript, struct {
		Runs    []listing
		Counts  map[reports.Status]int
		Summary *Summary
		Pages   []string // of the summary's rows
	}{runs, counts, s.summary, s.summary.pagesOf(runs)})
}

// replaceable reports whether path holds nothing, or a page of ours. A path that
// cannot be examined counts as free, so that writing it reports why.
func replaceable(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return true
	}
	if !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer f.Close()
	head := make([]byte, len(signature))
	_, err = io.ReadFull(f, head)
	return err == nil && string(head) == signature
}

func writePage[T any](dir, file, layout, title, script string, body T) error {
	// The page allows this script and nothing else, whatever a log may hold.
	sum := sha256.Sum256([]byte(script))
	page := bytes.NewBufferString(signature)
	err := templates().ExecuteTemplate(page, layout, struct {
		Title, ScriptHash string
		Style             template.CSS
		Script            template.JS
		Body              T
	}{title, base64.StdEncoding.EncodeToString(sum[:]), template.CSS(styleSheet), template.JS(script), body})
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, file), page.Bytes(), 0o666)
	}
	if err != nil {
		return fmt.Errorf("writing the HTML report: %w", err)
	}
	return nil
}
