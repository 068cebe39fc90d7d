// Package cmdline reads the command lines that people start etcd with: shell
// syntax, and the wrappers and containers in front of etcd's flags. It runs nothing.
package cmdline

import (
	"slices"
	"strings"
)

// An Env is a list of KEY=VALUE with each key at most once.
type Env []string

func (e Env) index(key string) int {
	return slices.IndexFunc(e, func(kv string) bool { return len(kv) > len(key) && kv[len(key)] == '=' && kv[:len(key)] == key })
}

// Lookup returns the value of a variable, and whether it is set.
func (e Env) Lookup(key string) (string, bool) {
	if i := e.index(key); i >= 0 {
		return e[i][len(key)+1:], true
	}
	return "", false
}

// Set adds assignments. A key that is there already keeps its place.
func (e *Env) Set(assignments ...string) {
	for _, kv := range assignments {
		key, _, _ := strings.Cut(kv, "=")
		if i := e.index(key); i >= 0 {
			(*e)[i] = kv
		} else {
			*e = append(*e, kv)
		}
	}
}

// IsName reports whether a variable can be called name.
func IsName(name string) bool { return name != "" && nameLen(name) == len(name) }

func nameLen(text string) int {
	for i, c := range []byte(text) {
		if c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return i
		}
	}
	return len(text)
}

// IsAssignment reports whether word is NAME=VALUE.
func IsAssignment(word string) bool {
	key, _, ok := strings.Cut(word, "=")
	return ok && IsName(key)
}
