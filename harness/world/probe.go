package world

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// How long etcd gets to answer.
const (
	localLimit   = 2 * time.Second // from its own state
	readLimit    = 3 * time.Second // through the leader: long enough for an election
	requestLimit = 5 * time.Second // a write or a change of membership, as with etcdctl
)

// A probe is the harness's way into one run of etcd: from its own host, past
// every fault of the network, DNS and certificates. It keeps its connections.
type probe struct {
	world *World
	run   *run

	mu       sync.Mutex
	conn     *grpc.ClientConn
	peer     *http.Transport
	identity *tls.Certificate
	token    string
	tokenFor string // the user and password that token stands for
}

type listener struct {
	addr netip.AddrPort
	tls  bool
}

// findListener matches the configured URLs with the sockets that are open.
func findListener(cfg settings, p port, open []netip.AddrPort) (listener, bool) {
	for _, u := range cfg.listenURLs(p) {
		want, err := netip.ParseAddr(u.Hostname())
		anyAddr := err != nil || want.IsUnspecified() // a name resolves to whatever was bound
		for _, socket := range open {
			addr := socket.Addr().Unmap()
			if strconv.Itoa(int(socket.Port())) != u.Port() || !anyAddr && addr != want.Unmap() {
				continue
			}
			if addr.IsUnspecified() {
				addr = netip.AddrFrom4([4]byte{127, 0, 0, 1}) // Go listens on both families
			}
			return listener{netip.AddrPortFrom(addr, socket.Port()), u.Scheme == "https"}, true
		}
	}
	return listener{}, false
}

func (p *probe) listener(port port) (listener, error) {
	p.world.mu.Lock()
	process := p.run.process
	p.world.mu.Unlock()
	if process != nil {
		if l, ok := findListener(p.run.settings, port, process.Listeners()); ok {
			return l, nil
		}
	}
	return listener{}, fmt.Errorf("it has no TCP listener for %ss", port.name)
}

// dial shakes hands itself, so that gRPC asks nothing of a server's TLS that an old one lacks.
func (p *probe) dial(ctx context.Context, l listener, protocols ...string) (net.Conn, error) {
	conn, err := p.run.service.host.machine.Dial(ctx, l.addr)
	if err != nil || !l.tls {
		return conn, err
	}
	secured := tls.Client(conn, &tls.Config{
		InsecureSkipVerify:   true,
		NextProtos:           protocols,
		CurvePreferences:     []tls.CurveID{tls.X25519, tls.CurveP256}, // post-quantum keys only cost time here
		GetClientCertificate: p.certificate,
	})
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return secured, nil
}

// connection replaces one that has failed, rather than wait out gRPC's back-off.
func (p *probe) connection() (*grpc.ClientConn, error) {
	l, err := p.listener(clientPort())
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	old := p.conn
	if old != nil && old.GetState() != connectivity.TransientFailure {
		p.mu.Unlock()
		return old, nil
	}
	//nolint:staticcheck // the gRPC of etcd 3.5 has no NewClient
	conn, err := grpc.Dial("passthrough:///"+l.addr.String(),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return p.dial(ctx, l, "h2") }),
		grpc.WithReadBufferSize(4<<10), grpc.WithWriteBufferSize(4<<10))
	p.conn = conn
	p.mu.Unlock()
	if old != nil {
		_ = old.Close()
	}
	return conn, err
}

func (p *probe) hangUp() {
	p.mu.Lock()
	conn, peer := p.conn, p.peer
	p.conn, p.peer = nil, nil
	p.mu.Unlock()
	if conn != nil {
		_ = conn.Close()
	}
	if peer != nil {
		peer.CloseIdleConnections()
	}
}

// call makes one request on the client port, logged in if the scenario is. Its
// errors are those of gRPC; explain turns one into words.
func (p *probe) call(limit time.Duration, request func(context.Context, *grpc.ClientConn) error) error {
	conn, err := p.connection()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(p.world.ctx, limit)
	defer cancel()
	p.world.mu.Lock()
	login := &pb.AuthenticateRequest{Name: p.world.user, Password: p.world.password}
	p.world.mu.Unlock()
	credentials := login.Name + ":" + login.Password

	p.mu.Lock()
	token := p.token
	if p.tokenFor != credentials {
		token = ""
	}
	p.mu.Unlock()
	// Logging in needs a quorum and much CPU, so it waits until etcd asks for it.
	if err = request(withToken(ctx, token), conn); login.Name == "" || !wantsLogin(err) {
		return err
	}
	resp, refusal := pb.NewAuthClient(conn).Authenticate(ctx, login)
	if is(refusal, rpctypes.ErrGRPCAuthNotEnabled) {
		resp = &pb.AuthenticateResponse{}
	} else if refusal != nil {
		return &loginError{refusal}
	}
	p.mu.Lock()
	p.token, p.tokenFor = resp.Token, credentials
	p.mu.Unlock()
	return request(withToken(ctx, resp.Token), conn)
}

// A loginError shows that the member answers, although the request was not made.
type loginError struct{ cause error }

func (e *loginError) Error() string { return "logging in: " + explain(e.cause) }

func withToken(ctx context.Context, token string) context.Context {
	if token == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, rpctypes.TokenFieldNameGRPC, token)
}

// is reports whether err is one of etcd's errors, which cross the wire as text.
// Some releases send them without the prefix "etcdserver".
func is(err error, wanted ...error) bool {
	return err != nil && slices.ContainsFunc(wanted, func(want error) bool {
		return strings.HasSuffix(status.Convert(err).Message(), strings.TrimPrefix(status.Convert(want).Message(), "etcdserver"))
	})
}

func wantsLogin(err error) bool {
	return is(err, rpctypes.ErrGRPCUserEmpty, rpctypes.ErrGRPCPermissionDenied, rpctypes.ErrGRPCInvalidAuthToken) ||
		err != nil && strings.Contains(err.Error(), "revision of auth store is old")
}

func explain(err error) string {
	text := status.Convert(err).Message()
	switch {
	case is(err, rpctypes.ErrGRPCUserEmpty, rpctypes.ErrGRPCPermissionDenied):
		return text + " (with auth on, use \"login USER:PASSWORD\")"
	case status.Code(err) == codes.DeadlineExceeded || text == context.DeadlineExceeded.Error():
		// gRPC words this in several ways, depending on which side's timer was first.
		return "no answer in time: context deadline exceeded"
	}
	return text
}

// Login makes assertions, membership calls and [World.Fill] act as that user
// whenever etcd asks for one.
func (w *World) Login(user, password string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.user, w.password = user, password
}
