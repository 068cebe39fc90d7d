package diagnose

// findData is the advice for a member whose data may only be mislaid.
const findData = advice("If its data is only mislaid, as on a volume that is not mounted, start it on that. Otherwise:")

// joinSigns are the ways in which a member and its cluster disagree.
func joinSigns() []sign {
	return []sign{{
		cause:   cause{"already-bootstrapped", inIdentity, "The cluster knows this member as started, but its data directory is empty and its state is new.", repair{first: findData}},
		phrases: []string{"has already been bootstrapped"},
	}, {
		cause:   cause{"data-lost", inIdentity, "The member came back under its old ID without log entries that it had acknowledged.", repair{first: findData}},
		phrases: []string{"Was the raft log corrupted, truncated, or lost?"},
		doubt:   "a wiped or rolled-back data directory, deleted WAL files, a message meant for another member before 3.5.14",
	}, {
		cause: cause{"member-count", inIdentity, "--initial-cluster lists another number of members than the peer that answered.",
			advice("Compare --initial-cluster with etcdctl member list on every peer. If they agree by now, start the member again.")},
		phrases: []string{"member count is unequal"},
		doubt:   "no member add before the start, an out-of-date --initial-cluster, an answer from a peer that lags, two entries with one name",
	}, {
		cause: cause{"peer-url-mismatch", inIdentity, "A peer URL in the cluster's member table matches no entry of --initial-cluster.",
			advice("Compare the URL in the message with --initial-cluster, and correct the flag or run member update.")},
		phrases: []string{"no match found for existing member", "unmatched member while checking PeerURLs"},
		doubt:   "a member added under another URL than it starts with (often port 2379), a peer's name that does not resolve",
	}, {
		cause: cause{"member-removed", inIdentity, "The member runs under an ID that the cluster has removed.",
			repair{first: advice("Search its peers' logs for \"removed member\" to see when that happened. To bring it back:")}},
		phrases: []string{"has been permanently removed from the cluster"},
		doubt:   "a restart on old data after a removal, a stop hook that removes it, a peer that forced a new cluster, an old ID taken from a peer that lags",
	}, {
		cause: cause{"no-peer-serving", inProcess, "The member is set to join an existing cluster, but no peer gave it the member table.",
			advice("Read the \"failed to get cluster response\" lines before it. Start it again while a peer serves. State new is only for a cluster that has never held data.")},
		phrases: []string{"cannot fetch cluster info from peer urls"},
		doubt:   "peers that are down, every member set to existing, a firewall, DNS or TLS",
	}, {
		when: benign, phrases: []string{"Validation on configuration change failed"}, // a refusal, which the client reports
	}, {
		cause: cause{"learners-in-store", inIdentity, "The stored member table holds more learners than etcd allows.",
			learnerLimit{advice("If the cluster grew on 3.5.1 to 3.5.19, its promotions were not saved: run a late 3.5 before upgrading.")}},
		phrases: []string{"membership: too many learner members in cluster"},
	}, {
		cause: cause{"cluster-id-mismatch", inIdentity, "Members that dial each other belong to different clusters.",
			repair{first: advice("Compare initial-cluster and initial-cluster-token in the first start of each member. A member that was only given the wrong data directory needs just the right one. Otherwise:"), need: oneCluster}},
		phrases: []string{"cluster ID mismatch"}, when: running,
		doubt: "different member lists or tokens at the first start, incomplete or doubled SRV records, an added member started as new, an old data directory, one member restored alone",
	}, {
		cause: cause{"member-id-mismatch", inAddress, "A member runs under another ID than its peers have for that URL.",
			advice("Compare its local-member-id with etcdctl member list, and check that no two peer URLs lead to one address.")},
		phrases: []string{"failed to find remote peer in cluster", "ignored streaming request; ID mismatch", "rejected Raft message to mismatch member", "failed to find member"}, when: running,
		doubt: "two names with one address, a member added again that kept its old data, a join that is still under way",
	}, {
		cause:   cause{"version-mismatch", inIdentity, "The members' releases are too far apart.", advice("Save a snapshot. Then upgrade or downgrade by one minor release at a time, on every member.")},
		phrases: []string{"incompatible with current running cluster", "server version incompatibility", "invalid downgrade", "cluster cannot be downgraded"}, when: running,
	}}
}

func tlsSigns() []sign {
	return []sign{{
		cause: cause{"tls-expired", inTLS, "A certificate has expired or is not yet valid, by the clock of the host that checks it.",
			advice("Renew the certificate or correct the clock. etcd reads the files again for each new connection.")},
		phrases: []string{"certificate has expired or is not yet valid"}, when: running,
	}, {
		cause: cause{"tls-unknown-authority", inTLS, "A certificate is signed by an authority that the other side does not trust.",
			advice("Add the authority to --peer-trusted-ca-file, --trusted-ca-file or the client's --cacert. " +
				"Then restart each member or client whose file changed, one at a time: authorities are read only at the start. " +
				"Or issue the certificate from the trusted authority.")},
		phrases: []string{"signed by unknown authority", "failed to load system roots"}, when: running,
	}, {
		cause: cause{"tls-key-usage", inTLS, "A certificate is not allowed for the role that it is used in. Peers, and etcd's own gateway, use theirs as clients too.",
			advice("Issue it with both serverAuth and clientAuth.")},
		phrases: []string{"incompatible key usage"}, when: running,
	}, {
		cause: cause{"tls-peer-address", inTLS, "A peer dials from an address that none of the names in its certificate leads to.",
			advice("Add the address to the certificate, or check with dig that its A record, or its PTR record for a wildcard name, fits the address in the message.")},
		phrases: []string{"does not match any of DNSNames"}, when: running,
		doubt: "a missing or late PTR record, a stale A record, NAT between the peers, DNS being down",
	}, {
		cause: cause{"tls-wrong-name", inTLS, "A certificate does not hold the name or address under which its owner is reached.",
			advice("Issue it for the name in the message. Peers dial the URLs of the member table, whatever the flags now say, and after SRV discovery without --peer-trusted-ca-file they expect the domain itself.")},
		phrases: []string{"x509: certificate is valid for", "x509: cannot validate certificate for", "x509: certificate is not valid for any names", "relies on legacy Common Name"}, when: running,
	}, {
		cause: cause{"tls-plain-mix", inTLS, "One side speaks TLS and the other plain HTTP.",
			advice("Use one scheme for the listener and for those who dial it. For peers, run member update: the --initial flags count only at the first start.")},
		phrases: []string{"first record does not look like a TLS handshake", "server gave HTTP response to HTTPS client", "authentication handshake failed: EOF", "oversized record received"}, when: running,
	}, {
		cause: cause{"tls-no-client-cert", inTLS, "The listener demands a client certificate, and the other side shows none that it could accept.",
			advice("Give the client a certificate and key from an authority that the listener trusts.")},
		phrases: []string{"client didn't provide a certificate", "tls: certificate required"}, when: running,
	}, {
		cause: cause{"tls-version", inTLS, "The two sides have no TLS version in common.",
			advice("Make the ranges from --tls-min-version to --tls-max-version overlap on all members, and allow one that the clients speak.")},
		phrases: []string{"tls: protocol version not supported", "client offered only unsupported versions", "server selected unsupported protocol version"}, when: running,
	}, {
		cause: cause{"tls-name-not-allowed", inTLS, "A certificate is trusted, but lacks the name that the other side allows.",
			advice("Make --peer-cert-allowed-cn, --peer-cert-allowed-hostname or --client-cert-allowed-hostname fit the certificates, or issue them with that name.")},
		phrases: []string{"client certificate authentication failed"}, when: running,
	}, {
		cause: cause{"tls-refused", inSymptom, "The other side rejects this member's certificate.", advice("Read the log of the host at the remote address, which has the reason.")},
		phrases: []string{"remote error: tls: bad certificate", "remote error: tls: unknown certificate", "remote error: tls: expired certificate",
			"remote error: tls: unsupported certificate", "remote error: tls: revoked certificate"}, when: running,
		doubt: "an expired certificate, an unknown authority, a wrong name, a wrong key usage",
	}}
}

// requestSigns are refusals, as the client sees them and as the member logs them.
func requestSigns() []sign {
	return []sign{{
		cause: cause{"unstarted-voters", inRequest, "etcd refuses the change because voters that were added earlier have never started.",
			guarded{advice("Start them first, and add further members as learners, which cost no quorum. If one will never start:"), dropMember}},
		phrases: []string{"not enough started members", "request; not enough healthy members"}, when: refusal,
	}, {
		cause: cause{"reconfig-unhealthy", inRequest, "etcd refuses the change because this member has not been connected to enough voters for 5 seconds.",
			guarded{advice("Try again in 5 seconds. If that fails, check etcdctl endpoint health --cluster, and start the voter that is down. If it is lost for good:"), dropMember}},
		phrases: []string{"etcdserver: unhealthy cluster", "reconfigure breaks active quorum", "not healthy for reconfigure"}, when: refusal,
		doubt: "a member that has only just joined or restarted, a voter that is down",
	}, {
		cause: cause{"learner-not-in-sync", inRequest, "The learner cannot be promoted, because its log is behind the leader's.",
			advice("Check that the learner runs and reaches the leader, then try again.")},
		phrases: []string{"learner member which is in sync with leader", "learner is not ready"}, when: refusal,
		doubt: "a learner that has not started, one that cannot be reached, one that is still catching up",
	}, {
		cause:   cause{"too-many-learners", inRequest, "The cluster already has as many learners as it allows, by default one.", learnerLimit{guarded{advice("Promote the present learner first. If it is not wanted:"), dropMember}}},
		phrases: []string{"too many learner members in cluster"}, when: refusal,
	}, {
		cause: cause{"already-added", inRequest, "The member table already holds this peer URL.",
			guarded{advice("Read etcdctl member list: an add that timed out may have applied. If the entry is that of a member which is lost for good:"), dropMember}},
		phrases: []string{"Peer URLs already exists", "member ID already exist", "peerURL exists"}, when: refusal,
		doubt: "a repeat of an add that succeeded, an old member that was never removed",
	}, {
		cause:   cause{"learner-endpoint", inRequest, "The client asks a learner, which serves only status and serializable reads.", advice("Promote the learner, or take it out of the client's endpoints.")},
		phrases: []string{"rpc not supported for learner"}, when: refusal,
	}, {
		cause: cause{"quota-exceeded", inRequest, "The database outgrew its quota, and the NOSPACE alarm blocks writes until it is disarmed.",
			guarded{advice("Raise --quota-backend-bytes, restart each member, and run etcdctl alarm disarm. Or, if no client needs old revisions:"), dropHistory}},
		phrases: []string{"database space exceeded", "exceeded backend quota", "ALARM NOSPACE"}, when: refusal,
	}, {
		cause: cause{"srv-plain-discarded", inRequest, "etcdctl discards the http endpoints that it discovers, and then dials its default, 127.0.0.1:2379.",
			advice("Drop --insecure-discovery=false, or serve clients over TLS and publish _etcd-client-ssl._tcp.")},
		phrases: []string{"ignoring discovered insecure endpoint"}, when: refusal,
	}, {
		cause:   cause{"v2-command", inRequest, "This etcdctl does not have the command. Those of the v2 API, such as set and ls, are gone.", advice("Use put and get, or see etcdctl help.")},
		phrases: []string{"Error: unknown command"}, when: refusal,
	}}
}

// peerSigns are errors that many messages wrap, and then the symptoms.
func peerSigns() []sign {
	return []sign{{
		cause:   cause{"dns-record-missing", inLookup, "A name that etcd or its client dials does not resolve.", advice("Publish the record, or dial an address. Check with dig from the same host, and mind its search list.")},
		phrases: []string{"no such host", "could not resolve host", "produced zero addresses"}, when: running,
	}, {
		cause:   cause{"dns-failing", inLookup, "The DNS server fails or does not answer.", advice("Repair the resolver that /etc/resolv.conf names. Running members recover by themselves.")},
		phrases: []string{"server misbehaving", "dial tcp: lookup ", "failed to resolve URL Host", "cannot unmarshal DNS message"}, when: running,
	}, {
		cause:   cause{"file-missing", inConfig, "A file that the configuration names is missing or cannot be read.", advice("Put the file where the message says, readable by etcd's user, or correct the flag.")},
		phrases: []string{"no such file or directory", "permission denied"},
	}, {
		cause:   cause{"etcd-panic", inIdentity, "etcd panicked, which points to a bug in this release.", advice("Search etcd's issues for the message, and try the latest patch release.")},
		phrases: []string{"panic: ", "fatal error: "},
	}, {
		cause:   cause{"peer-refuses", inSymptom, "Nothing listens at a peer's URL.", advice("On that host, check that etcd runs, and that --listen-peer-urls covers the address in the message.")},
		phrases: []string{"connection refused"}, when: running,
		doubt: "a peer that is down, one that listens on another address or port, a firewall that rejects",
	}, {
		cause:   cause{"peer-silent", inSymptom, "A peer does not answer.", advice("From this host, try curl on the peer's URL with the path /version.")},
		phrases: []string{"i/o timeout", "no route to host", "network is unreachable"}, when: running,
		doubt: "a host that is down or frozen, a partition or firewall, an address that has changed",
	}, {
		cause:   cause{"no-quorum", inSymptom, "The member cannot reach a quorum.", advice("Read the \"prober detected unhealthy status\" lines for each peer, and the peers' own logs.")},
		phrases: []string{"failed to publish local member to cluster through raft", "publish error", "prober detected unhealthy status"}, when: running,
		doubt: "peers that are down, DNS, TLS, different cluster IDs",
	}}
}
