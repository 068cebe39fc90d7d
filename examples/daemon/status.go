package main

import (
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
)

var (
	hostname, _ = os.Hostname()
	starts      atomic.Int64 // of etcd, by this process
	healthy     atomic.Bool
)

func init() {
	http.HandleFunc("/status", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "host=%s starts=%d healthy=%t\n", hostname, starts.Load(), healthy.Load())
	})
}
