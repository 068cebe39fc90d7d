// Command nodeagent runs its host's etcd, checks its health with etcdctl, and serves what it has seen.
// It is written as daemons usually are, and knows nothing of etcdsim.
package main

import (
	"context"
	"flag"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
)

var (
	peers    string
	listen   string
	interval time.Duration

	rootCmd = &cobra.Command{Use: "nodeagent", Short: "Run and watch this host's etcd", Args: cobra.NoArgs, RunE: run}
)

func init() {
	klog.InitFlags(nil)
	rootCmd.Flags().AddGoFlagSet(flag.CommandLine)
	rootCmd.Flags().StringVar(&peers, "peers", "", "every member, as etcd's --initial-cluster lists them")
	rootCmd.Flags().StringVar(&listen, "listen", ":8080", "where to serve /status")
	rootCmd.Flags().DurationVar(&interval, "interval", 2*time.Second, "the time between two checks")
	cobra.CheckErr(rootCmd.MarkFlagRequired("peers"))
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	err := rootCmd.ExecuteContext(ctx)
	stop()
	klog.Flush()
	if err != nil {
		os.Exit(1)
	}
}

func run(cmd *cobra.Command, _ []string) error {
	flags, err := etcdFlags()
	if err != nil {
		return err
	}
	go func() { klog.Fatal(http.ListenAndServe(listen, nil)) }()
	go checkHealth(cmd.Context())
	keepEtcd(cmd.Context(), flags)
	return nil
}
