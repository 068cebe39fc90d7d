package tools

import (
	"sync"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/etcdsim/etcdsim/internal/engine/tools/clientproto"
)

// crowdKey is what the clients of a crowd watch. Nothing writes it.
const crowdKey = "etcdsim-crowd"

// A crowd is many clients that each hold a connection and a watch, as the pods of a large cluster do.
type crowd struct {
	served atomic.Int64 // how many have got their watch
}

// gather opens the clients beside first. It returns when all have their watch, or after the limit of
// a request. The others keep waiting.
func (c *crowd) gather(first *clientv3.Client, cfg clientv3.Config, count int) {
	cfg.Logger, cfg.Context = zap.NewNop(), first.Ctx()
	var waiting sync.WaitGroup
	waiting.Go(func() { c.join(first) })
	for range count - 1 {
		waiting.Go(func() {
			if client, err := clientv3.New(cfg); err == nil { // one that cannot log in is not counted
				c.join(client)
			}
		})
	}
	all := make(chan struct{})
	go func() {
		waiting.Wait()
		close(all)
	}()
	patience := time.NewTimer(clientproto.Limit)
	defer patience.Stop()
	select {
	case <-all:
	case <-patience.C:
	}
}

func (c *crowd) join(client *clientv3.Client) {
	if first := <-client.Watch(client.Ctx(), crowdKey, clientv3.WithCreatedNotify()); first.Created && first.Err() == nil {
		c.served.Add(1)
	}
}
