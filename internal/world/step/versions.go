package step

import (
	"fmt"
	"strings"
)

// Version is "version".
type Version struct {
	Hosts []string
	Name  string
}

func (s Version) String() string { return line("version", strings.Join(s.Hosts, ","), quoted(s.Name)) }

// Apply chooses the hosts' next etcd.
func (s Version) Apply(t Target) error { return t.SetVersion(s.Name, s.Hosts...) }

// quoted keeps the path of a checkout one word.
func quoted(word string) string {
	if !strings.ContainsAny(word, " \t'\"$#\\") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", "''") + "'"
}

// ClusterVersion is "cluster-version".
type ClusterVersion struct {
	Hosts       []string
	Minor       int
	Downgrading bool
}

func (s ClusterVersion) String() string {
	return line("cluster-version", option("-downgrading", s.Downgrading), strings.Join(s.Hosts, ","), fmt.Sprint("3.", s.Minor))
}

// Apply checks once.
func (s ClusterVersion) Apply(t Target) error {
	return t.ClusterVersion(s.Minor, s.Downgrading, s.Hosts...)
}

// EnableDowngrade is "downgrade enable".
type EnableDowngrade struct {
	Host  string
	Minor int
}

func (s EnableDowngrade) String() string {
	return line("downgrade enable", s.Host, fmt.Sprint("3.", s.Minor))
}

// Apply makes one call.
func (s EnableDowngrade) Apply(t Target) error { return t.EnableDowngrade(s.Host, s.Minor) }

// CancelDowngrade is "downgrade cancel".
type CancelDowngrade struct{ Host string }

func (s CancelDowngrade) String() string { return "downgrade cancel " + s.Host }

// Apply makes one call.
func (s CancelDowngrade) Apply(t Target) error { return t.CancelDowngrade(s.Host) }
