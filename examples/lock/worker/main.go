// Command worker issues invoices. It holds a lock in etcd, so that no two get the same number.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
)

var (
	endpoints = flag.String("endpoints", "localhost:2379", "etcd's client addresses, with commas")
	ledger    = flag.String("ledger", "http://localhost:8080", "the URL of the ledger")
	fence     = flag.Bool("fence", false, "send the lock's revision with each request")
)

const (
	leaseSeconds = 2
	timeout      = 5 * time.Second
	// drafting is how long it takes to write an invoice.
	drafting = 300 * time.Millisecond
)

func main() {
	flag.Parse()
	etcd, err := clientv3.New(clientv3.Config{Endpoints: strings.Split(*endpoints, ",")})
	if err != nil {
		log.Fatal(err)
	}
	for {
		if err := underLock(etcd); err != nil {
			log.Print(err)
			time.Sleep(time.Second)
		}
	}
}

func underLock(etcd *clientv3.Client) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	session, err := concurrency.NewSession(etcd, concurrency.WithTTL(leaseSeconds), concurrency.WithContext(ctx))
	if err != nil {
		return err
	}
	defer session.Close() // this releases the lock
	lock := concurrency.NewMutex(session, "/invoices")
	if err := lock.Lock(ctx); err != nil {
		return err
	}
	query := url.Values{}
	if *fence {
		query.Set("token", strconv.FormatInt(lock.Header().Revision, 10))
	}
	number, err := call(http.MethodGet, "/next", query)
	if err != nil {
		return err
	}
	// This check is not enough: the lease may end right after it, or may have ended unnoticed.
	select {
	case <-session.Done():
		return fmt.Errorf("the lock is lost, so invoice %s is dropped", number)
	default:
	}
	time.Sleep(drafting)
	_, err = call(http.MethodPut, "/invoices/"+number, query)
	return err
}

func call(method, path string, query url.Values) (string, error) {
	request, err := http.NewRequest(method, *ledger+path+"?"+query.Encode(), nil)
	if err != nil {
		return "", err
	}
	request.Close = true // on a connection that it has used before, Go might repeat the request
	response, err := (&http.Client{Timeout: timeout}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s", method, path, body)
	}
	return string(body), err
}
