package etcdlog

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine bounds memory. What a line holds beyond it is dropped.
const maxLine = 256 << 10

// Scan calls each with the number and the text of every line of a log, which it
// must not keep. It decodes UTF-16, drops colours, joins the parts of a line that
// a container runtime split, and unwraps the JSON of Docker and journald. Lines of JSON
// that were pasted as one come one by one, under the same number.
func Scan(r io.Reader, each func(number int, line []byte)) error {
	in := bufio.NewReaderSize(r, maxLine)
	// An error here comes back with the first read.
	if head, _ := in.Peek(2); len(head) == 2 && (head[0] == 0xef || head[0] >= 0xfe && head[1] >= 0xfe) {
		in = bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), maxLine)
	}
	lineEnd := byte('\n')
	if head, _ := in.Peek(maxLine); bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head, '\r') >= 0 {
		lineEnd = '\r'
	}
	var parts []byte
	for number := 1; ; number++ {
		chunk, err := in.ReadSlice(lineEnd)
		if errors.Is(err, bufio.ErrBufferFull) {
			chunk = bytes.Clone(chunk)
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = in.ReadSlice(lineEnd)
			}
		}
		line, partial := unwrap(bytes.TrimRight(chunk, "\r\n"))
		if partial || len(parts) > 0 {
			parts = append(parts, line[:min(len(line), maxLine-len(parts))]...)
			line = parts
		}
		if !partial || err != nil {
			for rest := unquote(dropColors(line)); len(rest) > 0; {
				line, rest = cutJoined(rest)
				each(number, line)
			}
			parts = parts[:0]
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// unwrap returns the text that a container runtime or journald stored, and
// whether more of the same line follows.
func unwrap(line []byte) (text []byte, partial bool) {
	switch {
	case len(line) < len("2026-01-02T03:04:05Z "):
	case line[4] == '-' && line[10] == 'T':
		_, rest, _ := bytes.Cut(line, []byte(" "))
		if len(rest) >= len("stderr F ") && bytes.HasPrefix(rest, []byte("std")) && rest[6] == ' ' && rest[8] == ' ' {
			return rest[9:], rest[7] == 'P'
		}
	case bytes.HasPrefix(line, []byte(`{"log":"`)):
		value, _ := jsonValue(string(line[len(`{"log":`):]))
		text, whole := bytes.CutSuffix([]byte(value), []byte("\n"))
		return text, !whole && len(text) >= 16<<10 // Docker splits at this size
	case line[0] == '{' && !bytes.HasPrefix(line, []byte(`{"level":`)) && bytes.Contains(line, []byte(`"MESSAGE"`)):
		entry := Line{Fields: jsonFields(string(line))}
		if host, tag := entry.Get("_HOSTNAME"), entry.Get("SYSLOG_IDENTIFIER"); host != "" && tag != "" {
			return []byte("00:00 " + host + " " + tag + "[0]: " + entry.Get("MESSAGE")), false // Parse drops the time and the ID
		}
		return []byte(entry.Get("_HOSTNAME") + " | " + entry.Get("MESSAGE")), false
	}
	return line, false
}

func dropColors(line []byte) []byte {
	if bytes.IndexByte(line, 0x1b) < 0 {
		return line
	}
	var text []byte
	for {
		before, after, found := bytes.Cut(line, []byte("\x1b["))
		text = append(text, before...)
		if !found {
			return text
		}
		line = bytes.TrimPrefix(bytes.TrimLeft(after, "0123456789;"), []byte("m"))
	}
}
