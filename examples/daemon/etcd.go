package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"k8s.io/klog/v2"
)

func etcdFlags() ([]string, error) {
	for peer := range strings.SplitSeq(peers, ",") {
		if name, url, _ := strings.Cut(peer, "="); name == hostname {
			return []string{
				"--name", name, "--data-dir", "/var/lib/etcd", "--initial-cluster", peers,
				"--initial-advertise-peer-urls", url, "--listen-peer-urls", "http://0.0.0.0:2380",
				"--advertise-client-urls", strings.Replace(url, ":2380", ":2379", 1), "--listen-client-urls", "http://0.0.0.0:2379",
			}, nil
		}
	}
	return nil, fmt.Errorf("--peers does not list %s", hostname)
}

// keepEtcd starts etcd again whenever it ends, and stops it when ctx does.
func keepEtcd(ctx context.Context, flags []string) {
	for ctx.Err() == nil {
		etcd := exec.CommandContext(ctx, "etcd", flags...)
		etcd.Stderr = os.Stderr
		etcd.Cancel = func() error { return etcd.Process.Signal(syscall.SIGTERM) }
		starts.Add(1)
		err := etcd.Run()
		klog.InfoS("etcd has ended", "state", etcd.ProcessState, "err", err)
		time.Sleep(time.Second)
	}
}

func checkHealth(ctx context.Context) {
	for range time.Tick(interval) {
		out, err := exec.CommandContext(ctx, "etcdctl", "endpoint", "health").CombinedOutput()
		if was := healthy.Swap(err == nil); was != (err == nil) {
			klog.InfoS("etcd's health has changed", "healthy", !was, "etcdctl", strings.TrimSpace(string(out)))
		}
	}
}
