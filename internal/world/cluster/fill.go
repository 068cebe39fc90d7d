package cluster

import (
	"bytes"
	"context"
	"fmt"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
)

const maxValueSize = 64 << 20

// Fill writes n new keys, from fill-000001 on, each with a value of size bytes,
// one after the other through the member on host.
func (c *Cluster) Fill(host string, n, size int) error {
	if n < 0 || size < 0 || size > maxValueSize {
		return outcome.Badf("cannot write %d keys of %d bytes; want no negative number, and at most %d bytes", n, size, maxValueSize)
	}
	r, err := c.runningRun(host)
	if err != nil {
		return err
	}
	value := bytes.Repeat([]byte("x"), size)
	for i := range n {
		put := &pb.PutRequest{Key: fmt.Appendf(nil, "fill-%06d", c.filled.Add(1)), Value: value}
		err := r.Probe.Call(probe.RequestLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
			_, err := pb.NewKVClient(conn).Put(ctx, put)
			return err
		})
		if err != nil {
			why := probe.Explain(err)
			return outcome.Cause{Kind: outcome.Refused, Subject: "put", Quote: why}.Failf("writing key %d of %d through %s: %s", i+1, n, host, why)
		}
	}
	return nil
}
