package script

import (
	"fmt"
	"path"
	"strings"
)

// A File is one file of a scenario's archive.
type File struct {
	Name string // a clean path inside the work directory
	Line int    // of the "-- NAME --" above it
	Text string
}

// markerName returns the name in a line of the form "-- NAME --".
func markerName(line string) (name string, ok bool) {
	fields := strings.FieldsFunc(line, isBlank)
	if len(fields) < 2 || fields[0] != "--" || fields[len(fields)-1] != "--" || !strings.HasPrefix(line, "--") {
		return "", false
	}
	return strings.Join(fields[1:len(fields)-1], " "), true
}

// splitArchive parts the script from the files that follow it. Unlike package
// txtar it keeps line numbers, and sees a marker with blanks after it.
func splitArchive(text string) (script string, files []File) {
	body := &script
	start, offset, number := 0, 0, 0
	for line := range strings.Lines(text) {
		number++
		if name, ok := markerName(line); ok {
			*body = text[start:offset]
			files = append(files, File{Name: name, Line: number})
			body, start = &files[len(files)-1].Text, offset+len(line)
		}
		offset += len(line)
	}
	*body = text[start:]
	if *body != "" && !strings.HasSuffix(*body, "\n") {
		*body += "\n"
	}
	return script, files
}

// vetFiles returns the files that can be written, under their clean names.
func vetFiles(files []File, problems *problemList) []File {
	if len(files) > maxFiles {
		problems.addf(files[maxFiles].Line, "the archive has %d files, and the limit is %d; split the scenario", len(files), maxFiles)
		files = files[:maxFiles]
	}
	var good []File
next:
	for _, f := range files {
		name, err := archiveName(f.Name)
		if err != nil {
			problems.addf(f.Line, "%v", err)
			continue
		}
		for _, other := range good {
			if within(name, other.Name) || within(other.Name, name) {
				problems.addf(f.Line, "the file %s collides with %s of line %d; rename one of them", show(name), show(other.Name), other.Line)
				continue next
			}
		}
		f.Name = name
		good = append(good, f)
	}
	return good
}

func archiveName(name string) (string, error) {
	if name == "" {
		return "", fmt.Errorf("this file has no name; write %q", "-- NAME --")
	}
	name = strings.TrimPrefix(name, "$WORK/")
	if strings.Contains(name, "$") {
		return "", fmt.Errorf("the name %s holds a variable, which is not expanded here; spell it out", show(name))
	}
	return localPath(name)
}

// localPath cleans a path, and refuses one that is not below the work directory.
func localPath(name string) (string, error) {
	const longest = 1024
	clean := path.Clean(name)
	switch {
	case path.IsAbs(clean):
		return "", fmt.Errorf("the path %s leaves the work directory; a host's file is HOST/PATH, such as n1/etc/hosts", show(name))
	case within(clean, ".."):
		return "", fmt.Errorf("the path %s leaves the work directory; write it without \"..\"", show(name))
	case clean == ".":
		return "", fmt.Errorf("the path %s is the work directory itself; name something in it", show(name))
	case strings.ContainsAny(clean, "\\\x00"):
		return "", fmt.Errorf("the path %s holds a backslash or a NUL; separate its parts with /", show(name))
	case len(clean) > longest:
		return "", fmt.Errorf("the path %s is longer than %d bytes; shorten it", show(name), longest)
	}
	return clean, nil
}

// within reports whether name is dir or lies below it.
func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == '/')
}
