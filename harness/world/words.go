package world

import (
	"slices"
	"strings"
)

func checkEnv(vars []string) error {
	for _, v := range vars {
		if strings.IndexByte(v, '=') < 1 || strings.Contains(v, "\x00") {
			return badf("%q is not a variable; want KEY=VALUE", v)
		}
	}
	return nil
}

// parseFlags returns each flag as one word with two dashes.
func parseFlags(args []string) ([]string, error) {
	var flags []string
	for i, arg := range args {
		name := strings.TrimLeft(arg, "-")
		switch last := len(flags) - 1; {
		case strings.Contains(arg, "\x00"):
			return nil, badf("%q holds a NUL byte", arg)
		case name != arg && name != "" && name[0] != '=' && (name[0] < '0' || name[0] > '9'):
			flags = append(flags, "--"+name)
		case i > 0 && !strings.Contains(flags[last], "="):
			flags[last] += "=" + arg
		default:
			return nil, badf("%q is neither a flag nor the value of one; want --flag=value", arg)
		}
	}
	return flags, nil
}

// words are flags or variables, each KEY or KEY=VALUE with a key of its own.
// They are never changed in place, so a run can keep those it started with.
type words []string

func (ws words) index(key string) int {
	return slices.IndexFunc(ws, func(word string) bool { return keyOf(word) == key })
}

func (ws words) get(key string) (value string, ok bool) {
	at := ws.index(key)
	if at < 0 {
		return "", false
	}
	_, value, _ = strings.Cut(ws[at], "=")
	return value, true
}

func (ws words) with(word string) words {
	ws = slices.Clone(ws)
	if at := ws.index(keyOf(word)); at >= 0 {
		ws[at] = word
		return ws
	}
	return append(ws, word)
}

func (ws words) without(key string) words {
	return slices.DeleteFunc(slices.Clone(ws), func(word string) bool { return keyOf(word) == keyOf(key) })
}

func keyOf(word string) string {
	key, _, _ := strings.Cut(word, "=")
	return key
}
