package main

import (
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/fakedns"
)

// maxZoneBytes is room for the most records that a server holds.
const maxZoneBytes = 16 << 20

func newDNS() *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use:   "dns ZONEFILE...",
		Short: "Serve a zone on real sockets",
		Long: `Dns answers from zone files or pasted dig output, over UDP and TCP, until it is
interrupted. It prints each query. It forwards nothing: other names get NXDOMAIN.`,
		Example: "  etcdsim dns example.test.zone\n  dig @127.0.0.1 -p 1053 SRV _etcd-server._tcp.example.test",
		Args:    needsArgs("a zone file"),
		RunE: func(cmd *cobra.Command, files []string) error {
			var printing sync.Mutex
			server := fakedns.New(fakedns.Options{LogSize: -1, OnQuery: func(q fakedns.Query) {
				printing.Lock()
				defer printing.Unlock()
				fmt.Fprintln(cmd.OutOrStdout(), q.Time.Format("15:04:05.000"), q)
			}})
			for _, file := range files {
				if err := loadZone(server, file); err != nil {
					return err
				}
			}
			addr, err := server.Listen(listen)
			if err != nil {
				return fmt.Errorf("%w; give --listen a free address and port, such as 127.0.0.1:1054", err)
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "serving %d records on %v; Ctrl-C stops\n", len(server.Entries()), addr)
			<-cmd.Context().Done()
			return harnessFault(server.Close())
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:1053", "the `ADDR` to serve on, as HOST:PORT; port 0 picks a free one")
	catchSignals(cmd)
	return cmd
}

func loadZone(server *fakedns.Server, file string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxZoneBytes+1))
	if err != nil {
		return err
	}
	if len(data) > maxZoneBytes {
		return fmt.Errorf("%s is larger than %d MiB; keep only the records that are asked for", file, maxZoneBytes>>20)
	}
	records, err := fakedns.ParseZone(file, data)
	if err != nil {
		return err
	}
	for _, record := range records {
		if err := server.Add(record); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil
}
