package realengine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"

	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// Sets of TCP states.
const (
	listeningStates uint32 = 1 << netlink.TCP_LISTEN
	connectedStates uint32 = 1<<netlink.TCP_ESTABLISHED | 1<<netlink.TCP_FIN_WAIT1 | 1<<netlink.TCP_FIN_WAIT2 | 1<<netlink.TCP_CLOSE_WAIT
)

// A socket is the kernel's struct inet_diag_msg. Package netlink has a type for
// it, but can destroy only IPv4 sockets, and Go's listeners are IPv6 ones.
type socket struct {
	Family uint8
	_      [3]uint8
	ID     socketID
	_      [4]uint32
	Inode  uint32
}

// socketID is struct inet_diag_sockid.
type socketID struct {
	LocalPort, RemotePort [2]byte
	Local, Remote         [16]byte
	Interface             uint32
	Cookie                [2]uint32
}

// socketQuery is struct inet_diag_req_v2.
type socketQuery struct {
	Family, Protocol uint8
	_                [2]uint8
	States           uint32
	ID               socketID
}

func (s socket) local() netip.AddrPort  { return s.addrPort(s.ID.Local, s.ID.LocalPort) }
func (s socket) remote() netip.AddrPort { return s.addrPort(s.ID.Remote, s.ID.RemotePort) }

func (s socket) addrPort(ip [16]byte, port [2]byte) netip.AddrPort {
	addr := netip.AddrFrom16(ip).Unmap()
	if s.Family == unix.AF_INET {
		addr = netip.AddrFrom4([4]byte(ip[:4]))
	}
	return netip.AddrPortFrom(addr, binary.BigEndian.Uint16(port[:]))
}

func (q socketQuery) send(kind, flags int) ([][]byte, error) {
	q.Protocol = unix.IPPROTO_TCP
	data, err := binary.Append(nil, binary.NativeEndian, q)
	if err != nil {
		return nil, err
	}
	request := nl.NewNetlinkRequest(kind, flags)
	request.AddRawData(data)
	return request.Execute(unix.NETLINK_SOCK_DIAG, 0)
}

// listSockets returns the TCP sockets of a namespace that are in one of states.
func listSockets(space namespace, states uint32) (sockets []socket, err error) {
	err = space.do(func() error {
		for _, family := range []uint8{unix.AF_INET, unix.AF_INET6} {
			messages, err := socketQuery{Family: family, States: states}.send(unix.SOCK_DIAG_BY_FAMILY, unix.NLM_F_DUMP)
			if err != nil {
				return fmt.Errorf("listing sockets: %w", err)
			}
			for _, message := range messages {
				var s socket
				if _, err := binary.Decode(message, binary.NativeEndian, &s); err != nil {
					return err
				}
				sockets = append(sockets, s)
			}
		}
		return nil
	})
	return sockets, err
}

// abortSockets fails each socket for its owner, and sends its peer a reset.
func abortSockets(space namespace, sockets []socket) error {
	return space.do(func() error {
		for _, s := range sockets {
			_, err := socketQuery{Family: s.Family, ID: s.ID}.send(unix.SOCK_DESTROY, unix.NLM_F_ACK)
			switch {
			case err == nil, errors.Is(err, unix.ENOENT), errors.Is(err, unix.ESTALE): // closed meanwhile
			case errors.Is(err, unix.EOPNOTSUPP):
				return fmt.Errorf("resetting connections on a kernel without CONFIG_INET_DIAG_DESTROY: %w", engine.ErrUnsupported)
			default:
				return fmt.Errorf("resetting a connection: %w", err)
			}
		}
		return nil
	})
}
