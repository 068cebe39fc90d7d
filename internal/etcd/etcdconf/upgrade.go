package etcdconf

import (
	"cmp"
	"strings"

	"golang.org/x/mod/semver"
)

// Compare orders releases by their numbers.
func (v Version) Compare(other Version) int { return semver.Compare(v.withV(), other.withV()) }

func (v Version) withV() string { return "v" + strings.TrimPrefix(string(v), "v") }

// OldestToUpgrade returns the oldest release of a line from which etcd's guides allow an
// upgrade to the next line, or "" if they name none.
func OldestToUpgrade(minor int) Version {
	return map[int]Version{5: "v3.5.26", 6: "v3.6.11"}[minor]
}

// Unspell undoes [Version.Spell], whichever release that was for. It returns the flags that
// depend on the release, as they are and as the newest etcd spells them.
func Unspell(flags []string) (dependent, newest []string) {
	for _, flag := range flags {
		if words := unspell(flag); len(words) > 0 {
			dependent, newest = append(dependent, flag), append(newest, words...)
		}
	}
	return dependent, newest
}

func unspell(flag string) (words []string) {
	key, value, _ := strings.Cut(flag, "=")
	if key == featureGates {
		for gate := range strings.SplitSeq(value, ",") {
			words = append(words, featureGates+"="+gate)
		}
		return words
	}
	for name, e := range experiments() {
		isGate := name != e.flag
		switch {
		case key == "--experimental-"+e.flag && isGate:
			return []string{featureGates + "=" + name + "=" + cmp.Or(value, "true")}
		case key == "--experimental-"+e.flag, key == "--"+name:
			return []string{"--" + name + "=" + value}
		}
	}
	return nil
}
