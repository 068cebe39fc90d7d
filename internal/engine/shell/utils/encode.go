package utils

import (
	"crypto"
	_ "crypto/md5" // the hashes of checksum
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"io"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

func base64Tool(c *call) {
	o := c.Options("d|decode w|wrap=")
	text := c.ReadFile(append(o.AtMost(1), "-")[0])
	if o.Has("d") {
		data, err := base64.StdEncoding.DecodeString(text)
		if c.Print(string(data)); err != nil {
			c.Warn("invalid input")
		}
		return
	}
	encoded, width := base64.StdEncoding.EncodeToString([]byte(text)), o.Int("w", 76)
	if width == 0 {
		c.Print(encoded)
		return
	}
	for line := range slices.Chunk([]byte(encoded), width) {
		c.Println(string(line))
	}
}

func checksum(c *call) {
	o := c.Options("c|check status|quiet")
	sum := func(r io.Reader) string {
		h := map[string]crypto.Hash{"md5sum": crypto.MD5, "sha1sum": crypto.SHA1, "sha256sum": crypto.SHA256, "sha512sum": crypto.SHA512}[c.Name].New()
		_, err := io.Copy(h, r)
		c.OK(err)
		return hex.EncodeToString(h.Sum(nil))
	}
	if !o.Has("c") {
		for name, r := range c.Inputs(o.Args) {
			c.Println(sum(r), "", name)
		}
		return
	}
	for line := range c.Lines(o.Args) {
		want, name, _ := strings.Cut(line, " ")
		for name, r := range c.Inputs([]string{strings.TrimLeft(name, " *")}) {
			if sum(r) != want {
				c.Println(name + ": FAILED")
				c.Status = 1
			} else if !o.Has("status") {
				c.Println(name + ": OK")
			}
		}
	}
}

// compare is cmp and diff. The differences come only in the unified form.
func compare(c *call) {
	o := c.Options("s|silent|quiet q|brief u|unified")
	o.Need(2)
	var texts [][]byte
	for _, r := range c.Inputs(o.AtMost(2)) {
		texts = append(texts, []byte(c.ReadAll(r)))
	}
	if c.Status *= 2; len(texts) < 2 || slices.Equal(texts[0], texts[1]) {
		return
	}
	switch c.Status = 1; {
	case o.Has("s"):
	case c.Name == "cmp":
		c.Println(o.Args[0], o.Args[1], "differ")
	case o.Has("q"):
		c.Println("Files", o.Args[0], "and", o.Args[1], "differ")
	default:
		_, text, _ := strings.Cut(string(diff.Diff(o.Args[0], texts[0], o.Args[1], texts[1])), "\n")
		c.Print(text)
	}
}
