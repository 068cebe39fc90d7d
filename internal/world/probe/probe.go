// Package probe asks one running member what it holds.
//
// A probe connects from the member's own host, to wherever the process has bound its
// ports, with a certificate that the member will accept. So no fault of the network,
// of DNS or of certificates blinds it. It does not know who asks, turns to another
// member only to log in, and judges no answer.
package probe

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
)

// How long etcd gets to answer.
const (
	LocalLimit   = 2 * time.Second // from its own state
	ReadLimit    = 3 * time.Second // through the leader: long enough for an election
	RequestLimit = 5 * time.Second // a write or a change of membership, as with etcdctl
)

// A Target is one process of etcd, and the host that it runs on.
type Target interface {
	Config() etcdconf.Config
	// Listeners returns the TCP addresses that the process has bound.
	Listeners() []netip.AddrPort
	// Dial connects from the host to itself.
	Dial(ctx context.Context, addr netip.AddrPort) (net.Conn, error)
	HostAddrs() []netip.Addr
	// ReadFile reads a path as the process would spell it.
	ReadFile(name string) ([]byte, error)
}

// A Probe asks one process of etcd, and keeps its connections. It is safe for concurrent use.
type Probe struct {
	ctx    context.Context // ends every request
	target Target
	keys   *Keys

	mu       sync.Mutex
	conn     *grpc.ClientConn
	peer     *http.Transport
	identity *tls.Certificate
	token    string
	tokenFor string // the user and password that token stands for
}

// New returns a probe that has not connected yet.
func New(ctx context.Context, target Target, keys *Keys) *Probe {
	return &Probe{ctx: ctx, target: target, keys: keys}
}

// Call makes one request on the client port, and logs in if etcd asks for that. Its
// errors are those of gRPC; [Explain] turns one into words.
func (p *Probe) Call(limit time.Duration, request func(context.Context, *grpc.ClientConn) error) error {
	conn, err := p.connection()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(p.ctx, limit)
	defer cancel()
	login := p.keys.login()
	credentials := login.Name + ":" + login.Password

	p.mu.Lock()
	token := p.token
	if p.tokenFor != credentials {
		token = ""
	}
	p.mu.Unlock()
	// Logging in needs a quorum and much CPU, so it waits until etcd asks for it.
	err = request(withToken(ctx, token), conn)
	if login.Name == "" || !wantsLogin(err) {
		return err
	}
	resp, refusal := p.authenticate(ctx, conn, login)
	if Is(refusal, rpctypes.ErrGRPCAuthNotEnabled) {
		resp = &pb.AuthenticateResponse{}
	} else if refusal != nil {
		return &loginError{refusal}
	}
	p.mu.Lock()
	p.token, p.tokenFor = resp.Token, credentials
	p.mu.Unlock()
	// A member that did not issue the token may be one entry behind, and then refuses it.
	const longestPause = 160 * time.Millisecond
	for pause := 10 * time.Millisecond; ; pause *= 4 {
		err = request(withToken(ctx, resp.Token), conn)
		if !Is(err, rpctypes.ErrGRPCInvalidAuthToken) || pause > longestPause {
			return err
		}
		time.Sleep(pause)
	}
}

func (p *Probe) authenticate(ctx context.Context, conn *grpc.ClientConn, login *pb.AuthenticateRequest) (*pb.AuthenticateResponse, error) {
	resp, err := pb.NewAuthClient(conn).Authenticate(ctx, login)
	if !IsLearners(err) || p.keys.Others == nil {
		return resp, err
	}
	for _, other := range p.keys.Others() {
		if conn, down := other.connection(); down == nil && other != p {
			resp, err = pb.NewAuthClient(conn).Authenticate(ctx, login)
			if Answered(err) && !IsLearners(err) {
				break
			}
		}
	}
	return resp, err
}

func withToken(ctx context.Context, token string) context.Context {
	if token == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, rpctypes.TokenFieldNameGRPC, token)
}
