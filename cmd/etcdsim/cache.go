package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/build/buildcache"
)

func newCache() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "List the cached builds",
		Long: "Cache lists the worlds and etcd binaries that etcdsim has built. " + buildcache.DirVariable + "\nmoves the cache, and " +
			buildcache.SizeVariable + " bounds it: the builds that were used least\nrecently go first.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return harnessFault(listCache(cmd)) },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "clear",
		Short: "Remove every cached build",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			cache, err := buildcache.Open()
			if err == nil {
				err = cache.Clear()
			}
			return harnessFault(err)
		},
	})
	return cmd
}

func listCache(cmd *cobra.Command) error {
	cache, err := buildcache.Open()
	if err != nil {
		return err
	}
	limit, err := buildcache.Limit()
	if err != nil {
		return err
	}
	entries, err := cache.List()
	if err != nil {
		return err
	}
	var total int64
	for _, entry := range entries {
		total += entry.Bytes
		fmt.Fprintf(cmd.OutOrStdout(), "%5d MB  %s  %s\n", entry.Bytes/1e6, entry.LastUsed.Format(time.DateTime), entry.Name)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%5d MB of at most %d MB in %s\n", total/1e6, limit/1e6, cache.Dir)
	return nil
}
