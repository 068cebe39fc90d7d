package ssh

import (
	"fmt"
	"net"
	"os"
	"sync"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

const home = "/root"

// Server is sshd. It prints a line once it listens.
func Server(c *command.Call) {
	listener, err := net.Listen("tcp", fmt.Sprint(":", port))
	c.Must(err)
	c.Println("Server listening.")
	c.Dir, c.Env = home, cmdline.Env{"PATH=" + command.DefaultPath, "HOME=" + home, "USER=root"}
	for {
		conn, err := listener.Accept()
		c.Must(err)
		go serve(c, newSession(conn))
	}
}

func serve(c *command.Call, s session) {
	defer s.Close()
	var r request
	if s.Decode(&r) != nil {
		return
	}
	var err error
	last := frame{Last: true}
	switch {
	case len(r.Command) > 0:
		last.Status = s.run(c.Sub(r.Command...))
	case r.Fetch != "":
		last.Files, err = fetch(c, r.Fetch, r.Recursive)
	default:
		err = store(c.Path(r.Store), r.Files)
	}
	if err != nil {
		last.Status = 1
		_ = s.Encode(frame{Stream: 2, Data: fmt.Appendf(nil, "scp: %s\n", command.Describe(err))})
	}
	_ = s.Encode(last) // a client that has left needs no answer
}

// run returns once the command has ended, and all that have its output have closed it.
func (s session) run(c *command.Call) (status int) {
	var input *os.File
	var output sync.WaitGroup
	c.Files[0], input = command.Pipe()
	for _, stream := range []int{1, 2} {
		r, w := command.Pipe()
		c.Files[stream] = w
		output.Go(func() {
			defer r.Close()
			s.send(stream, r)
		})
	}
	child := c.Start()
	for fd := range 3 {
		c.Files[fd].Close()
	}
	go func() {
		defer input.Close()
		for {
			var f frame
			if s.Decode(&f) != nil || len(f.Data) == 0 {
				return
			}
			_, _ = input.Write(f.Data) // the command need not read it
		}
	}()
	<-child.Done
	output.Wait()
	return child.Status
}
