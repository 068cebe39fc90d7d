package copyin

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

const maxPathBytes = 1024 // as for a path in a scenario

// A spec is one LOCAL=HOST/PATH.
type spec struct {
	local  string
	hosts  []string
	path   string // clean, below a host's root; "." for the root itself
	inside bool   // PATH ends in a slash, so a file keeps its name in that directory
}

var errForm = errors.New("want LOCAL=HOST/PATH, such as backup.db=n1/var/backup.db")

// parseSpec cuts at the last "=", as users can choose PATH more freely than LOCAL.
func parseSpec(text string) (spec, error) {
	at := strings.LastIndex(text, "=")
	if at <= 0 {
		return spec{}, errForm
	}
	hosts, file, hasPath := strings.Cut(text[at+1:], "/")
	s := spec{
		local: text[:at], hosts: strings.Split(strings.TrimSuffix(hosts, ":"), ","), // the colon is a habit from scp
		path: path.Join(".", file),
	}
	s.inside = s.path == "." || strings.HasSuffix(file, "/")
	switch {
	case !hasPath || hosts == "":
		return spec{}, errForm
	case len(file) > maxPathBytes:
		return spec{}, fmt.Errorf("the path on the host is longer than the limit of %d bytes; shorten it", maxPathBytes)
	case slices.Contains(strings.Split(file, "/"), "..") || strings.ContainsAny(file, "\\\x00"):
		return spec{}, fmt.Errorf("the path %q may leave its host; write it without \"..\" and backslashes", file)
	}
	for _, host := range s.hosts {
		if !supervise.ValidName(host) {
			return spec{}, fmt.Errorf("%q cannot name a host; %w", host, errForm)
		}
	}
	return s, nil
}
