package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"

	"github.com/etcdsim/etcdsim/reports"
)

// A View is the membership that one member believes in.
type View struct {
	ClusterID string
	Table     reports.Table // by ID
}

// View asks the peer port, which answers without a quorum, a login or readiness.
func (p *Probe) View() (View, error) {
	transport, err := p.peerTransport()
	if err != nil {
		return View{}, err
	}
	ctx, cancel := context.WithTimeout(p.ctx, LocalLimit)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://localhost/members", nil)
	if err != nil {
		return View{}, err
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return View{}, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return View{}, fmt.Errorf("/members answered %s", resp.Status)
	}
	var members []struct {
		ID                   uint64
		Name                 string
		PeerURLs, ClientURLs []string
		IsLearner            bool
	}
	if err := json.NewDecoder(resp.Body).Decode(&members); err != nil {
		return View{}, fmt.Errorf("reading /members: %w", err)
	}
	v := View{ClusterID: resp.Header.Get("X-Etcd-Cluster-ID")}
	for _, m := range members {
		v.Table = append(v.Table, reports.Member{
			ID: m.ID, Name: m.Name, PeerURLs: m.PeerURLs, ClientURLs: m.ClientURLs, Learner: m.IsLearner,
		})
	}
	slices.SortFunc(v.Table, func(a, b reports.Member) int { return cmp.Compare(a.ID, b.ID) })
	return v, nil
}

// Status asks for the member's role, term and revision.
func (p *Probe) Status() (resp *pb.StatusResponse, err error) {
	err = p.Call(LocalLimit, func(ctx context.Context, conn *grpc.ClientConn) (err error) {
		resp, err = pb.NewMaintenanceClient(conn).Status(ctx, &pb.StatusRequest{})
		return err
	})
	return resp, err
}

// Leads reports whether the member that gave a status holds itself to be the leader.
func Leads(st *pb.StatusResponse) bool { return st.Leader != 0 && st.Leader == st.Header.GetMemberId() }

// CountKeys returns how many keys the member's own store holds at a revision.
func (p *Probe) CountKeys(revision int64) (keys int64, err error) {
	err = p.Call(LocalLimit, func(ctx context.Context, conn *grpc.ClientConn) error {
		all := &pb.RangeRequest{Key: []byte{0}, RangeEnd: []byte{0}, Revision: revision, CountOnly: true, Serializable: true}
		resp, err := pb.NewKVClient(conn).Range(ctx, all)
		keys = resp.GetCount()
		return err
	})
	return keys, err
}
