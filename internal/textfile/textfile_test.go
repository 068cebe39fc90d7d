package textfile

import "testing"

func TestClean(t *testing.T) {
	for name, data := range map[string]string{
		"plain":    "a\né\n",
		"CRLF":     "a\r\né\r\n",
		"CR":       "a\ré\r",
		"BOM":      "\ufeffa\né\n",
		"UTF-16LE": "\xff\xfea\x00\r\x00\n\x00\xe9\x00\n\x00",
		"UTF-16BE": "\xfe\xff\x00a\x00\n\x00\xe9\x00\n",
	} {
		if got := Clean([]byte(data)); got != "a\né\n" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
