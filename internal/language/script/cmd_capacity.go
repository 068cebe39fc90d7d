package script

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/engine"
)

func linkCommands() []command {
	return []command{{
		name: "net bandwidth", args: "HOSTS HOSTS RATE",
		summary: "Bounds what each host of the first group sends to each of the second.",
		detail:  "RATE is such as `1MB/s`, `512KiB/s` or `10Mbit/s`, and includes headers. The connections of two hosts share it.",
		parse: func(p *parser) action {
			from, to, rate := p.next("HOSTS").hosts(), p.next("HOSTS").hosts(), p.next("RATE").rate()
			return p.inject(func(from, to []string) faults.Fault { return faults.Bandwidth{From: from, To: to, Rate: rate} }, from, to)
		},
	}, {
		name: "net mtu", args: "HOSTS HOSTS BYTES",
		summary: "Makes larger packets vanish between two groups of hosts.",
		detail: "BYTES includes headers, and is from 128 to 1499. No ICMP message tells the sender, as in a tunnel that is set up wrongly. " +
			"So a connection works until its first large write, and then stalls.",
		parse: func(p *parser) action {
			from, to, size := p.next("HOSTS").hosts(), p.next("HOSTS").hosts(), p.next("BYTES").number(faults.MinMTU, faults.MaxMTU)
			return p.inject(func(from, to []string) faults.Fault { return faults.MTU{From: from, To: to, Bytes: size} }, from, to)
		},
	}, {
		name: "net no-route", args: "HOSTS",
		summary: "Makes the hosts' connections to a dead neighbour fail with \"no route to host\".",
		detail: "As on one subnet, that takes up to 3 seconds. A dead neighbour is a host that is off, or an address that nobody has. " +
			"Without this line it is silent, and so is a partition in either case.",
		parse: withHostsFault(func(hosts []string) faults.Fault { return faults.NoRoute{Hosts: hosts} }),
	}}
}

func resourceCommands() []command {
	points := feature{"a slow processor", engine.Points}
	return []command{{
		name: "disk throughput", args: "HOSTS RATE", needs: feature{"disk faults", engine.DiskFaults},
		summary: "Makes each sync wait until its data has gone to the disk at RATE, such as 5MB/s.",
		detail:  "A host's syncs share that. Reads take no time. `disk heal` ends it.",
		parse: func(p *parser) action {
			hosts, rate := p.next("HOSTS").hosts(), p.next("RATE").rate()
			return p.inject(func(hosts, _ []string) faults.Fault { return faults.DiskThroughput{Hosts: hosts, Rate: rate} }, hosts, nil)
		},
	}, {
		name: "limit files", args: "HOSTS N",
		summary: "Lets each process of the hosts have only N files and sockets open.",
		detail: "It binds those that run, too, and wins over a unit's `LimitNOFILE=`. " +
			"etcd reads the limit as it starts: it keeps 150 for itself, and lets further clients wait.",
		parse: func(p *parser) action {
			hosts, n := p.next("HOSTS").hosts(), p.next("N").number(faults.MinOpenFiles, faults.MaxOpenFiles)
			return p.inject(func(hosts, _ []string) faults.Fault { return faults.OpenFiles{Hosts: hosts, Limit: n} }, hosts, nil)
		},
	}, {
		name: "limit memory", args: "HOSTS SIZE", needs: feature{"a limit on memory (simulated, it would not replay)", engine.MemoryLimits},
		summary: "Kills each service of the hosts once it holds more than SIZE, such as 256MiB.",
		detail:  "Mapped files do not count. What a process holds depends on the machine, so under simulation this would not replay.",
		parse: func(p *parser) action {
			hosts, size := p.next("HOSTS").hosts(), p.next("SIZE").size()
			return p.inject(func(hosts, _ []string) faults.Fault { return faults.Memory{Hosts: hosts, Limit: size} }, hosts, nil)
		},
	}, {
		name: "limit heal", args: "HOSTS",
		summary: "Ends the hosts' limits on open files and memory.",
		detail:  "Those of units stay. On the real engine, a process keeps the limit on files that it was started under.",
		parse:   withHostsFault(func(hosts []string) faults.Fault { return faults.LimitHeal{Hosts: hosts} }),
	}, {
		name: "cpu slow", args: "HOSTS D", needs: points,
		summary: "Makes etcd take D for each point that it passes.",
		detail:  "Its goroutines share one processor, so load holds up heartbeats. D is at most 1s.",
		parse: func(p *parser) action {
			hosts, d := p.next("HOSTS").hosts(), p.next("D").duration()
			return p.inject(func(hosts, _ []string) faults.Fault { return faults.CPUSlow{Hosts: hosts, Point: d} }, hosts, nil)
		},
	}, {
		name: "cpu heal", args: "HOSTS", needs: points,
		summary: "Gives the hosts their speed back.",
		parse:   withHostsFault(func(hosts []string) faults.Fault { return faults.CPUHeal{Hosts: hosts} }),
	}}
}

// amount reads a number with a unit, such as 1.5MB, and returns it in bytes.
func amount(text string) (bytes int64, ok bool) {
	parts := regexp.MustCompile(`^(\d+(?:\.\d+)?)([kmgt]?)(i?)(b|bit|)$`).FindStringSubmatch(strings.ToLower(text))
	if parts == nil || parts[2] == "" && parts[3] != "" {
		return 0, false
	}
	n, _ := strconv.ParseFloat(parts[1], 64) // too large a number is refused below
	base := 1000.0
	if parts[3] != "" {
		base = 1024
	}
	if parts[2] != "" {
		n *= math.Pow(base, float64(1+strings.Index("kmgt", parts[2])))
	}
	if parts[4] == "bit" {
		n /= 8
	}
	return int64(math.Round(min(n, faults.MaxSize))), n <= faults.MaxSize
}

// size is above zero.
func (v value) size() faults.Size {
	n, ok := amount(v.text)
	if !ok || n == 0 {
		v.wrong("a size from 1 to 1024GiB, such as 4096, 64KiB or 1.5MB")
		return 0
	}
	return faults.Size(n)
}

func (v value) rate() faults.Rate {
	text := strings.ToLower(v.text)
	size, perSecond := strings.CutSuffix(text, "/s")
	if prefix, isBits := strings.CutSuffix(text, "bps"); isBits {
		size, perSecond = prefix+"bit", !strings.HasSuffix(v.text, "Bps")
	}
	n, ok := amount(size)
	unclear := strings.HasSuffix(v.text, "b/s") && v.text != text // Mb/s is bits to some, and bytes to others
	if !ok || n == 0 || unclear || !perSecond && !strings.HasSuffix(text, "bit") {
		v.wrong("a rate from 1B/s to 1024GiB/s, such as 1MB/s, 512KiB/s or 10Mbit/s")
		return 0
	}
	return faults.Rate(n)
}
