package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

// The questions in this file need no login.

// Read makes the cheapest read that there is: a linearizable one shows that the member
// has a quorum and has applied all that was committed, and a serializable one that it has
// a leader. etcd checks permissions only after that, so a refusal shows as much. It returns
// the member's revision, or zero if it was refused.
func (p *Probe) Read(serializable bool) (revision int64, err error) {
	err = p.callAnonymously(ReadLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
		if serializable {
			ctx = metadata.AppendToOutgoingContext(ctx, rpctypes.MetadataRequireLeaderKey, rpctypes.MetadataHasLeader)
		}
		for {
			resp, err := pb.NewKVClient(conn).Range(ctx, &pb.RangeRequest{Key: []byte("health"), Serializable: serializable})
			if !Is(err, rpctypes.ErrGRPCLeaderChanged) { // every client retries this one
				revision = resp.GetHeader().GetRevision()
				return err
			}
		}
	})
	if wantsLogin(err) {
		return 0, nil
	}
	return revision, err
}

func (p *Probe) callAnonymously(limit time.Duration, request func(context.Context, *grpc.ClientConn) error) error {
	conn, err := p.connection()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(p.ctx, limit)
	defer cancel()
	return request(ctx, conn)
}

// HashKV asks for a hash of the keys and values up to a revision, or to the newest for zero.
// The peer port answers for a learner and under auth, from etcd 3.4 on.
func (p *Probe) HashKV(revision int64) (resp *pb.HashKVResponse, err error) {
	ask := func(ctx context.Context, conn *grpc.ClientConn) (err error) {
		resp, err = pb.NewMaintenanceClient(conn).HashKV(ctx, &pb.HashKVRequest{Revision: revision})
		return err
	}
	if err := p.callAnonymously(RequestLimit, ask); !wantsLogin(err) && !IsLearners(err) {
		return resp, err
	}
	code, body, err := p.askPeerPort(http.MethodGet, "/members/hashkv", fmt.Sprintf(`{"revision":%d}`, revision))
	switch {
	case err != nil:
		return nil, err
	case code == http.StatusNotFound:
		err = p.Call(RequestLimit, ask)
		return resp, err
	case code != http.StatusOK:
		return nil, errors.New(strings.TrimSpace(string(body)))
	}
	resp = &pb.HashKVResponse{}
	return resp, json.Unmarshal(body, resp)
}

func (p *Probe) askPeerPort(method, path, request string) (code int, body []byte, err error) {
	transport, err := p.peerTransport()
	if err != nil {
		return 0, nil, err
	}
	ctx, cancel := context.WithTimeout(p.ctx, RequestLimit)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, "http://localhost"+path, strings.NewReader(request))
	if err != nil {
		return 0, nil, err
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return 0, nil, err
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(resp.Body)
	return resp.StatusCode, body, err
}

// LedTerm returns the member's term if it holds itself to be the leader, or else zero.
// Just after an election the term may still be the one before. It does not ask for the status,
// which makes a member panic that has just applied its own removal.
func (p *Probe) LedTerm() (term uint64, err error) {
	// Only the leader looks up a lease that a peer wants renewed. The empty request names lease 0, which never exists.
	if code, _, err := p.askPeerPort(http.MethodPost, "/leases", ""); err != nil || code != http.StatusNotFound {
		return 0, err
	}
	// The answer to a watch has a header, even if it is a refusal.
	err = p.callAnonymously(LocalLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
		stream, err := pb.NewWatchClient(conn).Watch(ctx)
		if err != nil {
			return err
		}
		create := &pb.WatchRequest_CreateRequest{CreateRequest: &pb.WatchCreateRequest{Key: []byte("health")}}
		if err := stream.Send(&pb.WatchRequest{RequestUnion: create}); err != nil {
			return err
		}
		resp, err := stream.Recv()
		term = resp.GetHeader().GetRaftTerm()
		return err
	})
	return term, err
}
