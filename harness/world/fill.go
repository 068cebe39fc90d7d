package world

import (
	"bytes"
	"context"
	"fmt"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
)

const maxValueSize = 64 << 20

// Fill writes n new keys, from fill-000001 on, each with a value of size bytes,
// one after the other through the member on host.
func (w *World) Fill(host string, n, size int) error {
	if n < 0 || size < 0 || size > maxValueSize {
		return badf("cannot write %d keys of %d bytes; want no negative number, and at most %d bytes", n, size, maxValueSize)
	}
	s, err := w.service(host)
	if err != nil {
		return err
	}
	r, err := w.runningRun(s)
	if err != nil {
		return err
	}
	value := bytes.Repeat([]byte("x"), size)
	for i := range n {
		w.mu.Lock()
		w.filled++
		put := &pb.PutRequest{Key: fmt.Appendf(nil, "fill-%06d", w.filled), Value: value}
		w.mu.Unlock()
		err := r.probe.call(requestLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
			_, err := pb.NewKVClient(conn).Put(ctx, put)
			return err
		})
		if err != nil {
			return failf("writing key %d of %d through %s: %s", i+1, n, host, explain(err))
		}
	}
	return nil
}
