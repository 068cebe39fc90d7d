package diagnose

import (
	"slices"
	"strings"
	"sync"
)

// A sign is a message of etcd or its client, with what it means when nothing
// else is known.
type sign struct {
	cause
	// The line holds one of the phrases. The sieve reads raw JSON, so one with a
	// double quote needs a part without it among the phrases of a later sign.
	phrases []string
	// doubt lists the causes that the message cannot tell apart.
	doubt string
	when  moment
}

// A moment is the part of a member's life that a sign belongs to.
type moment int

const (
	dying   moment = iota // the process ends with it
	running               // it repeats for as long as its cause lasts
	refusal               // it answers one request
	benign                // healthy members log it, and it must match no later sign
)

// signs is in the order of matching, so a cause comes before the errors that wrap it.
var signs = sync.OnceValue(func() []sign {
	return slices.Concat(startSigns(), joinSigns(), tlsSigns(), requestSigns(), peerSigns())
})

// recognize returns the sign that text shows, or nil.
func recognize(text string) *sign {
	all := signs()
	for i := range all {
		for _, phrase := range all[i].phrases {
			if strings.Contains(text, phrase) {
				if all[i].when == benign {
					return nil
				}
				return &all[i]
			}
		}
	}
	return nil
}

// known returns the cause that a sign stands for.
func known(id string) cause {
	all := signs()
	return all[slices.IndexFunc(all, func(s sign) bool { return s.id == id })].cause
}

// shownBy returns the sign as one member showed it: if it tells of unsound data, that is the member's.
func (s *sign) shownBy(m *member) *sign {
	own := *s
	if r, ok := s.cure.(repair); ok && r.need == soundMember {
		own.cure = r.of(m)
	}
	return &own
}

// hedged returns the cause with its doubts spelled out.
func (s *sign) hedged() cause {
	if s.doubt == "" {
		return s.cause
	}
	return s.saying(s.text+" The log cannot tell these apart: "+s.doubt+".", s.cure)
}

// startSigns are the ways in which etcd refuses its own configuration or data.
func startSigns() []sign {
	return []sign{{
		when: benign, phrases: []string{"failed to resolve during SRV discovery", "get cluster for etcd-server"},
	}, {
		cause: cause{"flag-conflict", inConfig, "One setting is given both as a flag and as an ETCD_ variable, which etcd refuses even when the values are equal.",
			advice("Keep either the flag or the variable.")},
		phrases: []string{"conflicting environment variable"},
	}, {
		cause:   cause{"flag-unknown", inConfig, "This release of etcd does not have one of the flags.", advice("Drop the flag, or find its new name in etcd --help.")},
		phrases: []string{"flag provided but not defined"},
	}, {
		cause: cause{"stray-argument", inConfig, "The command line holds a word that is neither a flag nor the value of one.",
			advice("Join a switch and its value with =, as in --client-cert-auth=true, and quote a value that holds a blank.")},
		phrases: []string{"is not a valid flag"},
	}, {
		cause: cause{"dns-unreachable", inLookup, "The host has no route to its DNS server, as when one has only IPv6 and the other only IPv4.",
			advice("Name a server that the host can reach in /etc/resolv.conf. In a scenario with IPv6 hosts, write: dns server fd00::53")},
		phrases: []string{":53: connect: network is unreachable"}, when: running,
	}, {
		cause: cause{"advertise-client-urls-missing", inConfig, "--listen-client-urls is set, but --advertise-client-urls is not.",
			advice("Set --advertise-client-urls to the URL that clients dial.")},
		phrases: []string{"--advertise-client-urls is required", "advertise client URLs are not set"},
	}, {
		cause: cause{"unexpanded-variable", inConfig, "A URL holds a variable that was not expanded, or that expanded to nothing.",
			advice("Write the address out, or define the variable and use it in ExecStart=: systemd expands nothing in Environment=.")},
		phrases: []string{`"{" in host name`, "\"`\" in host name", "unexpected empty host", "lookup $"},
	}, {
		cause: cause{"listen-url-name", inConfig, "A listen URL holds a host name, and since 3.2 etcd binds only to addresses.",
			advice("Put an address or 0.0.0.0 in the listen URLs, and keep the name in the advertised ones.")},
		phrases: []string{"expected IP in URL for binding"},
	}, {
		cause:   cause{"listen-address", inConfig, "A listen URL holds an address that the host does not have.", advice("Listen on the host's present address, or on 0.0.0.0.")},
		phrases: []string{"bind: cannot assign requested address"},
	}, {
		cause:   cause{"port-in-use", inConfig, "A port that etcd listens on is taken.", advice("Stop the other listener, or give each listen URL a port of its own.")},
		phrases: []string{"bind: address already in use"},
	}, {
		cause:   cause{"disk-full", inIdentity, "The disk that holds the data directory is full.", advice("Free some space, but touch nothing in the data directory. Then start the member again.")},
		phrases: []string{"no space left on device"},
	}, {
		cause:   cause{"disk-error", inIdentity, "The disk that holds the data directory fails.", repair{first: advice("Repair the disk and start the member again, which loses nothing. If it needs a new disk, make the copy there:")}},
		phrases: []string{"input/output error"},
	}, {
		cause: cause{"data-dir-access", inConfig, "etcd cannot make or write its data directory.",
			advice("Point --data-dir at a directory that etcd's user can write, with all that is in it. The default is NAME.etcd in the working directory.")},
		phrases: []string{"cannot access data directory", "cannot access member directory", "cannot write to WAL directory", "cannot write to member directory",
			"member/snap/db: permission denied", "member/snap: permission denied", "member/wal: permission denied", ".wal: permission denied", ".snap: permission denied"},
	}, {
		cause:   cause{"tls-not-configured", inConfig, "A listen URL says https, but its certificate and key are not set.", advice("Set --cert-file and --key-file, or their --peer- twins, or listen on http.")},
		phrases: []string{"cannot listen on TLS for", "TLS key/cert (--cert-file, --key-file) must be provided", "KeyFile and CertFile must both be present"},
	}, {
		cause:   cause{"tls-bad-file", inConfig, "A certificate or key file is damaged, or the two do not belong together.", advice("Install the certificate again, with the key that it was issued for.")},
		phrases: []string{"private key does not match public key", "failed to find any PEM data"},
	}, {
		cause: cause{"name-not-in-cluster", inConfig, "The member's --name is not among the names in --initial-cluster.",
			advice("Set --name to the member's entry in --initial-cluster. Left unset, it is \"default\".")},
		phrases: []string{"couldn't find local name"},
	}, {
		cause: cause{"srv-wrong-scheme", inZone, "The SRV records are for another scheme than the members advertise: _etcd-server-ssl._tcp means https, and _etcd-server._tcp means http.",
			repair{first: advice("Publish only the set that fits --initial-advertise-peer-urls. A member that has made its data keeps what it discovered."), need: oneCluster}},
		phrases: []string{"has scheme mismatch with expected peer"},
	}, {
		cause: cause{"srv-not-listed", inZone, "SRV discovery found records, but none that leads to this member's advertised peer URL.",
			advice("Compare dig SRV _etcd-server._tcp.DOMAIN and _etcd-server-ssl._tcp.DOMAIN with --initial-advertise-peer-urls: scheme, port and address must agree.")},
		phrases: []string{"cannot find local etcd member"},
		doubt:   "records for the wrong scheme, a wrong port, a missing SRV or address record of its own, a name that /etc/hosts sends elsewhere",
	}, {
		cause: cause{"srv-missing", inZone, "SRV discovery found no usable records.",
			advice("Run dig SRV on the name in the message from this host, then dig each target.")},
		phrases: []string{"error querying DNS SRV records", "dns lookup errors"},
		doubt:   "a wrong domain, a misspelled service label, a failing resolver, targets that do not resolve",
	}, {
		cause: cause{"advertise-mismatch", inConfig, "--initial-advertise-peer-urls does not match this member's entry in the initial cluster.",
			advice("Make both the same, in scheme, host and port. With --discovery-srv, check which of _etcd-server._tcp and _etcd-server-ssl._tcp the zone holds.")},
		phrases: []string{"but missing from --initial-", "--initial-cluster must include", "to match --initial-cluster="},
		doubt:   "an advertised URL left at its default, another scheme, port or address, a name that does not resolve, SRV records for the wrong scheme",
	}, {
		cause:   cause{"flag-invalid", inConfig, "etcd rejects the value of a flag, or a combination of flags.", advice("Correct the flag that the message names.")},
		phrases: []string{"failed to verify flags", "error verifying flags", "for flag -", "has duplicate url", "in host name"},
	}, {
		cause: cause{"backend-behind-snapshot", inIdentity, "The database file is missing or older than the last raft snapshot.",
			repair{first: advice("Check how it last stopped, and whether member/snap/db was moved. If the file cannot be put back:")}},
		phrases: []string{"failed to recover v3 backend from snapshot", "failed to find database snapshot file", "recovering backend from snapshot error"},
		doubt:   "writes lost in a power cut, a deleted or replaced database file, alarms listed on a release before 3.5.5",
	}, {
		cause:   cause{"wal-damaged", inIdentity, "The write-ahead log is damaged or incomplete.", repair{first: advice("If files of member/wal were moved, put them back. Otherwise:")}},
		phrases: []string{"crc mismatch", "wal: file not found", "wal: snapshot not found", "wal: max entry size limit exceeded", "cannot be repaired"},
	}}
}
