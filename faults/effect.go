package faults

import (
	"fmt"
	"strings"
	"time"
)

// Effect says in plain words what a fault does, such as "the link from n1 to n2 carries 1 MB/s".
// It is empty for the end of a fault.
func Effect(fault Fault) string {
	switch fault.Area() {
	case AreaNet:
		return netEffect(fault)
	case AreaDNS:
		return dnsEffect(fault)
	default:
		return hostEffect(fault)
	}
}

func netEffect(fault Fault) string {
	switch f := fault.(type) {
	case Partition:
		return partitionEffect(f)
	case Isolate:
		return "no packet passes between " + names(f.Hosts) + " and any other host"
	case Lag:
		return fmt.Sprintf("packets from %s to %s take %s longer", names(f.From), names(f.To), span(f.Delay))
	case Reset:
		return "the connections " + between(f.From, f.To) + " are reset"
	case Bandwidth:
		return fmt.Sprintf("the link from %s to %s carries %s", names(f.From), names(f.To), f.Rate.words())
	case MTU:
		return fmt.Sprintf("packets above %d bytes vanish %s", f.Bytes, between(f.From, f.To))
	case NoRoute:
		return fmt.Sprintf("on %s, a connection to a host that is off fails with \"no route to host\"", names(f.Hosts))
	case Forget:
		return "the forwarders of " + names(f.Hosts) + " forget their connections"
	}
	return ""
}

func partitionEffect(f Partition) string {
	what, where, fate := "packets", between(f.From, f.To), "are dropped"
	if f.Loss > 0 && f.Loss < 1 {
		what = fmt.Sprintf("%.3g%% of the packets", f.Loss*100)
	}
	if f.Port != 0 {
		what += fmt.Sprint(" for port ", f.Port)
	}
	if f.OneWay {
		where = "from " + names(f.From) + " to " + names(f.To)
	}
	if f.Reject {
		fate = "are answered with resets"
	}
	return what + " " + where + " " + fate
}

func dnsEffect(fault Fault) string {
	answers := func(hosts []string, name string) string {
		text := "DNS answers"
		if name != "" {
			text += " for " + name
		}
		if len(hosts) > 0 {
			text += " to " + names(hosts)
		}
		return text
	}
	switch f := fault.(type) {
	case DNSFail:
		return answers(f.For, f.Name) + map[DNSMode]string{
			ServFail: " are SERVFAIL", Refused: " are REFUSED", NXDomain: " are NXDOMAIN", Drop: " never come",
			Truncate: " are truncated over UDP", DropTCP: " never come over TCP",
		}[f.Mode]
	case DNSDelay:
		return answers(f.For, f.Name) + " take " + span(f.Delay)
	case DNSShuffle:
		return answers(f.For, f.Name) + " list their records in any order"
	case DNSCache:
		text := answers(f.For, "") + " come from a cache that keeps each for its TTL"
		if f.Max != 0 {
			text += ", up to " + span(f.Max)
		}
		if f.Negative != 0 {
			return text + ", and \"no such host\" for " + span(f.Negative)
		}
		return text + ", and \"no such host\" too"
	case DNSFlush:
		return "the DNS cache is emptied"
	}
	return ""
}

func hostEffect(fault Fault) string {
	on := " on " + names(fault.Touches())
	switch f := fault.(type) {
	case DiskSlow:
		return "each disk sync" + on + " takes " + span(f.Sync)
	case DiskThroughput:
		return "the disk" + on + " writes " + f.Rate.words()
	case DiskFull:
		return "the disk" + on + " is full"
	case DiskError:
		return "writes to the disk" + on + " fail with an I/O error"
	case Damage:
		return damageEffect(f, f.Path+on)
	case OpenFiles:
		return fmt.Sprintf("a process%s may have %d files and sockets open", on, f.Limit)
	case Memory:
		return "a service" + on + " is killed once it holds more than " + f.Limit.words()
	case CPUSlow:
		return "the processor" + on + " takes " + span(f.Point) + " for each point in etcd's code"
	case Clock:
		if f.Offset < 0 {
			return "the clock" + on + " is set back by " + span(-f.Offset)
		}
		return "the clock" + on + " is set ahead by " + span(f.Offset)
	}
	return ""
}

func damageEffect(f Damage, file string) string {
	at := "offset " + f.At.String()
	switch {
	case f.Harm == Cut:
		return file + " is cut off at " + at
	case f.Harm == Flip && f.Bits > 1:
		return fmt.Sprintf("%d bits of %s are flipped, after %s", f.Bits, file, at)
	case f.Harm == Flip:
		return "a bit of " + file + " is flipped, after " + at
	case f.Length == 0:
		return file + " is zeroed from " + at + " on"
	}
	return file + " has " + f.Length.words() + " of zeros at " + at
}

func names(hosts []string) string { return strings.Join(hosts, ", ") }

func between(a, b []string) string { return "between " + names(a) + " and " + names(b) }

// span writes d for a sentence: 6 s, 1.5 s, 200 ms, 5 min.
func span(d time.Duration) string {
	for _, u := range []struct {
		name string
		size time.Duration
	}{{"h", time.Hour}, {"min", time.Minute}, {"s", time.Second}, {"ms", time.Millisecond}, {"µs", time.Microsecond}} {
		if d >= u.size && (u.size <= time.Second || d%u.size == 0) {
			return fmt.Sprintf("%.6g %s", float64(d)/float64(u.size), u.name)
		}
	}
	return fmt.Sprintf("%d ns", d)
}
