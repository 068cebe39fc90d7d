package probe

import (
	"context"
	"errors"
	"slices"
	"strings"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// A loginError shows that the member answers, although the request was not made.
type loginError struct{ cause error }

func (e *loginError) Error() string { return "logging in: " + Explain(e.cause) }

// Is reports whether err is one of etcd's errors, which cross the wire as text.
// Some releases send them without the prefix "etcdserver".
func Is(err error, wanted ...error) bool {
	return err != nil && slices.ContainsFunc(wanted, func(want error) bool {
		return strings.HasSuffix(status.Convert(err).Message(), strings.TrimPrefix(status.Convert(want).Message(), "etcdserver"))
	})
}

// wantsLogin counts an unknown user too: without a token, etcd takes the name in the probe's certificate for one.
func wantsLogin(err error) bool {
	return Is(err, rpctypes.ErrGRPCUserEmpty, rpctypes.ErrGRPCUserNotFound, rpctypes.ErrGRPCPermissionDenied, rpctypes.ErrGRPCInvalidAuthToken) ||
		err != nil && (strings.Contains(err.Error(), "revision of auth store is old") || strings.Contains(err.Error(), "auth: user not found"))
}

// LacksLogin reports whether err, from [Probe.Call], refuses a request only because the scenario has no login that works.
// To be denied as a user who has logged in is an answer.
func (p *Probe) LacksLogin(err error) bool {
	if _, failed := errors.AsType[*loginError](err); failed {
		return ShutOut(err)
	}
	user, _ := p.keys.Login()
	return user == "" && wantsLogin(err)
}

// IsLearners reports whether err is a learner's refusal of a request that only voters take.
func IsLearners(err error) bool {
	return err != nil && strings.Contains(err.Error(), "not supported for learner")
}

var errNoTCP = errors.New("it has no TCP listener, and the harness reaches no Unix socket")

// ShutOut reports whether err says nothing of the member, only that the probe had no way in.
func ShutOut(err error) bool {
	if login, ok := errors.AsType[*loginError](err); ok {
		return Answered(login.cause)
	}
	return wantsLogin(err) || errors.Is(err, errNoTCP) || err != nil && strings.Contains(err.Error(), "remote error: tls: ")
}

// Explain puts the error of a request into words that are the same in every run.
func Explain(err error) string {
	text := status.Convert(err).Message()
	switch {
	case Is(err, rpctypes.ErrGRPCUserEmpty, rpctypes.ErrGRPCPermissionDenied):
		return text + " (with auth on, use \"login USER:PASSWORD\")"
	case status.Code(err) == codes.DeadlineExceeded || text == context.DeadlineExceeded.Error():
		// gRPC words this in several ways, depending on which side's timer was first.
		return "no answer in time: context deadline exceeded"
	}
	return text
}

// Answered reports whether a call reached a server that serves, even to be refused.
func Answered(err error) bool {
	var login *loginError
	st, fromGRPC := status.FromError(err)
	silent := []codes.Code{codes.Unavailable, codes.DeadlineExceeded, codes.Canceled}
	return errors.As(err, &login) || fromGRPC && !slices.Contains(silent, st.Code())
}
