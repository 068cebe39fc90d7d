package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/srv"
	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	"github.com/etcdsim/etcdsim/internal/engine/tools/clientproto"
)

// client keeps one client/v3 open and serves clientproto until its input ends.
func client(_ []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var (
		in      = json.NewDecoder(stdin)
		out     = json.NewEncoder(stdout)
		writing sync.Mutex
		pending sync.WaitGroup
	)
	answer := func(id int, reply clientproto.Reply, err error) {
		if reply.ID = id; err != nil {
			reply.Error = err.Error()
		}
		writing.Lock()
		defer writing.Unlock()
		_ = out.Encode(reply) // nobody is left to tell
	}

	var open clientproto.Request
	if err := in.Decode(&open); err != nil || open.Options == nil {
		fmt.Fprintln(stderr, "client: the first request must be open; in a scenario, use \"client open\"")
		return 2
	}
	s, err := openSession(*open.Options, stderr)
	answer(open.ID, clientproto.Reply{}, err)
	if err != nil {
		return 1
	}
	defer s.etcd.Close()
	defer pending.Wait()
	for {
		var req clientproto.Request
		if err := in.Decode(&req); errors.Is(err, io.EOF) {
			return 0
		} else if err != nil {
			fmt.Fprintln(stderr, "client:", err)
			return 2
		}
		pending.Go(func() {
			reply, err := s.serve(req)
			answer(req.ID, reply, err)
		})
	}
}

type session struct {
	etcd  *clientv3.Client
	ctx   context.Context // ends with the client
	crowd crowd

	mu     sync.Mutex
	events []string
}

func openSession(opts clientproto.Options, log io.Writer) (*session, error) {
	encoding := zap.NewProductionEncoderConfig()
	encoding.EncodeTime = zapcore.ISO8601TimeEncoder
	cfg := clientv3.Config{
		Endpoints:            opts.Endpoints,
		AutoSyncInterval:     opts.AutoSync,
		DialTimeout:          clientproto.Limit,
		DialKeepAliveTime:    opts.KeepAlive,
		DialKeepAliveTimeout: opts.KeepAlive,
		Username:             opts.User,
		Password:             opts.Password,
		DialOptions:          []grpc.DialOption{grpc.WithChainUnaryInterceptor(noteCause)},
		Logger:               zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(encoding), zapcore.Lock(zapcore.AddSync(log)), zap.InfoLevel)),
	}
	if opts.SRV != "" {
		found, err := srv.GetClient("etcd-client", opts.SRV, "")
		if err != nil {
			return nil, err
		}
		cfg.Endpoints = slices.Concat(cfg.Endpoints, found.Endpoints)
	}
	if opts.Cert != "" || opts.CACert != "" {
		var err error
		info := transport.TLSInfo{CertFile: opts.Cert, KeyFile: opts.Key, TrustedCAFile: opts.CACert}
		if cfg.TLS, err = info.ClientConfig(); err != nil {
			return nil, err
		}
	}
	etcd, err := clientv3.New(cfg)
	if err != nil {
		return nil, err
	}
	s := &session{etcd: etcd, ctx: etcd.Ctx()}
	if opts.RequireLeader {
		s.ctx = clientv3.WithRequireLeader(s.ctx)
	}
	if opts.Count > 0 {
		s.crowd.gather(etcd, cfg, opts.Count)
	}
	return s, nil
}

type causeKey struct{}

// noteCause keeps gRPC's account of a failure, such as a name that does not
// resolve, which client/v3 replaces with "context deadline exceeded".
func noteCause(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
	err := invoke(ctx, method, req, reply, conn, opts...)
	if cause, ok := ctx.Value(causeKey{}).(*string); ok && err != nil {
		*cause = status.Convert(err).Message()
	}
	return err
}

func (s *session) serve(req clientproto.Request) (reply clientproto.Reply, err error) {
	var cause string
	ctx, cancel := context.WithTimeout(context.WithValue(s.ctx, causeKey{}, &cause), clientproto.Limit)
	defer cancel()
	key := string(req.Key)
	switch req.Op {
	case clientproto.Get:
		reply.Value, err = s.get(ctx, key)
	case clientproto.Put:
		_, err = s.etcd.Put(ctx, key, string(req.Value))
	case clientproto.Watch:
		err = s.watch(ctx, key)
	case clientproto.KeepAlive:
		err = s.keepAlive(ctx, key, req.TTL)
	case clientproto.Connected:
		reply.Count = int(s.crowd.served.Load())
	case clientproto.Events:
		s.mu.Lock()
		reply.Events = slices.Clone(s.events)
		s.mu.Unlock()
	default:
		err = fmt.Errorf("unknown operation %q", req.Op)
	}
	if errors.Is(err, context.DeadlineExceeded) && cause != "" && cause != err.Error() {
		err = fmt.Errorf("%w: %s", err, cause)
	}
	return reply, err
}

func (s *session) get(ctx context.Context, key string) ([]byte, error) {
	resp, err := s.etcd.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	if len(resp.Kvs) == 0 {
		return nil, fmt.Errorf("key %q not found", key)
	}
	return resp.Kvs[0].Value, nil
}

// watch returns once etcd has the watch, so that no later write is missed.
func (s *session) watch(ctx context.Context, key string) error {
	watching, cancel := context.WithCancel(s.ctx)
	keep := context.AfterFunc(ctx, cancel)
	responses := s.etcd.Watch(watching, key, clientv3.WithCreatedNotify())
	first, open := <-responses
	if !keep() {
		return ctx.Err()
	}
	if err := first.Err(); err != nil || !open {
		cancel()
		return errors.Join(errors.New("the watch was refused"), err)
	}
	go func() {
		defer cancel()
		for resp := range responses {
			for _, event := range resp.Events {
				if event.Type == clientv3.EventTypeDelete {
					s.record("DELETE %s", event.Kv.Key)
				} else {
					s.record("PUT %s %s", event.Kv.Key, event.Kv.Value)
				}
			}
			if err := resp.Err(); err != nil {
				s.record("CANCELED %s %v", key, err)
			}
		}
	}()
	return nil
}

func (s *session) keepAlive(ctx context.Context, key string, ttl time.Duration) error {
	lease, err := s.etcd.Grant(ctx, int64(math.Ceil(ttl.Seconds())))
	if err != nil {
		return err
	}
	if _, err := s.etcd.Put(ctx, key, "alive", clientv3.WithLease(lease.ID)); err != nil {
		return err
	}
	renewals, err := s.etcd.KeepAlive(s.ctx, lease.ID)
	if err != nil {
		return err
	}
	go func() {
		for open := true; open; {
			_, open = <-renewals
		}
		s.record("EXPIRED %s", key)
	}()
	return nil
}

func (s *session) record(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events = append(s.events, fmt.Sprintf(format, args...))
}
