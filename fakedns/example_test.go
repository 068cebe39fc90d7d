package fakedns_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"github.com/etcdsim/etcdsim/fakedns"
)

func Example() {
	server := fakedns.New(fakedns.Options{})
	addr, err := server.Listen("127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	record, err := fakedns.ParseRecord("_etcd-server._tcp.example.test SRV 0 0 2380 n1.example.test")
	if err != nil {
		log.Fatal(err)
	}
	if err := server.Add(record); err != nil {
		log.Fatal(err)
	}

	resolver := &net.Resolver{
		PreferGo: true,
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, addr.String())
		},
	}
	_, peers, err := resolver.LookupSRV(context.Background(), "etcd-server", "tcp", "example.test.")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(peers[0].Target, peers[0].Port)
	fmt.Println(server.Queries()[0])
	if err := server.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// n1.example.test. 2380
	// 127.0.0.1 SRV _etcd-server._tcp.example.test NOERROR 0 0 2380 n1.example.test.
}
