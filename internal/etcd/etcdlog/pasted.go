package etcdlog

import "bytes"

// jsonStart begins each line that etcd writes as JSON.
const jsonStart = `{"level":"`

var straightQuotes = [][2][]byte{{[]byte("“"), []byte(`"`)}, {[]byte("”"), []byte(`"`)}}

// unquote undoes what befalls etcd's JSON on its way into a report: a supervisor such as k0s
// quotes it in a line of its own, and a forum curls its quotes.
func unquote(line []byte) []byte {
	if bytes.HasPrefix(line, []byte(jsonStart)) {
		return line
	}
	if at := bytes.Index(line, []byte(`{\"level\":`)); at >= 0 {
		value, _ := jsonValue(`"` + string(line[at:]))
		return append(line[:at:at], value...)
	}
	if bytes.Contains(line, []byte("“level”")) {
		for _, pair := range straightQuotes {
			line = bytes.ReplaceAll(line, pair[0], pair[1])
		}
	}
	return line
}

// cutJoined splits off the first of several lines of JSON that have lost the breaks between them.
func cutJoined(line []byte) (first, rest []byte) {
	for from := 1; from < len(line); {
		i := bytes.Index(line[from:], []byte(jsonStart))
		if i < 0 {
			break
		}
		from += i
		if bytes.HasSuffix(bytes.TrimRight(line[:from], " "), []byte("}")) {
			return line[:from], line[from:]
		}
		from++
	}
	return line, nil
}
