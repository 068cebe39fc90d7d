package etcdlog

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
		s = strings.TrimLeft(s, " ,")
		if !strings.HasPrefix(s, `"`) {
			return fields
		}
		var f Field
		f.Key, s = jsonValue(s)
		s = strings.TrimLeft(s, " ")
		if !strings.HasPrefix(s, ":") {
			return fields
		}
		f.Value, s = jsonValue(strings.TrimLeft(s[1:], " "))
		fields = append(fields, f)
	}
}

// jsonScalars returns the strings and numbers at any depth of a JSON text, but not its
// keys. It stops at the first word that is not JSON.
func jsonScalars(s string) []string {
	const spaces = " \t\r\n"
	const separators = "{}[],:" + spaces
	var scalars []string
	for {
		s = strings.TrimLeft(s, separators)
		if strings.HasPrefix(s, `"`) {
			var text string
			text, s = jsonValue(s)
			if isKey := strings.HasPrefix(strings.TrimLeft(s, spaces), ":"); !isKey {
				scalars = append(scalars, text)
			}
			continue
		}
		end := strings.IndexAny(s, separators)
		if end < 0 {
			return scalars
		}
		switch literal := s[:end]; {
		case literal == "true", literal == "false", literal == "null":
		case strings.Trim(literal, "0123456789+-.eE") == "" && strings.ContainsAny(literal[:1], "-0123456789"):
			scalars = append(scalars, literal)
		default:
			return scalars
		}
		s = s[end:]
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
			depth--
			if depth < 0 {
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
