package twonode

import (
	"context"
	"errors"
	"log"
	"net/rpc"
	"time"
)

const (
	monitorInterval = 30 * time.Second
	operationLimit  = time.Minute
)

// A Client is a node's connection to the cluster manager.
type Client struct{ rpc *rpc.Client }

// Dial connects to the cluster manager.
func Dial(addr string) (*Client, error) {
	client, err := rpc.Dial("tcp", addr)
	if err != nil {
		return nil, err
	}
	return &Client{client}, nil
}

func (c *Client) attributes() (all Attributes, err error) {
	err = c.rpc.Call("Manager.Update", Attributes{}, &all)
	return all, err
}

func (c *Client) set(name Attribute, value string) error {
	return c.rpc.Call("Manager.Update", Attributes{name: value}, new(Attributes))
}

// Run is the cluster manager's part on a node, from its boot until ctx ends at its
// shutdown. It calls the agent's start, monitor and stop, one at a time.
func Run(ctx context.Context, a *Agent) error {
	for ctx.Err() == nil {
		err := a.inRound(Starting, a.start)
		if errors.Is(err, errNotYet) {
			continue
		}
		failed := err != nil
		if failed {
			log.Print("the start failed: ", err)
		} else if err := a.watch(ctx); err != nil {
			log.Print("restarting: ", err)
		}
		if err := a.inRound(Stopping, a.stop); err != nil {
			return err
		}
		if failed {
			<-ctx.Done() // Pacemaker's default: a failed start is not tried again
		}
	}
	return a.Manager.set(forceNewCluster.of(a.Self), "")
}

// inRound runs a start or a stop, which a shutdown does not interrupt.
func (a *Agent) inRound(during State, operation func(context.Context, State) error) error {
	var round map[string]State
	if err := a.Manager.rpc.Call("Manager.Begin", Move{a.Self.Name, during}, &round); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), operationLimit)
	defer cancel()
	err := operation(ctx, round[a.Peer.Name])
	after := Stopped
	if during == Starting && err == nil {
		after = Active
	}
	return errors.Join(err, a.Manager.rpc.Call("Manager.End", Move{a.Self.Name, after}, &struct{}{}))
}

// watch monitors until that fails or ctx ends.
func (a *Agent) watch(ctx context.Context) error {
	for sleep(ctx, monitorInterval) == nil {
		var peer State
		if err := a.Manager.rpc.Call("Manager.State", a.Peer.Name, &peer); err != nil {
			return err
		}
		if err := a.monitor(context.WithoutCancel(ctx), peer); err != nil {
			return err
		}
	}
	return nil
}
