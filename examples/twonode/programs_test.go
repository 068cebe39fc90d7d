package twonode_test

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/etcdsim/etcdsim/examples/twonode"
	"github.com/etcdsim/etcdsim/harness"
)

// program makes a main function whose context ends at SIGTERM.
func program(run func(context.Context) error) func() {
	return func() {
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		err := run(ctx)
		stop()
		if err != nil {
			log.Fatal(err)
		}
	}
}

func manager(ctx context.Context) error {
	l, err := net.Listen("tcp", ":2224")
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = l.Close() })
	return twonode.ServeManager(l)
}

func agent(ctx context.Context) error {
	form, ok := map[string]twonode.Form{"reported": twonode.Reported, "upstream": twonode.Upstream, "fixed": twonode.Fixed}[os.Getenv("FORM")]
	if !ok {
		return fmt.Errorf("FORM is %q; want reported, upstream or fixed", os.Getenv("FORM"))
	}
	self, peer := twonode.Node{Name: "master-0", Addr: "192.168.111.20"}, twonode.Node{Name: "master-1", Addr: "192.168.111.21"}
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	if host == peer.Name {
		self, peer = peer, self
	}
	client, err := twonode.Dial("192.168.111.1:2224")
	if err != nil {
		return err
	}
	return twonode.Run(ctx, &twonode.Agent{
		Form: form, Self: self, Peer: peer, DataDir: "/var/lib/etcd", Etcd: harness.LocalEtcd{}, Manager: client,
	})
}

const ledger = "/acknowledged"

func connect(endpoints ...string) (*clientv3.Client, error) {
	return clientv3.New(clientv3.Config{Endpoints: endpoints, Logger: zap.NewNop()})
}

// writer puts new keys through either node, and notes each that is
// acknowledged. Unlike "load", it does not excuse what a forced new cluster loses.
func writer(ctx context.Context) error {
	client, err := connect("http://192.168.111.20:2379", "http://192.168.111.21:2379")
	if err != nil {
		return err
	}
	file, err := os.Create(ledger)
	if err != nil {
		return err
	}
	for n := 0; ctx.Err() == nil && err == nil; n++ {
		key := "write/" + strconv.Itoa(n)
		limit, cancel := context.WithTimeout(ctx, time.Second)
		if _, refused := client.Put(limit, key, ""); refused == nil {
			_, err = fmt.Fprintln(file, key)
		}
		cancel()
		time.Sleep(500 * time.Millisecond)
	}
	return cmp.Or(err, file.Close())
}

// audit fails unless each endpoint among its arguments holds every key of the ledger.
func audit(ctx context.Context) error {
	text, err := os.ReadFile(ledger)
	if err != nil {
		return err
	}
	keys := strings.Fields(string(text))
	if len(keys) == 0 {
		return fmt.Errorf("%s is empty", ledger)
	}
	for _, endpoint := range os.Args[1:] {
		client, err := connect(endpoint)
		if err != nil {
			return err
		}
		got, err := client.Get(ctx, "write/", clientv3.WithPrefix())
		if err != nil {
			return err
		}
		held := map[string]bool{}
		for _, kv := range got.Kvs {
			held[string(kv.Key)] = true
		}
		for _, key := range keys {
			if !held[key] {
				return fmt.Errorf("%s has lost the acknowledged key %s", endpoint, key)
			}
		}
	}
	return nil
}
