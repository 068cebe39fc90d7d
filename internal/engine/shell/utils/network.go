package utils

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"
)

func hostname(c *call) {
	o := c.Options("s|short f|fqdn|long d|domain i|ip-address I|all-ip-addresses")
	o.AtMost(0)
	name, _ := os.Hostname() // every host has one
	switch {
	case o.Has("s"):
		name, _, _ = strings.Cut(name, ".")
	case o.Has("i", "I"):
		name = strings.Join(ownAddresses(c), " ") + map[bool]string{true: " "}[o.Has("I")]
	case o.Has("f", "d"):
		if full, _ := resolve(c, name); full != "" {
			name = full
		}
		if o.Has("d") {
			_, name, _ = strings.Cut(name, ".")
		}
	}
	c.Println(name)
}

func ownAddresses(c *call) (addrs []string) {
	all, err := net.InterfaceAddrs()
	c.Must(err)
	for _, addr := range all {
		if prefix, err := netip.ParsePrefix(addr.String()); err == nil && prefix.Addr().IsGlobalUnicast() {
			addrs = append(addrs, prefix.Addr().String())
		}
	}
	return addrs
}

// resolve looks in /etc/hosts, and then in DNS with the search domains. full is the canonical name.
func resolve(c *call, name string) (full string, addrs []string) {
	addrs, err := net.DefaultResolver.LookupHost(context.Background(), name)
	if err != nil {
		return "", nil
	}
	for line := range configLines(c, "/etc/hosts") {
		if slices.Contains(line[1:], name) {
			return line[1], addrs
		}
	}
	full, _ = net.DefaultResolver.LookupCNAME(context.Background(), name) // without an answer, the name stays
	return cmp.Or(strings.TrimSuffix(full, "."), name), addrs
}

func configLines(c *call, file string) func(func([]string) bool) {
	return func(yield func([]string) bool) {
		data, _ := os.ReadFile(c.Path(file)) // the C library too takes a missing one as empty
		for line := range strings.Lines(string(data)) {
			line, _, _ = strings.Cut(line, "#")
			if words := strings.Fields(line); len(words) > 1 && !yield(words) {
				return
			}
		}
	}
}

func getent(c *call) {
	args := c.Options("").Need(1)
	if database := args[0]; !slices.Contains([]string{"hosts", "ahosts", "ahostsv4", "ahostsv6"}, database) || len(args) == 1 {
		c.Lacks("all but hosts, ahosts, ahostsv4 and ahostsv6 with a name or an address")
	}
	for _, key := range args[1:] {
		full, addrs := resolve(c, key)
		if _, err := netip.ParseAddr(key); err == nil && args[0] == "hosts" {
			names, _ := net.LookupAddr(key)
			if full = strings.TrimSuffix(append(names, "")[0], "."); full == "" {
				addrs = nil
			}
		}
		isV6 := func(addr string) bool { return strings.Contains(addr, ":") }
		if wantsV6 := args[0] == "ahostsv6" || args[0] == "hosts" && slices.ContainsFunc(addrs, isV6); args[0] != "ahosts" {
			addrs = slices.DeleteFunc(addrs, func(addr string) bool { return isV6(addr) != wantsV6 })
		}
		if len(addrs) == 0 {
			c.Status = 2
		}
		for _, addr := range addrs {
			if args[0] == "hosts" {
				c.Printf("%-15s %s\n", addr, full)
				continue
			}
			c.Printf("%-15s STREAM %s\n%-15[1]s DGRAM  \n%-15[1]s RAW    \n", addr, full)
			full = ""
		}
	}
}

func netcat(c *call) {
	o := c.Options("z v n w=")
	o.Need(2)
	address, limit := net.JoinHostPort(o.Args[0], o.AtMost(2)[1]), duration(c, o.Get("w", "0"))
	conn, err := net.DialTimeout("tcp", address, limit)
	if err != nil {
		if c.Status = 1; o.Has("v") {
			c.OK(err)
		}
		return
	}
	defer conn.Close()
	if o.Has("z") {
		return
	}
	if limit > 0 {
		c.Must(conn.SetDeadline(time.Now().Add(limit)))
	}
	go func() { _, _ = io.Copy(conn, c.Files[0]) }() // the other side may leave first
	if _, err := io.Copy(c, conn); !errors.Is(err, os.ErrDeadlineExceeded) {
		c.OK(err)
	}
}
