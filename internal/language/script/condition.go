package script

import (
	"fmt"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// A Condition is one bracketed word before a command, such as [etcd>=3.6] or [n1:etcd>=3.6].
type Condition struct {
	negated bool
	engine  engine.Kind // or else a comparison:
	host    string      // whose etcd it is about, unless that is the run's
	op      string
	version string // "v3.6" stands for every release of that line
}

func parseCondition(text string) (Condition, error) {
	var c Condition
	name := strings.Join(strings.Fields(text), "")
	name, c.negated = strings.CutPrefix(name, "!")
	if host, comparison, ok := strings.Cut(name, ":"); ok && host != "" {
		c.host, name = host, comparison
	}
	name = strings.ToLower(name)
	if kind := engine.Kind(name); c.host == "" && (kind == engine.Sim || kind == engine.Real) {
		c.engine = kind
		return c, nil
	}
	for _, op := range []string{">=", "<=", "==", ">", "<", "="} {
		if version, ok := strings.CutPrefix(name, "etcd"+op); ok {
			c.op, c.version = op, "v"+strings.TrimPrefix(version, "v")
			if semver.IsValid(c.version) && strings.Contains(version, ".") {
				return c, nil
			}
			break
		}
	}
	return c, fmt.Errorf("unknown condition %s; use [sim], [real], or a comparison such as [etcd>=3.6], [etcd<3.5.30] or [n1:etcd>=3.6]", show("["+text+"]"))
}

// String returns the condition with its brackets.
func (c Condition) String() string {
	text := string(c.engine)
	if text == "" {
		text = "etcd" + c.op + strings.TrimPrefix(c.version, "v")
	}
	if c.host != "" {
		text = c.host + ":" + text
	}
	if c.negated {
		text = "!" + text
	}
	return "[" + text + "]"
}

// IsAboutHost reports whether the condition goes by a host's etcd, which may change in a run.
func (c Condition) IsAboutHost() bool { return c.host != "" }

// Holds reports whether the condition is true on an engine with an etcd
// release. A pre-release counts as the release that it leads to, and a build
// without a version as newer than all.
func (c Condition) Holds(kind engine.Kind, etcd string) bool {
	if c.engine != "" {
		return (c.engine == kind) != c.negated
	}
	etcd = "v" + strings.TrimPrefix(etcd, "v")
	if i := strings.IndexAny(etcd, "-+ "); i >= 0 {
		etcd = etcd[:i]
	}
	if c.version == semver.MajorMinor(c.version) {
		etcd = semver.MajorMinor(etcd)
	}
	order := ">"
	if semver.IsValid(etcd) {
		order = []string{"<", "=", ">"}[semver.Compare(etcd, c.version)+1]
	}
	return strings.Contains(c.op, order) != c.negated
}
