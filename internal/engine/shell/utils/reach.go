package utils

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"
)

// ping takes a host that refuses a connection to be alive, as the simulated network has no ICMP.
func ping(c *call) {
	const echoPort = "7"
	o := c.Options("c= W= w= i= q n 4")
	name := o.Need(1)[0]
	if !o.Has("c") {
		c.Lacks("a way to run without -c")
	}
	full, addrs := resolve(c, name)
	if len(addrs) == 0 {
		c.Fail(2, "%s: Name or service not known", name)
	}
	c.Printf("PING %s (%s) 56(84) bytes of data.\n", full, addrs[0])
	count, received := o.Int("c", 1), 0
	for i := range count {
		time.Sleep(time.Duration(min(i, 1)) * duration(c, o.Get("i", "1")))
		began := time.Now()
		conn, err := net.DialTimeout("tcp", net.JoinHostPort(addrs[0], echoPort), duration(c, o.Get("W", o.Get("w", "10"))))
		if err == nil {
			conn.Close()
		} else if !errors.Is(err, syscall.ECONNREFUSED) {
			continue
		}
		if received++; !o.Has("q") {
			c.Printf("64 bytes from %s: icmp_seq=%d ttl=64 time=%.3f ms\n", addrs[0], i+1, time.Since(began).Seconds()*1000)
		}
	}
	c.Printf("\n--- %s ping statistics ---\n%d packets transmitted, %d received, %d%% packet loss\n",
		full, count, received, 100*(count-received)/max(1, count))
	if received == 0 {
		c.Status = 1
	}
}

// wget is curl by another name.
func wget(c *call) {
	o := c.Options("q|quiet O|output-document= T|timeout= spider no-check-certificate ca-certificate= certificate= private-key= S")
	url := o.Need(1)[0]
	words := []string{"curl", "-fsS", url, "-o", o.Get("O", url[strings.LastIndex(url, "/")+1:])}
	for _, given := range o.Given {
		switch option := map[string]string{"T": "-m", "ca-certificate": "--cacert", "certificate": "--cert", "private-key": "--key"}[given.Name]; {
		case option != "":
			words = append(words, option, given.Value)
		case given.Name == "spider":
			words = append(words, "-o", "/dev/null")
		case given.Name == "no-check-certificate":
			words = append(words, "-k")
		}
	}
	if status := c.Sub(words...).Run(); status == 22 {
		c.Status = 8 // the server has answered with an error
	} else if status != 0 {
		c.Status = 4
	}
}

// ip shows the host's addresses as those of eth0.
func ip(c *call) {
	o := c.Options("4 6 o")
	words := slices.DeleteFunc(o.Need(1), func(word string) bool {
		return slices.Contains([]string{"show", "s", "list", "dev", "eth0", "scope", "global", "up"}, word)
	})
	addrs := ownAddresses(c)
	switch {
	case len(words) == 1 && slices.Contains([]string{"a", "addr", "address"}, words[0]):
		showAddresses(c, addrs, o.Has("4"), o.Has("6"), o.Has("o"))
	case len(words) == 3 && slices.Contains([]string{"r", "route"}, words[0]) && words[1] == "get":
		c.Printf("%s via %s dev eth0 src %[2]s uid 0\n    cache\n", words[2], addrs[0])
	default:
		c.Lacks("all but \"address show dev eth0\" and \"route get ADDRESS\"")
	}
}

func showAddresses(c *call, addrs []string, only4, only6, oneLine bool) {
	prefix := "2: eth0"
	if !oneLine {
		prefix = ""
		c.Println("2: eth0: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 1500 state UP")
	}
	for _, addr := range addrs {
		if is4 := netip.MustParseAddr(addr).Is4(); is4 && !only6 {
			c.Printf("%s    inet %s/24 scope global eth0\n", prefix, addr)
		} else if !is4 && !only4 {
			c.Printf("%s    inet6 %s/64 scope global\n", prefix, addr)
		}
	}
}
