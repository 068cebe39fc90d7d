package realengine_test

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
)

// pair returns two hosts with an address in each family, and no subnet in common.
func (w *world) pair() (a, b engine.Host) {
	return w.host("a", "10.0.0.11", "fd00:1::11"), w.host("b", "198.51.100.7", "2001:db8::7")
}

// onB returns port on each address of the second host of a pair.
func onB(port string) []string { return []string{"198.51.100.7:" + port, "[2001:db8::7]:" + port} }

func TestHostsReachEachOther(t *testing.T) {
	withWorld(t, func(w *world) {
		a, b := w.pair()
		client, server := w.agent(a, ":80"), w.agent(b, ":80")
		for _, addr := range onB("80") {
			client.connect(addr)
		}
		server.connect("10.0.0.11:80")
		server.connect("[fd00:1::11]:80")
		client.expect("dial 198.51.100.7:81", "ECONNREFUSED")
		server.expect("listen 127.0.0.1:82", "ok")
		client.expect("dial 127.0.0.1:82", "ECONNREFUSED")
	})
}

func TestPartitions(t *testing.T) {
	withWorld(t, func(w *world) {
		a, b := w.pair()
		client, bystander := w.agent(a), w.agent(w.host("c", "10.0.0.13", "fd00:1::13"))
		w.agent(b, ":80", ":81")
		for i, addr := range onB("80") {
			client.connect(addr)
			w.links(engine.Link{From: "a", To: "b", Loss: 1})
			client.ping("silent")
			bystander.connect(addr)
			w.links()
			client.expect("receive", "ok")

			w.links(engine.Link{From: "b", To: "a", Loss: 1})
			client.expect("dial "+addr, "silent")

			w.links(engine.Link{From: "a", To: "b", Loss: 1, Port: 80})
			client.expect("dial "+addr, "silent")
			client.connect(onB("81")[i])

			w.links(engine.Link{From: "a", To: "b", Loss: 1, Reject: true})
			client.ping("ECONNRESET")
			client.expect("dial "+addr, "ECONNREFUSED")
			w.links()
		}
	})
}

func TestManyLinks(t *testing.T) {
	withWorld(t, func(w *world) {
		a, b := w.pair()
		client := w.agent(a)
		w.agent(b, ":1000", ":1001")
		var links []engine.Link
		for port := range uint16(1000) {
			links = append(links, engine.Link{From: "a", To: "b", Loss: 1, Port: port + 1, Reject: true})
		}
		w.links(links...)
		client.expect("dial 198.51.100.7:1000", "ECONNREFUSED")
		client.connect("198.51.100.7:1001")
		w.links()
		client.connect("198.51.100.7:1000")
	})
}

func TestLossStopsItsShare(t *testing.T) {
	withWorld(t, func(w *world) {
		a, b := w.pair()
		client := w.agent(a)
		w.agent(b, ":80")
		w.links(engine.Link{From: "a", To: "b", Loss: 0.25, Port: 80, Reject: true})
		client.expect("patience 20s", "ok")
		refused := 0
		for range 400 {
			if client.ask("dial 198.51.100.7:80") == "ECONNREFUSED" {
				refused++
			}
		}
		if refused < 40 || refused > 160 { // seven standard deviations
			t.Fatalf("%d of 400 were refused, want about 100", refused)
		}
	})
}

func TestResetConnections(t *testing.T) {
	withWorld(t, func(w *world) {
		a, b := w.pair()
		client, server := w.agent(a, ":80"), w.agent(b, ":80")
		bystander := w.agent(w.host("c", "10.0.0.13"))
		bystander.connect("198.51.100.7:80")
		for _, addr := range onB("80") {
			client.connect(addr)
			server.connect("10.0.0.11:80")
			w.links(engine.Link{From: "a", To: "b", Loss: 1}, engine.Link{From: "b", To: "a", Loss: 1})
			check(t, w.ResetConnections("a", "b"))
			client.expect("receive", "ECONNABORTED")
			server.expect("receive", "ECONNABORTED")
			w.links()
		}
		bystander.ping("ok")
	})
}

func TestPower(t *testing.T) {
	withWorld(t, func(w *world) {
		a, b := w.pair()
		client := w.agent(a)
		for _, addr := range onB("80") {
			server := w.agent(b, ":80")
			server.expect("write /kept", "ok")
			client.connect(addr)
			check(t, b.PowerOff(engine.LoseWrites))
			select {
			case <-server.Done():
			default:
				t.Fatal("a process outlived the power")
			}
			if exit := server.Exit(); exit != (engine.Exit{Code: -1, Signal: engine.Kill}) {
				t.Fatalf("exit = %+v", exit)
			}
			client.expect("receive", "silent")
			w.agent(a).expect("dial "+addr, "silent")
			if _, err := b.Start(engine.Spec{Program: "agent"}); err == nil {
				t.Fatal("started a program without power")
			}

			check(t, b.PowerOn())
			client.expect("receive", "silent")
			client.ping("ECONNRESET")
			client.expect("dial "+addr, "ECONNREFUSED")
			w.agent(b).expect("read /kept", "written")
		}
	})
}

func TestSetAddrs(t *testing.T) {
	withWorld(t, func(w *world) {
		a, b := w.pair()
		client := w.agent(a)
		w.agent(b, ":80", ":81")
		w.links(engine.Link{From: "a", To: "b", Loss: 1, Port: 81})
		check(t, b.SetAddrs(parseAddrs("10.9.0.1", "fd09::1")))
		for _, addr := range []string{"10.9.0.1", "[fd09::1]"} {
			client.connect(addr + ":80")
			client.expect("dial "+addr+":81", "silent")
		}
		// Longer than the three seconds in which a neighbour lookup would give up.
		other := w.agent(a)
		for i, waiter := range []*agent{client, other} {
			waiter.ask("patience 3500ms")
			fmt.Fprintln(waiter.commands, "dial", onB("80")[i])
		}
		if got := [2]string{<-client.answers, <-other.answers}; got != [2]string{"silent", "silent"} {
			t.Fatalf("the old addresses answered %q", got)
		}

		check(t, b.PowerOff(engine.LoseNothing))
		check(t, b.SetAddrs(parseAddrs("10.9.0.2")))
		check(t, b.PowerOn())
		w.agent(b, ":80")
		w.agent(w.host("heir", "10.9.0.1"), ":82")
		client.connect("10.9.0.2:80")
		client.connect("10.9.0.1:82")
	})
}

func TestDialAndListeners(t *testing.T) {
	withWorld(t, func(w *world) {
		a, b := w.pair()
		server := w.agent(a, "10.0.0.11:90", "127.0.0.1:70", "[fd00:1::11]:80")
		w.agent(a, ":60")
		w.links(engine.Link{From: "a", To: "a", Loss: 1})
		listeners := server.Listeners()
		if got := fmt.Sprint(listeners); got != "[10.0.0.11:90 127.0.0.1:70 [fd00:1::11]:80]" {
			t.Fatalf("listeners = %s", got)
		}
		for _, addr := range listeners {
			conn, err := a.Dial(t.Context(), addr)
			check(t, err)
			check(t, conn.Close())
			if _, err := b.Dial(t.Context(), addr); err == nil {
				t.Fatalf("b dialled %s", addr)
			}
		}
		server.Signal(engine.Kill)
		if w.wait(server); len(server.Listeners()) > 0 {
			t.Fatal("a dead process listens")
		}
	})
}

func TestListenDNS(t *testing.T) {
	withWorld(t, func(w *world) {
		a, _ := w.pair()
		client := w.agent(a)
		for server, source := range map[string]string{"10.0.0.2": "10.0.0.11", "fd00::2": "fd00:1::11"} {
			udp, tcp, err := w.ListenDNS(netip.MustParseAddr(server))
			check(t, err)
			go echo(tcp)
			client.connect(net.JoinHostPort(server, "53"))

			client.expect("dial-udp "+net.JoinHostPort(server, "53"), "ok")
			client.expect("send", "ok")
			check(t, udp.SetDeadline(time.Now().Add(longEnough)))
			_, from, err := udp.ReadFrom(make([]byte, 1))
			check(t, err)
			if got, _, _ := net.SplitHostPort(from.String()); got != source {
				t.Fatalf("the query came from %s, want %s", got, source)
			}
			_, err = udp.WriteTo([]byte{1}, from)
			check(t, err)
			client.expect("receive", "ok")
		}
	})
}

func TestRefusals(t *testing.T) {
	withWorld(t, func(w *world) {
		a, _ := w.pair()
		for _, err := range []error{
			w.SetLinks([]engine.Link{{From: "a", To: "b", Delay: time.Second}}),
			a.SetDisk(engine.Disk{Full: true}),
			a.StepClock(time.Hour),
		} {
			if !errors.Is(err, engine.ErrUnsupported) {
				t.Errorf("got %v, want ErrUnsupported", err)
			}
		}
		if slices.Contains([]error{
			w.SetLinks([]engine.Link{{From: "a", To: "nobody", Loss: 1}}),
			w.ResetConnections("a", "nobody"),
			a.SetAddrs(parseAddrs("198.51.100.7")),
			a.SetAddrs(parseAddrs("127.0.0.2")),
		}, nil) {
			t.Error("an unknown host or a bad address was accepted")
		}
		for _, name := range []string{"a", "absent", "", ".", "..", "a/.", w.dir} {
			if _, err := w.AddHost(name, parseAddrs("10.0.0.50")); err == nil {
				t.Errorf("added the host %q", name)
			}
		}
	})
}
