// Command ledger keeps the invoices that workers issue. It refuses a request whose token is
// older than one that it has seen, and raises an alarm if a number is used twice.
package main

import (
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"strconv"
	"sync"
)

var (
	listen = flag.String("listen", ":8080", "the address to serve on")
	alarms = flag.String("alarms", "/dev/stderr", "the file that gets alarms")
)

type ledger struct {
	mu       sync.Mutex
	invoices map[string]bool
	token    int64 // the highest so far
}

func main() {
	flag.Parse()
	l := &ledger{invoices: map[string]bool{}}
	http.HandleFunc("GET /next", l.fenced(l.next))
	http.HandleFunc("PUT /invoices/{number}", l.fenced(l.issue))
	log.Fatal(http.ListenAndServe(*listen, nil))
}

// fenced runs one request at a time. One without a token has the token zero.
func (l *ledger) fenced(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		defer l.mu.Unlock()
		token, _ := strconv.ParseInt(r.FormValue("token"), 10, 64)
		if token < l.token {
			log.Print("refused a stale token")
			http.Error(w, "another worker has had the lock since", http.StatusConflict)
			return
		}
		l.token = token
		handle(w, r)
	}
}

func (l *ledger) next(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, len(l.invoices)+1) }

func (l *ledger) issue(_ http.ResponseWriter, r *http.Request) {
	number := r.PathValue("number")
	if l.invoices[number] {
		if err := os.WriteFile(*alarms, []byte("two invoices have the same number\n"), 0o644); err != nil {
			log.Fatal(err)
		}
	}
	l.invoices[number] = true
	log.Print("issued invoice ", number)
}
