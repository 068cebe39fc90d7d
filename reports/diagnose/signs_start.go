package diagnose

// benignSigns are lines of healthy members that hold the words of an error.
func benignSigns() []sign {
	return []sign{{
		// Discovery asks for both sets of records.
		phrases: []string{"failed to resolve during SRV discovery", "get cluster for etcd-server"},
		when:    benign,
	}, {
		// A leader that is told to stop looks for a successor, and stops without one too.
		phrases: []string{"leadership transfer failed"},
		when:    benign,
	}, {
		// The client reports this refusal.
		phrases: []string{"Validation on configuration change failed"},
		when:    benign,
	}, {
		// The WAL holds the lock on a file that is still needed.
		phrases:   []string{"failed to lock file"},
		elsewhere: []string{"purge: failed to lock"},
		when:      benign,
	}, {
		// A new member has no storage version until its first snapshot.
		phrases: []string{"failed to update storage version", "Failed to detect"},
		when:    benign,
	}, {
		// The alarm is over.
		phrases: []string{"alarm disarmed"},
		when:    benign,
	}, {
		// Another client was quicker to drop the history.
		phrases: []string{"failed auto ", "Failed compaction", "failed to apply request"},
		when:    benign, only: saying("required revision has been compacted"),
	}}
}

// startSigns are the ways in which etcd refuses its own configuration.
func startSigns() []sign {
	return []sign{{
		cause: cause{"flag-conflict", inConfig, "One setting is given both as a flag and as an ETCD_ variable, which etcd refuses even when the values are equal.",
			advice("Keep either the flag or the variable.")},
		phrases: []string{"conflicting environment variable"},
	}, {
		cause: cause{"flag-unknown", inConfig, "This release of etcd does not have one of the flags.",
			advice("Drop the flag, or find its new name in etcd --help.")},
		elsewhere: []string{"flag provided but not defined"},
	}, {
		cause: cause{"stray-argument", inConfig, "The command line holds a word that is neither a flag nor the value of one.",
			advice("Join a switch and its value with =, as in --client-cert-auth=true, and quote a value that holds a blank.")},
		phrases: []string{"is not a valid flag"},
	}, {
		cause: cause{"dns-unreachable", inLookup, "The host has no route to its DNS server, as when one has only IPv6 and the other only IPv4.",
			advice("Name a server that the host can reach in /etc/resolv.conf. In a scenario with IPv6 hosts, write: dns server fd00::53")},
		elsewhere: []string{":53: connect: network is unreachable"},
		when:      running,
	}, {
		cause: cause{"advertise-client-urls-missing", inConfig, "--listen-client-urls is set, but --advertise-client-urls is not.",
			advice("Set --advertise-client-urls to the URL that clients dial.")},
		phrases: []string{"--advertise-client-urls is required", "advertise client URLs are not set"},
	}, {
		cause: cause{"unexpanded-variable", inConfig, "A URL holds a variable that was not expanded, or that expanded to nothing.",
			advice("Write the address out, or define the variable and use it in ExecStart=: systemd expands nothing in Environment=.")},
		phrases:   []string{"unexpected empty host"},
		elsewhere: []string{`"{" in host name`, "\"`\" in host name", "lookup $"},
	}, {
		cause: cause{"listen-url-name", inConfig, "A listen URL holds a host name, and since 3.2 etcd binds only to addresses.",
			advice("Put an address or 0.0.0.0 in the listen URLs, and keep the name in the advertised ones.")},
		phrases: []string{"expected IP in URL for binding"},
	}, {
		cause: cause{"listen-address", inConfig, "A listen URL holds an address that the host does not have.",
			advice("Listen on the host's present address, or on 0.0.0.0.")},
		elsewhere: []string{"bind: cannot assign requested address"},
	}, {
		cause: cause{"port-in-use", inConfig, "A port that etcd listens on is taken.",
			advice("Stop the other listener, or give each listen URL a port of its own.")},
		elsewhere: []string{"bind: address already in use"},
	}, {
		cause: cause{"data-dir-access", inConfig, "etcd cannot make or write its data directory.",
			advice("Point --data-dir at a directory that etcd's user can write, with all that is in it, and give it the mode 700. The default is NAME.etcd in the working directory.")},
		phrases:   []string{"cannot access data directory", "cannot access member directory", "cannot write to WAL directory", "cannot write to member directory", "failed to list data directory", "failed to create snapshot directory"},
		elsewhere: []string{"member/snap/db: permission denied", "member/snap: permission denied", "member/wal: permission denied", ".wal: permission denied", ".snap: permission denied", "db.tmp: permission denied", "wal.tmp: permission denied", ".touch: permission denied"},
	}, {
		cause: cause{"tls-not-configured", inConfig, "A listen URL says https, but its certificate and key are not set.",
			advice("Set --cert-file and --key-file, or their --peer- twins, or listen on http.")},
		phrases: []string{"cannot listen on TLS for", "TLS key/cert (--cert-file, --key-file) must be provided", "KeyFile and CertFile must both be present", "must be provided for metrics secure url", "ClientKeyFile and ClientCertFile must both"},
	}, {
		cause: cause{"tls-bad-file", inConfig, "A certificate or key file is damaged, or the two do not belong together.",
			advice("Install the certificate again, with the key that it was issued for.")},
		elsewhere: []string{"private key does not match public key", "failed to find any PEM data", "tls: failed to parse private key", "x509: malformed certificate", "failed to find certificate PEM data", "found a certificate rather than a key", "tls: private key type does not match"},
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
		phrases:   []string{"but missing from --initial-", "to match --initial-cluster="},
		elsewhere: []string{"--initial-cluster must include"},
		doubt:     "an advertised URL left at its default, another scheme, port or address, a name that does not resolve, SRV records for the wrong scheme",
	}, {
		cause: cause{"flag-invalid", inConfig, "etcd rejects the value of a flag, or a combination of flags.",
			advice("Correct the flag that the message names.")},
		phrases:   []string{"failed to verify flags", "has duplicate url", "multiple discovery or bootstrap flags", "--election-timeout[", "cannot bind both", "unexpected TLS cipher suite", "unexpected TLS version", "are mutually exclusive", "auto-compaction-mode is undefined", "unknown auto-compaction-mode", "error parsing CompactionRetention", "initial cluster unset", "discovery URL should not be set", "can't find journal", "URL scheme must be", "URL address does not have the form", "URL must not contain a path", "selfSignedCertValidity is invalid", "cipher suites cannot be configured", "--logger=capnslog is removed"},
		elsewhere: []string{"error verifying flags", "for flag -", "in host name", "first path segment in URL cannot contain colon", "error converting YAML to JSON", "error unmarshaling JSON"},
	}, {
		cause: cause{"arch-unsupported", inConfig, "This release does not support the processor, and runs on it only when told to.",
			advice("Set ETCD_UNSUPPORTED_ARCH to the name that the message gives, or run a newer release: arm64 is supported from 3.5 on.")},
		phrases:   []string{"Refusing to run etcd on unsupported architecture"},
		elsewhere: []string{"unsupported platform without ETCD_UNSUPPORTED_ARCH", "without ETCD_UNSUPPORTED_ARCH"},
	}}
}
