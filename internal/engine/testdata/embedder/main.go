// Command embedder holds an etcd with one member, on a port that only its configuration tells.
package main

import (
	"net/url"
	"os"

	"go.etcd.io/etcd/server/v3/embed"
)

func main() {
	cfg := embed.NewConfig()
	cfg.Name, _ = os.Hostname()
	cfg.Dir, cfg.InitialCluster = "/data", cfg.InitialClusterFromName(cfg.Name)
	cfg.ListenClientUrls = []url.URL{{Scheme: "http", Host: "0.0.0.0:7001"}}
	server, err := embed.StartEtcd(cfg)
	if err != nil {
		panic(err)
	}
	<-server.Server.StopNotify()
}
