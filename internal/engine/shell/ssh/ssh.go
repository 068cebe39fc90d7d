// Package ssh is the ssh, scp and sshd of simulated hosts. They talk over the simulated network, on
// port 22, so faults hit them. They have a plain protocol of their own, and let everybody in as root.
package ssh

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
)

const (
	port = 22
	// failed is the status when the trouble is ssh's own.
	failed = 255
)

// A request opens a session. It has one of Command, Fetch and Store.
type request struct {
	Command   []string
	Fetch     string // a pattern
	Store     string // where Files go
	Files     []entry
	Recursive bool
}

// A frame is what follows, in either direction.
type frame struct {
	Stream int
	Data   []byte // none ends the stream
	Files  []entry
	Last   bool
	Status int
}

type session struct {
	net.Conn
	*json.Encoder
	*json.Decoder
}

func newSession(conn net.Conn) session {
	return session{conn, json.NewEncoder(conn), json.NewDecoder(conn)}
}

// send passes on what r holds.
func (s session) send(stream int, r io.Reader) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := r.Read(buffer)
		if n > 0 && s.Encode(frame{Stream: stream, Data: buffer[:n]}) != nil {
			return
		}
		if err != nil {
			_ = s.Encode(frame{Stream: stream}) // the reader of the connection notices its loss
			return
		}
	}
}

// open looks a name up as the host would, and then among the scenario's hosts, as if ~/.ssh/config had those.
func open(c *command.Call, o command.Options, destination string, r request) session {
	name := strings.Trim(destination[strings.LastIndex(destination, "@")+1:], "[]")
	var addr netip.Addr
	if addrs, err := net.LookupHost(name); err == nil {
		addr, _ = netip.ParseAddr(addrs[0])
	}
	c.Process.WithInit(func(init engine.Init) {
		if !addr.IsValid() {
			addr, _ = init.AddrOf(name)
		}
		init.OfferLogin(addr)
	})
	if !addr.IsValid() {
		c.Fail(failed, "Could not resolve hostname %s: Name or service not known", name)
	}
	conn, err := net.DialTimeout("tcp", netip.AddrPortFrom(addr, port).String(), connectTimeout(o))
	if err != nil {
		c.Fail(failed, "connect to host %s port %d: %s", name, port, command.Describe(err))
	}
	s := newSession(conn)
	_ = s.Encode(r) // finish notices the loss of the connection
	return s
}

func connectTimeout(o command.Options) time.Duration {
	for _, option := range o.All("o") {
		if value, ok := strings.CutPrefix(strings.ToLower(option), "connecttimeout"); ok {
			seconds, _ := strconv.Atoi(strings.Trim(value, "= "))
			return time.Duration(seconds) * time.Second
		}
	}
	return 0
}

// finish prints the other side's output until its last frame, which it returns.
func (s session) finish(c *command.Call) frame {
	defer s.Close()
	for {
		var f frame
		if err := s.Decode(&f); err != nil {
			c.Fail(failed, "Connection to %s closed by remote host.", s.RemoteAddr())
		}
		if f.Last {
			return f
		}
		if f.Stream == 1 {
			c.Print(string(f.Data))
		} else {
			fmt.Fprintf(c.Files[2], "%s", f.Data)
		}
	}
}

// Client is ssh.
func Client(c *command.Call) {
	if !c.Last { // only a process of its own stops reading its input as it ends
		child := c.Start()
		<-child.Done
		command.Exit(child.Status)
	}
	const options = "+o= i= l= p= n q t T A x C 4"
	o := c.Options(options)
	destination := o.Need(1)[0]
	c.Args = o.Args[1:] // options may follow the host too
	more := c.Options(options)
	o.Given = append(o.Given, more.Given...)
	if o.Int("p", port) != port {
		c.Lacks("other ports than %d", port)
	}
	words := []string{engine.Bash, "-s"}
	if len(more.Args) > 0 {
		words = []string{engine.Bash, "-c", strings.Join(more.Args, " ")}
	}
	s := open(c, o, destination, request{Command: words})
	if o.Has("n") {
		s.send(0, strings.NewReader(""))
	} else {
		go s.send(0, c.Files[0])
	}
	c.Status = s.finish(c).Status
}
