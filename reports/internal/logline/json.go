package logline

import (
	"encoding/json"
	"strings"
)

// jsonFields returns the members of the object that s begins with. Unlike
// encoding/json it keeps their order, and what it has read of a line that a
// pager or a collector cut short.
func jsonFields(s string) []Field {
	fields := make([]Field, 0, 8)
	s = s[1:]
	for {
		if s = strings.TrimLeft(s, " ,"); !strings.HasPrefix(s, `"`) {
			return fields
		}
		var f Field
		f.Key, s = jsonValue(s)
		if s = strings.TrimLeft(s, " "); !strings.HasPrefix(s, ":") {
			return fields
		}
		f.Value, s = jsonValue(strings.TrimLeft(s[1:], " "))
		fields = append(fields, f)
	}
}

// jsonValue splits s after its first value, which it unquotes if it is a string.
func jsonValue(s string) (value, rest string) {
	if strings.HasPrefix(s, `"`) {
		end := stringEnd(s)
		value, rest = s[1:end], s[min(end+1, len(s)):]
		if !strings.Contains(value, `\`) {
			return value, rest
		}
		var decoded string
		if json.Unmarshal([]byte(`"`+value+`"`), &decoded) != nil {
			decoded = strings.ReplaceAll(value, `\"`, `"`)
		}
		return decoded, rest
	}
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			i += stringEnd(s[i:])
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return s[:i], s[i:]
			}
		case ',':
			if depth == 0 {
				return s[:i], s[i:]
			}
		}
	}
	return s, ""
}

// stringEnd returns the offset of the quote that closes the string at s[0], or len(s).
func stringEnd(s string) int {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			return i
		}
	}
	return len(s)
}
