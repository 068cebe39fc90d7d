package script

import (
	"bytes"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// savedForms are the ways in which editors save the same text.
func savedForms(t *testing.T) map[string]func(string) []byte {
	utf16 := func(order unicode.Endianness) func(string) []byte {
		return func(s string) []byte {
			data, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes([]byte(strings.ReplaceAll(s, "\n", "\r\n")))
			if err != nil {
				t.Fatal(err)
			}
			return data
		}
	}
	return map[string]func(string) []byte{
		"lf":       func(s string) []byte { return []byte(s) },
		"crlf":     func(s string) []byte { return []byte(strings.ReplaceAll(s, "\n", "\r\n")) },
		"cr":       func(s string) []byte { return []byte(strings.ReplaceAll(s, "\n", "\r")) },
		"bom":      func(s string) []byte { return []byte("\ufeff" + s) },
		"utf-16le": utf16(unicode.LittleEndian),
		"utf-16be": utf16(unicode.BigEndian),
	}
}

func TestUpdateChangesOnlyTheNamedBodies(t *testing.T) {
	// In UTF-16, U+0A05 and U+0100 hold the bytes of a line feed between them.
	const head = "# \u0a05\u0100\u0a05 \t\nMEMBERS\twant  \n\n"
	const before = head + "-- ./want --  \nold\nolder\n-- other --\nkept \n\n-- last --"
	const after = head + "-- ./want --  \n│ new │\n-- other --\nkept \n\n-- last --\na\nb\n"
	for name, save := range savedForms(t) {
		got, err := Update(save(before), map[string]string{"want": "│ new │\n", "last": "a\nb"})
		if want := save(after); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: got %q, %v\nwant %q", name, got, err, want)
		}
	}
}

func TestUpdateKeepsMixedLineEndsAndBadBytes(t *testing.T) {
	got, err := Update([]byte("# caf\xe9\n-- a --\r\nold\n-- b --\nno end"), map[string]string{"a": "new\n"})
	if want := "# caf\xe9\n-- a --\r\nnew\r\n-- b --\nno end"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestUpdateRefuses(t *testing.T) {
	for want, tables := range map[string]map[string]string{
		"no longer has that file":  {"gone": "x\n"},
		"would start another file": {"a": "x\n-- b --\n"},
	} {
		if _, err := Update([]byte("-- a --\n"), tables); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
