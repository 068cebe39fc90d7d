// Tickets hands out numbers that only go up, from any host of a cluster. Each host
// embeds an etcd member, which finds the others by the domain's SRV records.
//
//	tickets -domain example.test
//	curl -X POST localhost:8080/ticket
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	host, err := os.Hostname()
	if err != nil {
		log.Fatal(err)
	}
	// In a world all hosts share package variables, so the flags go into a local one.
	var cfg config
	flags := flag.NewFlagSet("tickets", flag.ExitOnError)
	flags.StringVar(&cfg.name, "name", host, "this host's name in the domain")
	flags.StringVar(&cfg.domain, "domain", "example.test", "the domain of the _etcd-server._tcp records")
	flags.StringVar(&cfg.dataDir, "data-dir", "/var/lib/tickets", "where etcd keeps its data")
	flags.StringVar(&cfg.listen, "listen", ":8080", "the address for requests")
	_ = flags.Parse(os.Args[1:]) // it exits on an error

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = serve(ctx, cfg)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
