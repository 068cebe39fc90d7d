// Package textfile reads text the way people save it.
package textfile

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Clean returns data as UTF-8 with LF line ends. It drops a byte order mark and
// decodes UTF-16 that has one. Line numbers stay as an editor shows them.
func Clean(data []byte) string {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		decoded = data
	}
	text := strings.ReplaceAll(string(decoded), "\r\n", "\n")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return text
}

// DropColors removes the control sequences, colours among them, that come along
// with text captured from a terminal.
func DropColors(text string) string {
	before, after, found := strings.Cut(text, "\x1b[")
	if !found {
		return text
	}
	var plain strings.Builder
	for found {
		plain.WriteString(before)
		after = strings.TrimLeft(after, "0123456789;:?")
		if after != "" && '@' <= after[0] && after[0] <= '~' {
			after = after[1:]
		}
		before, after, found = strings.Cut(after, "\x1b[")
	}
	return plain.String() + before
}
