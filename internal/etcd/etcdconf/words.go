package etcdconf

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Words are flags or variables, each KEY or KEY=VALUE with a key of its own.
// They are never changed in place, so a run can keep those that it started with.
type Words []string

// KeyOf returns what stands before the first "=" of a word.
func KeyOf(word string) string {
	key, _, _ := strings.Cut(word, "=")
	return key
}

func (ws Words) index(key string) int {
	return slices.IndexFunc(ws, func(word string) bool { return KeyOf(word) == key })
}

// Has reports whether a word has that key.
func (ws Words) Has(key string) bool { return ws.index(key) >= 0 }

// Get returns the value of the word with that key.
func (ws Words) Get(key string) (value string, ok bool) {
	at := ws.index(key)
	if at < 0 {
		return "", false
	}
	_, value, _ = strings.Cut(ws[at], "=")
	return value, true
}

// With returns a copy in which each of the words replaces that of its key, or comes last.
func (ws Words) With(words ...string) Words {
	ws = slices.Clone(ws)
	for _, word := range words {
		if at := ws.index(KeyOf(word)); at >= 0 {
			ws[at] = word
		} else {
			ws = append(ws, word)
		}
	}
	return ws
}

// Without returns a copy that lacks the word with that key.
func (ws Words) Without(key string) Words {
	return slices.DeleteFunc(slices.Clone(ws), func(word string) bool { return KeyOf(word) == KeyOf(key) })
}

// CheckEnv reports the first of vars that is not KEY=VALUE.
func CheckEnv(vars []string) error {
	for _, v := range vars {
		if strings.IndexByte(v, '=') < 1 || strings.Contains(v, "\x00") {
			return fmt.Errorf("%q is not a variable; want KEY=VALUE", v)
		}
	}
	return nil
}

// ParseFlags returns each flag as one word with two dashes. A word after a flag is
// its value, even if the flag is a switch.
func ParseFlags(args []string) ([]string, error) { return parseFlags(args, noSwitch) }

func noSwitch(string) bool { return false }

// ParseCommandLine is like ParseFlags, but a word after a switch stays a word of its
// own, which etcd refuses as it does on a real host.
func ParseCommandLine(args []string) ([]string, error) { return parseFlags(args, IsSwitch) }

func parseFlags(args []string, isSwitch func(name string) bool) ([]string, error) {
	flags, err := scanFlags(args, isSwitch)
	if err != nil {
		return nil, err
	}
	return flags, nil
}

// scanFlags returns the flags among args, and an error for the first word that it passed over.
func scanFlags(args []string, isSwitch func(name string) bool) (flags []string, first error) {
	open := "" // the name of the last flag, while it has no value
	for _, arg := range args {
		name := strings.TrimLeft(arg, "-")
		switch {
		case strings.Contains(arg, "\x00"):
			first = cmp.Or(first, fmt.Errorf("%q holds a NUL byte", arg))
		case name != arg && name != "" && name[0] != '=' && (name[0] < '0' || name[0] > '9'):
			flags, open = append(flags, "--"+name), name
			if strings.Contains(name, "=") {
				open = ""
			}
		case open == "":
			first = cmp.Or(first, fmt.Errorf("%q is neither a flag nor the value of one; want --flag=value", arg))
		case isSwitch(open) && name == arg:
			flags, open = append(flags, arg), ""
		default:
			flags[len(flags)-1] += "=" + arg
			open = ""
		}
	}
	return flags, first
}
