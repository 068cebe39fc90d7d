package world

import (
	"io/fs"
)

// Preload writes a file that generated ones, such as /etc/hosts or a
// certificate, never replace. It makes the directories on the way.
//
// Here and in the other file methods a name is relative to the work directory,
// so that "n1/etc/hosts" is /etc/hosts on n1. File modes bind only the hosts'
// programs, never these methods.
func (w *World) Preload(name string, data []byte) error { return w.files.Preload(name, data) }

// WriteFile writes a file in a directory that exists.
func (w *World) WriteFile(name string, data []byte) error { return w.files.WriteFile(name, data) }

// ReadFile returns what a file holds.
func (w *World) ReadFile(name string) (data []byte, err error) { return w.files.ReadFile(name) }

// Stat returns the mode of a file, and fails if it does not exist.
func (w *World) Stat(name string) (mode fs.FileMode, err error) { return w.files.Stat(name) }

// Mkdir makes a directory and those above it.
func (w *World) Mkdir(name string) error { return w.files.Mkdir(name) }

// Chmod sets the permissions of a file.
func (w *World) Chmod(name string, mode fs.FileMode) error { return w.files.Chmod(name, mode) }

// Remove deletes a file, or a directory with all that it holds, if it exists.
func (w *World) Remove(name string) error { return w.files.Remove(name) }

// Rename moves a file or directory to the name to, or into it if that is a directory.
func (w *World) Rename(from, to string) error { return w.files.Rename(from, to) }

// Copy copies a file or directory to the name to, or into it if that is a directory.
func (w *World) Copy(from, to string) error { return w.files.Copy(from, to) }
