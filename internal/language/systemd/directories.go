package systemd

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A Directory is one that systemd makes before each start.
type Directory struct {
	Kind DirectoryKind
	Path string // absolute on the host
	Mode fs.FileMode
	// Preserve is RuntimeDirectoryPreserve=, for a directory of that kind.
	Preserve Preserve
}

// A DirectoryKind is the word before "Directory=".
type DirectoryKind string

// The kinds of directory.
const (
	Runtime       DirectoryKind = "Runtime" // removed when the service stops
	State         DirectoryKind = "State"
	Cache         DirectoryKind = "Cache"
	Logs          DirectoryKind = "Logs"
	Configuration DirectoryKind = "Configuration" // keeps its mode if it exists
)

// Preserve says which stops a runtime directory outlives. None outlives a reboot.
type Preserve string

// The values of RuntimeDirectoryPreserve=.
const (
	PreserveNo      Preserve = "no"
	PreserveRestart Preserve = "restart"
	PreserveYes     Preserve = "yes"
)

const (
	defaultDirectoryMode = 0o755
	maxDirectories       = 100
)

// A directorySet is what the settings of one kind have said so far.
type directorySet struct {
	kind  DirectoryKind
	root  string
	mode  fs.FileMode
	paths []string
}

func directorySets() []directorySet {
	return []directorySet{
		{kind: Runtime, root: "/run", mode: defaultDirectoryMode},
		{kind: State, root: "/var/lib", mode: defaultDirectoryMode},
		{kind: Cache, root: "/var/cache", mode: defaultDirectoryMode},
		{kind: Logs, root: "/var/log", mode: defaultDirectoryMode},
		{kind: Configuration, root: "/etc", mode: defaultDirectoryMode},
	}
}

func (l *loader) applyDirectory(s setting) error {
	if s.section != "[Service]" {
		return errNoRule
	}
	if s.key == "RuntimeDirectoryPreserve" {
		return assign(&l.preserve, parsePreserve, s.value)
	}
	for i := range l.directories {
		switch set := &l.directories[i]; s.key {
		case string(set.kind) + "Directory":
			return l.addDirectories(set, s)
		case string(set.kind) + "DirectoryMode":
			return assign(&set.mode, parseMode, s.value)
		}
	}
	return errNoRule
}

func (l *loader) addDirectories(set *directorySet, s setting) error {
	words, err := l.words(s.value)
	if err != nil {
		return err
	}
	set.paths = extend(set.paths, s)
	for i, word := range words {
		name, link, _ := strings.Cut(word, ":")
		if link != "" {
			l.warn(Unsimulated, s.Position, "the link that %s= asks for is not made here", s.key)
		}
		first, _, _ := strings.Cut(path.Clean(name), "/")
		switch {
		case first == "" || first == "." || first == "private" || slices.Contains(strings.Split(name, "/"), ".."):
			err = fmt.Errorf("word %d is no path below %s, such as etcd, and only the others count", i+1, set.root)
		case len(set.paths) == maxDirectories:
			return fmt.Errorf("only %d directories count", maxDirectories)
		default:
			set.paths = append(set.paths, path.Join(set.root, name))
		}
	}
	return err
}

func parseMode(text string) (fs.FileMode, error) {
	mode, err := strconv.ParseUint(text, 8, 12)
	if err != nil {
		return 0, errors.New("it is an octal mode, such as 0700")
	}
	return fs.FileMode(mode).Perm(), nil
}

func parsePreserve(text string) (Preserve, error) {
	yes, err := parseBool(text)
	switch {
	case text == string(PreserveRestart):
		return PreserveRestart, nil
	case err != nil:
		return "", errors.New("it is yes, no or restart")
	case yes:
		return PreserveYes, nil
	}
	return PreserveNo, nil
}

// settleDirectories lists the directories, and sets variables such as STATE_DIRECTORY unless the unit does.
func (l *loader) settleDirectories() {
	for _, set := range l.directories {
		paths := slices.Compact(slices.Sorted(slices.Values(set.paths)))
		for _, dir := range paths {
			l.Rules.Directories = append(l.Rules.Directories, Directory{set.kind, dir, set.mode, l.preserve})
		}
		name := strings.ToUpper(string(set.kind)) + "_DIRECTORY"
		if _, isSet := l.env.Lookup(name); !isSet && len(paths) > 0 {
			l.env.Set(name + "=" + strings.Join(paths, ":"))
		}
	}
}
