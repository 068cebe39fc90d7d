package etcdlog

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MayComplain reports whether a line may have the level Warn or a higher one. It decodes
// nothing, so it is cheap enough for every line of a log.
func MayComplain(raw []byte) bool {
	if at := bytes.Index(raw, []byte(jsonStart)); at >= 0 {
		level := raw[at+len(jsonStart):]
		return !bytes.HasPrefix(level, []byte("info")) && !bytes.HasPrefix(level, []byte("debug"))
	}
	return !slices.ContainsFunc([]string{" I" + capnslogBar, "\tinfo\t", "\tINFO\t", " INFO: "}, func(mark string) bool {
		return bytes.Contains(raw, []byte(mark))
	})
}

// Routine reports whether healthy members log this warning too, or another line says more.
func (l Line) Routine() bool {
	if l.Level == Fatal {
		return false
	}
	err := l.Get("error")
	return err == "context canceled" || err == "" && strings.HasPrefix(l.Msg, "prober detected") || containsAny(l.Msg,
		"Running http and grpc server on single port",
		"simple token is not cryptographically signed",
		"it isn't recommended to use default name",
		"check file permission",
		"setting up serving from embedded etcd failed",
		"stopping secure grpc server", "stopped secure grpc server",
		"stopping insecure grpc server", "stopped insecure grpc server",
		"failed to get version", "failed to reach the peer URL", // the prober says the same
		"failed to update storage version",
		"Failed to detect schema version", "Failed to detect storage schema version",
		"failed to resolve during SRV discovery", "bootstrap failed", // a fatal line repeats what matters
		"lost TCP streaming connection", "closed TCP streaming connection",
		"request stats", "alarm disarmed",
		"is deprecated",
	)
}

// Moment returns the line's time, or the zero time if it has none that can be read.
// A time without a zone counts as UTC.
func (l Line) Moment() time.Time {
	if len(l.Time) > 0 && !isDate(l.Time) {
		if seconds, err := strconv.ParseFloat(l.Time, 64); err == nil {
			return time.UnixMilli(int64(seconds * 1000))
		}
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", time.DateTime, "2006/01/02 15:04:05"} {
		if t, err := time.Parse(layout, l.Time); err == nil {
			return t
		}
	}
	return time.Time{}
}
