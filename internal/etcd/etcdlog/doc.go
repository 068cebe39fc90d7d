// Package etcdlog is the one decoder of etcd's log.
//
// etcd has written three forms of line:
//
//	{"level":"warn","ts":"...","caller":"x.go:1","msg":"...","key":"value"}   zap's JSON
//	2026-01-01T00:00:00Z  warn  x.go:1  message  {"key": "value"}            zap's console form
//	2017-01-01 00:00:00.000000 W | package: message                          capnslog, up to 3.4
//
// A log is read in three steps, and a caller enters at the one that it needs. [Scan]
// splits a saved log into lines, and removes what Docker, journald or a container
// runtime wrapped them in. [Parse] turns a line of any form into a [Line]: a level, a
// message and fields. Functions such as [ElectionIn] and [WasRemoved] then name what a
// line means. Decoding never fails: a line that is cut short gives what is left of it.
//
// [Matches] and [LastWords] serve a running scenario. Matches tries a user's pattern on
// a line and on each value in it, so that the pattern need not spell JSON's escapes.
// They run inside a simulated world, where one map or goroutine more or less shifts the
// rest of the run, so compare traces after changing them. Matches sees every line, and
// decodes only those that a look at the raw text cannot settle.
//
// The package does not know who reads a line: nothing of hosts, scenarios, oracles or
// reports. It says what etcd said, and leaves the verdict to its caller.
package etcdlog
