package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3client"
)

const requestLimit = 3 * time.Second

type config struct{ name, domain, dataDir, listen string }

func (c config) etcd() *embed.Config {
	at := func(host, port string) []url.URL { return []url.URL{{Scheme: "http", Host: host + ":" + port}} }
	cfg := embed.NewConfig()
	cfg.Name, cfg.Dir = c.name, c.dataDir
	cfg.DNSCluster, cfg.InitialCluster = c.domain, ""
	cfg.ListenPeerUrls, cfg.AdvertisePeerUrls = at("0.0.0.0", "2380"), at(c.name+"."+c.domain, "2380")
	cfg.ListenClientUrls, cfg.AdvertiseClientUrls = at("0.0.0.0", "2379"), at(c.name+"."+c.domain, "2379")
	return cfg
}

// serve runs the member and answers requests until ctx ends or either fails.
func serve(ctx context.Context, cfg config) error {
	etcd, err := embed.StartEtcd(cfg.etcd())
	if err != nil {
		return fmt.Errorf("starting etcd: %w", err)
	}
	defer etcd.Close()
	defer etcd.Server.Stop() // Close would wait for a member that never became ready

	mux := http.NewServeMux()
	mux.Handle("POST /ticket", tickets(v3client.New(etcd.Server)))
	server := &http.Server{Addr: cfg.listen, Handler: mux, ReadHeaderTimeout: requestLimit}
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case <-ctx.Done():
	case err = <-failed:
	case err = <-etcd.Err():
	case <-etcd.Server.StopNotify():
		err = errors.New("etcd has stopped")
	}
	return errors.Join(err, server.Close())
}

// tickets answers with the revision of a write, which no other write has.
func tickets(kv clientv3.KV) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestLimit)
		defer cancel()
		put, err := kv.Put(ctx, "ticket", "")
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, put.Header.Revision) // a client that is gone skips a number
	}
}
