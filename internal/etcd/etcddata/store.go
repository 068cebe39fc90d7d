// Package etcddata reads what a member keeps in its data directory: its database, and
// the head of its WAL. That needs no login and no log, and the member may be running.
//
// The formats are the same from etcd 3.1 on. The package opens no file by itself, imports
// nothing of etcd, and judges nothing.
package etcddata

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// A Store is a member's database as of its last commit, which may be one
// --backend-batch-interval behind what the member has applied.
type Store struct {
	Index   uint64   // of the last raft entry that changed it
	Alarms  []string // such as "NOSPACE"
	Removed []uint64 // the IDs of members
	// Items holds a value for each of "lease 694d", `user "root"` and the like. Members
	// that have applied the same entries hold the same items.
	Items    map[string]string
	Versions Versions
}

// Options choose the items that cost more, or that may differ by design.
type Options struct {
	Keys      bool
	Passwords bool // before 3.5, each member salts them by itself
}

// The numbers of fields in etcd's messages.
const (
	leaseRemainingTTL = 3
	userPassword      = 2
	alarmType         = 2
	keyValueKey       = 1
)

// ReadStore reads the file member/snap/db. It fails with [ErrBusy] if a commit came in between.
func ReadStore(file io.ReaderAt, opts Options) (Store, error) {
	db, err := openBolt(file)
	if err != nil {
		return Store{}, err
	}
	s := Store{Items: map[string]string{}}
	err = db.eachBucket(func(bucket string) func(key, value []byte) { return s.reader(bucket, opts) })
	if now, again := openBolt(file); again == nil && now.txid != db.txid {
		return Store{}, ErrBusy
	}
	return s, err
}

// ErrBusy says that the member wrote to its database while that was being read.
var ErrBusy = errors.New("the database keeps changing")

// reader returns what takes in the pairs of a bucket, or nil if they are not wanted.
func (s *Store) reader(bucket string, opts Options) func(key, value []byte) {
	switch bucket {
	case "meta":
		return func(key, value []byte) {
			if string(key) == "consistent_index" && len(value) == 8 {
				s.Index = binary.BigEndian.Uint64(value)
			}
			if string(key) == "storageVersion" {
				s.Versions.Storage = string(value)
			}
		}
	case "cluster":
		return s.Versions.read
	case "alarm":
		return func(key, _ []byte) { s.Alarms = append(s.Alarms, alarmName(number(key, alarmType))) }
	case "members_removed":
		return func(key, _ []byte) {
			if id, err := strconv.ParseUint(string(key), 16, 64); err == nil {
				s.Removed = append(s.Removed, id)
			}
		}
	case "lease":
		return func(key, value []byte) {
			s.Items[fmt.Sprintf("lease %x", key)] = string(without(value, leaseRemainingTTL))
		}
	case "auth":
		return func(key, value []byte) {
			if string(key) == "authEnabled" && string(value) == "\x01" {
				s.Items["auth enabled"] = ""
			}
		}
	case "authUsers":
		return func(key, value []byte) {
			if !opts.Passwords {
				value = without(value, userPassword)
			}
			s.Items[fmt.Sprintf("user %q", key)] = string(value)
		}
	case "authRoles":
		return func(key, value []byte) { s.Items[fmt.Sprintf("role %q", key)] = string(value) }
	case "key":
		if opts.Keys {
			return s.addRevision
		}
	}
	return nil
}

// addRevision gets the revisions in order, so the newest of each key stays.
func (s *Store) addRevision(revision, value []byte) {
	const plainLength = 17 // a deletion has one byte more
	item := fmt.Sprintf("key %q", nested(value, keyValueKey))
	if len(revision) > plainLength {
		delete(s.Items, item)
	} else {
		s.Items[item] = string(value)
	}
}

func alarmName(kind uint64) string {
	switch kind {
	case 1:
		return "NOSPACE"
	case 2:
		return "CORRUPT"
	}
	return fmt.Sprint("number ", kind)
}

// cut returns the encoded value of a message's field, and the message without that field.
func cut(message []byte, field protowire.Number) (value, others []byte) {
	for at := 0; at < len(message); {
		found, _, length := protowire.ConsumeField(message[at:])
		if length < 0 {
			break
		}
		if found == field {
			return message[at+protowire.SizeTag(field) : at+length], append(message[:at:at], message[at+length:]...)
		}
		at += length
	}
	return nil, message
}

func without(message []byte, field protowire.Number) []byte {
	_, others := cut(message, field)
	return others
}

// number returns a numeric field, or zero.
func number(message []byte, field protowire.Number) uint64 {
	value, _ := cut(message, field)
	n, _ := protowire.ConsumeVarint(value)
	return n
}

// nested returns a field of bytes, or nil.
func nested(message []byte, field protowire.Number) []byte {
	value, _ := cut(message, field)
	data, _ := protowire.ConsumeBytes(value)
	return data
}
