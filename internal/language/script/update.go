package script

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/etcdsim/etcdsim/internal/textfile"
)

// Update returns a scenario file in which the archive files named in tables
// have new bodies. Every other byte stays, and the new text takes the file's
// encoding and the line end of its marker.
func Update(original []byte, tables map[string]string) ([]byte, error) {
	enc := encodingOf(original)
	pending := maps.Clone(tables)
	out := make([]byte, 0, len(original))
	lineEnd, replacing := "\n", false
	for _, raw := range enc.lines(original) {
		line := enc.decode(raw)
		ending := line[len(strings.TrimRight(line, "\r\n")):]
		if ending != "" {
			lineEnd = ending
		}
		marked, isMarker := markerName(strings.TrimPrefix(line, "\ufeff"))
		if isMarker || !replacing {
			out = append(out, raw...)
		}
		if !isMarker {
			continue
		}
		name, _ := archiveName(marked) // a bad name is "", which no table has
		var body string
		if body, replacing = pending[name]; !replacing {
			continue
		}
		delete(pending, name)
		if ending == "" {
			out = append(out, enc.encode(lineEnd)...)
		}
		for row := range strings.Lines(body) {
			if _, ok := markerName(row); ok {
				return nil, fmt.Errorf("cannot update %s: the line %s would start another file", name, show(row))
			}
			out = append(out, enc.encode(strings.TrimSuffix(row, "\n")+lineEnd)...)
		}
	}
	if len(pending) > 0 {
		return nil, fmt.Errorf("cannot update %s: the scenario no longer has that file; run it again", slices.Sorted(maps.Keys(pending))[0])
	}
	return out, nil
}

// An encoding is UTF-16 in some byte order or, with none, UTF-8.
type encoding struct {
	order interface {
		binary.ByteOrder
		binary.AppendByteOrder
	}
}

func encodingOf(data []byte) encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return encoding{binary.LittleEndian}
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return encoding{binary.BigEndian}
	}
	return encoding{}
}

func (e encoding) encode(text string) []byte {
	if e.order == nil {
		return []byte(text)
	}
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = e.order.AppendUint16(data, unit)
	}
	return data
}

func (e encoding) decode(data []byte) string {
	if e.order == nil {
		return string(data)
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = e.order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

// lines cuts data after each line end, where [textfile.Clean] sees one.
func (e encoding) lines(data []byte) [][]byte {
	end := e.encode("\n")
	if !strings.Contains(e.decode(data), "\n") && strings.Contains(textfile.Clean(data), "\n") {
		end = e.encode("\r")
	}
	var lines [][]byte
	start := 0
	for i := 0; i < len(data); i += len(end) {
		if bytes.HasPrefix(data[i:], end) {
			lines, start = append(lines, data[start:i+len(end)]), i+len(end)
		}
	}
	return append(lines, data[start:])
}
