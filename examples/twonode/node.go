package twonode

import (
	"context"
	"log"
	"net"
	"slices"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

const requestLimit = 5 * time.Second // etcdctl's

// A Node is one of the two machines. Its etcd serves plain HTTP on the usual ports.
type Node struct{ Name, Addr string }

func (n Node) peerURL() string   { return "http://" + net.JoinHostPort(n.Addr, "2380") }
func (n Node) clientURL() string { return "http://" + net.JoinHostPort(n.Addr, "2379") }

// ask makes one request of the node's etcd on a new connection, as etcdctl would.
func ask[T any](ctx context.Context, n Node, request func(context.Context, *clientv3.Client) (*T, error)) (*T, error) {
	ctx, cancel := context.WithTimeout(ctx, requestLimit)
	defer cancel()
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{n.clientURL()}, Context: ctx, Logger: zap.NewNop()})
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return request(ctx, client)
}

func (n Node) status(ctx context.Context) (*clientv3.StatusResponse, error) {
	return ask(ctx, n, func(ctx context.Context, c *clientv3.Client) (*clientv3.StatusResponse, error) {
		return c.Status(ctx, n.clientURL())
	})
}

// member returns the row of other in n's member list, or nil.
func (n Node) member(ctx context.Context, other Node) (*pb.Member, error) {
	list, err := ask(ctx, n, func(ctx context.Context, c *clientv3.Client) (*clientv3.MemberListResponse, error) {
		return c.MemberList(ctx)
	})
	if err != nil {
		return nil, err
	}
	for _, m := range list.Members {
		if slices.Contains(m.PeerURLs, other.peerURL()) {
			return m, nil
		}
	}
	return nil, nil
}

func (n Node) addLearner(ctx context.Context, other Node) error {
	log.Printf("adding %s as a learner", other.Name)
	_, err := ask(ctx, n, func(ctx context.Context, c *clientv3.Client) (*clientv3.MemberAddResponse, error) {
		return c.MemberAddAsLearner(ctx, []string{other.peerURL()})
	})
	return err
}

func (n Node) promote(ctx context.Context, id uint64) error {
	log.Printf("promoting member %x", id)
	_, err := ask(ctx, n, func(ctx context.Context, c *clientv3.Client) (*clientv3.MemberPromoteResponse, error) {
		return c.MemberPromote(ctx, id)
	})
	return err
}

func (n Node) remove(ctx context.Context, id uint64) error {
	log.Printf("removing member %x", id)
	_, err := ask(ctx, n, func(ctx context.Context, c *clientv3.Client) (*clientv3.MemberRemoveResponse, error) {
		return c.MemberRemove(ctx, id)
	})
	return err
}
