// Package clientproto is what a world and its client program say to each other:
// one JSON object a line, requests on standard input and replies on standard
// output. The first request is Open. Later ones may overlap.
package clientproto

import "time"

// Limit is how long the client gives etcd for one request.
const Limit = 5 * time.Second

// Op is what a request asks for.
type Op string

// The operations.
const (
	Open      Op = "open"
	Get       Op = "get"
	Put       Op = "put"
	Watch     Op = "watch"
	Events    Op = "events"
	KeepAlive Op = "keepalive"
	Connected Op = "connected"
)

// A Request gets exactly one Reply with its ID.
type Request struct {
	ID      int
	Op      Op
	Options *Options      `json:",omitempty"` // for Open
	Key     []byte        `json:",omitempty"`
	Value   []byte        `json:",omitempty"`
	TTL     time.Duration `json:",omitempty"`
}

// Options configure the client.
type Options struct {
	Endpoints         []string
	SRV               string // a domain whose records give further endpoints
	AutoSync          time.Duration
	KeepAlive         time.Duration // between gRPC pings
	RequireLeader     bool
	Cert, Key, CACert string // paths on the host
	User, Password    string
	Count             int // if set, that many clients each hold a connection and a watch
}

// A Reply holds either Error or the result.
type Reply struct {
	ID     int
	Error  string   `json:",omitempty"`
	Value  []byte   `json:",omitempty"`
	Events []string `json:",omitempty"`
	Count  int      `json:",omitempty"` // for Connected
}
