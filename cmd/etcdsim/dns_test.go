package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDNSServesAZoneUntilInterrupted(t *testing.T) {
	zone := filepath.Join(t.TempDir(), "zone")
	if err := os.WriteFile(zone, []byte("n1.example.test A 10.0.0.11\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	var queries bytes.Buffer
	messages, stderr := io.Pipe()
	root := newRoot()
	root.SetArgs([]string{"dns", "--listen", "127.0.0.1:0", zone})
	root.SetOut(&queries)
	root.SetErr(stderr)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	done := make(chan error, 1)
	go func() {
		err := root.ExecuteContext(ctx)
		stderr.CloseWithError(err)
		done <- err
	}()
	line, err := bufio.NewReader(messages).ReadString(';')
	if err != nil {
		t.Fatal(err)
	}
	addr := line[strings.LastIndex(line, " ")+1 : len(line)-1]
	resolver := &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, addr)
	}}
	if ips, err := resolver.LookupIP(ctx, "ip4", "n1.example.test."); err != nil || ips[0].String() != "10.0.0.11" {
		t.Errorf("got %v, %v", ips, err)
	}
	interrupt()
	if err := <-done; err != nil || !strings.Contains(queries.String(), "127.0.0.1 A n1.example.test NOERROR 10.0.0.11") {
		t.Errorf("%v after %q", err, &queries)
	}
}
