package overlay

import "strings"

// A patch is a named change to one package of the standard library.
type patch struct {
	name, reason string
	pkg          string
	onlyOS       string // a GOOS, or "" for all
	onlyGo       string // a language version such as "go1.26", or "" for all
	edits        []edit
}

// An edit changes the one place in a package where its anchor occurs. It adds
// no line, so stack traces point at the right place in the unpatched source.
type edit struct {
	anchor string
	// apply gets the text from the anchor on, and returns what takes its place.
	apply func(rest string) string
}

func swap(anchor, text string) edit {
	return edit{anchor, func(rest string) string { return text + rest[len(anchor):] }}
}

// before puts a statement in front of the anchor.
func before(anchor, statement string) edit { return swap(anchor, statement+";"+anchor) }

// after puts a statement or a field at the start of the line after the anchor.
func after(anchor, statement string) edit { return swap(anchor+"\n", anchor+"\n"+statement+";") }

// within replaces the first occurrence of old in the function that starts with signature.
func within(signature, old, text string) edit {
	return edit{"\n" + signature, func(rest string) string {
		end := strings.Index(rest, "\n}\n")
		return strings.Replace(rest[:end], old, text, 1) + rest[end:]
	}}
}

// enter makes a statement the first of the function that starts with signature.
func enter(signature, statement string) edit { return within(signature, " {\n", " {"+statement+"\n") }

// override renames functions from Name to stdName, so that an added file can
// define Name. Each signature ends with the parenthesis after the name.
func override(signatures ...string) []edit {
	var edits []edit
	for _, signature := range signatures {
		name := strings.LastIndexByte(signature, ' ') + 1
		edits = append(edits, swap("\n"+signature, "\n"+signature[:name]+"std"+signature[name:]))
	}
	return edits
}
