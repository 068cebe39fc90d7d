package script

import (
	"strings"

	"github.com/etcdsim/etcdsim/faults"
)

func damageCommands() []command {
	const where = "PATH and OFFSET are as for `disk cut`. Without LENGTH, the range goes to the end."
	return []command{{
		name: "disk cut", args: "HOSTS PATH OFFSET",
		summary: "Cuts a file off at OFFSET.",
		detail: "PATH is a full path on the host, or one in the member's data directory, such as `member/snap/db`. " +
			"With a `*` in its last part, as in `member/wal/*.wal`, the last name that matches is meant. " +
			"OFFSET is such as `4096`, `8KiB`, `50%`, or `-10` from the end. The zeros that etcd allocates ahead do not count as part of a file. " +
			"The damage is durable at once, and no heal undoes it.",
		parse: parseDamage(faults.Cut),
	}, {
		name: "disk zero", args: "HOSTS PATH OFFSET [LENGTH]",
		summary: "Overwrites a range of a file with zeros.",
		detail:  where,
		parse:   parseDamage(faults.Zero),
	}, {
		name: "disk flip", args: "HOSTS PATH [OFFSET [LENGTH]]",
		options: []option{{name: "bits", value: "N", fallback: "1", help: "How many bits."}},
		summary: "Inverts bits in a range of a file, which the seed picks.",
		detail:  where + " The same line picks the same bits of the same range, and so undoes them.",
		parse:   parseDamage(faults.Flip),
	}}
}

func parseDamage(harm faults.Harm) func(*parser) action {
	return func(p *parser) action {
		f, offset := faults.Damage{Harm: harm}, p.next
		if harm == faults.Flip {
			f.Bits, offset = p.option("bits").number(1, faults.MaxFlips), p.optional
		}
		hosts := p.next("HOSTS").hosts()
		f.Path = p.next("PATH").string()
		if len(hosts) == 1 && strings.HasPrefix(f.Path, hosts[0]+"/") {
			p.problemf("PATH is %s; want it as the host sees it, %s", show(f.Path), show(strings.TrimPrefix(f.Path, hosts[0])))
		}
		f.At = offset("OFFSET").place()
		if harm != faults.Cut {
			f.Length = p.optional("LENGTH").size()
		}
		return p.inject(func(hosts, _ []string) faults.Fault {
			f := f
			f.Hosts = hosts
			return f
		}, hosts, nil)
	}
}

// place is an offset in a file.
func (v value) place() faults.Offset {
	if digits, isShare := strings.CutSuffix(v.text, "%"); isShare {
		return faults.Offset{Percent: v.part("the percentage", digits).number(0, 99)}
	}
	text, fromEnd := strings.CutPrefix(v.text, "-")
	n, ok := amount(text)
	if !ok || fromEnd && n == 0 {
		v.wrong("bytes from the start, bytes from the end or a percentage, such as 4096, 8KiB, -512 or 50%")
	}
	if fromEnd {
		n = -n
	}
	return faults.Offset{Bytes: faults.Size(n)}
}
