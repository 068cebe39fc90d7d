package diagnose

// wrappedSigns are errors that many messages wrap, and then messages that wrap those.
func wrappedSigns() []sign {
	return []sign{{
		cause: cause{"dns-record-missing", inLookup, "A name that etcd or its client dials does not resolve.",
			advice("Publish the record, or dial an address. Check with dig from the same host, and mind its search list.")},
		elsewhere: []string{"no such host", "could not resolve host", "produced zero addresses"},
		when:      running,
	}, {
		cause: cause{"dns-failing", inLookup, "The DNS server fails or does not answer.",
			advice("Repair the resolver that /etc/resolv.conf names. Running members recover by themselves.")},
		phrases:   []string{"failed to resolve URL Host"},
		elsewhere: []string{"server misbehaving", "dial tcp: lookup ", "cannot unmarshal DNS message"},
		when:      running,
	}, {
		cause: cause{"file-missing", inConfig, "A file that the configuration names is missing or cannot be read.",
			advice("Put the file where the message says, readable by etcd's user, or correct the flag.")},
		phrases:   []string{"permission denied"},
		elsewhere: []string{"no such file or directory"},
	}, {
		cause: cause{"auth-token-invalid", inConfig, "etcd cannot use the value of --auth-token.",
			advice("Write simple, or jwt,pub-key=FILE,priv-key=FILE,sign-method=RS256 with keys that belong together and fit the method.")},
		phrases: []string{"failed to create token provider", "problem loading JWT options", "invalid auth options", "unknown token type", "invalid token option", "invalid auth signature method", "auth: missing key data", "public and private keys don't match"},
	}, {
		cause: cause{"discovery-failing", inLookup, "The discovery service does not answer, or does not know the token.",
			advice("From this host, ask the service for the token and its size. Make a new token if it has none, or list the members in --initial-cluster.")},
		phrases:   []string{"from discovery service", "to the discovery service", "retry connecting to discovery service", "failed to get from discovery server", "error while waiting for peers", "discovery failed to ", "discovery: size key", "discovery: too many retries", "discovery: bad discovery endpoint"},
		elsewhere: []string{"discovery: cluster status check: error", "cluster status check: error"},
		when:      running,
	}, {
		cause: cause{"etcd-panic", inIdentity, "etcd panicked, which points to a bug in this release.",
			advice("Search etcd's issues for the message, and try the latest patch release. Keep a copy of the data directory.")},
		phrases:   []string{"panic: "},
		elsewhere: []string{"fatal error: "},
	}}
}

// symptomSigns say that something is wrong, but not what.
func symptomSigns() []sign {
	return []sign{{
		cause: cause{"peer-refuses", inSymptom, "Nothing listens at the client URL that is dialled.",
			advice("On that host, check that etcd runs, and read its own log if not. Check that --listen-client-urls covers the address in the message.")},
		elsewhere: []string{":2379: connect: connection refused", ":2379: getsockopt: connection refused"},
		doubt:     "a member that is down, one that listens on another address or port, a firewall that rejects",
		when:      running,
	}, {
		cause: cause{"peer-refuses", inSymptom, "Nothing listens at a peer's URL.",
			advice("On that host, check that etcd runs, and that --listen-peer-urls covers the address in the message.")},
		elsewhere: []string{"connection refused"},
		doubt:     "a peer that is down, one that listens on another address or port, a firewall that rejects",
		when:      running,
	}, {
		cause: cause{"peer-silent", inSymptom, "A peer does not answer.",
			advice("From this host, try curl on the peer's URL with the path /version.")},
		elsewhere: []string{"i/o timeout", "no route to host", "network is unreachable"},
		doubt:     "a host that is down or frozen, a partition or firewall, an address that has changed",
		when:      running,
	}, {
		cause: cause{"no-quorum", inSymptom, "The member cannot reach a quorum.",
			advice("Read the \"prober detected unhealthy status\" lines for each peer, and the peers' own logs.")},
		phrases:   []string{"failed to publish local member to cluster through raft", "prober detected unhealthy status"},
		elsewhere: []string{"publish error", "health check for peer"},
		doubt:     "peers that are down, DNS, TLS, different cluster IDs",
		when:      running,
	}, {
		cause: cause{"no-quorum", inSymptom, "The member has no leader: it cannot reach a quorum.",
			advice("Check that more than half of the voters run and reach each other, and read their logs.")},
		phrases:   []string{"etcdserver: no leader", "serving /health false; no leader", "RAFT NO LEADER", "since quorum is not active", "is starting a new election"},
		elsewhere: []string{"/health error; no leader"},
		doubt:     "peers that are down, a partition or firewall, disks too slow for the election timeout",
		when:      running, least: 5,
	}, {
		cause: cause{"link-flapping", inEffect, "The connection to a peer breaks again and again.",
			advice("See in the peer's log whether it restarts. If not, measure loss on the link, and look for a proxy, NAT or firewall that ends connections.")},
		phrases: []string{inactive},
		doubt:   "a peer that restarts or stalls, a network that loses packets, something between them that ends connections",
		when:    serving, least: 5,
	}, {
		cause: cause{"leader-changes", inEffect, "The cluster loses its leader again and again.",
			advice("Look for slow syncs and late heartbeats in the log of each former leader. Keep --election-timeout at ten times the round trip between the peers or more, and the same on every member.")},
		phrases: []string{" lost leader ", " changed leader from "},
		doubt:   "a slow disk, too little CPU, a network that is slow or loses packets, members that restart",
		when:    serving, least: 5,
	}, {
		cause: cause{"peer-backlog", inEffect, "Messages for a peer pile up, and are dropped.",
			advice("Check that the peer runs. Then measure the link to it, and read its log for a slow disk.")},
		phrases:   []string{"since sending buffer is full", "since receiving buffer is full"},
		elsewhere: []string{"sending buffer is full", "receiving buffer is full"},
		doubt:     "a peer that is down, a slow or congested network, a peer whose disk is slow",
		when:      serving, least: 5,
	}, {
		cause: cause{"requests-time-out", inEffect, "Requests run out of time, as the member waits for a leader or a quorum.",
			advice("Run `etcdctl endpoint status --cluster`, and read the logs of the leader and of any member that does not answer. Check their disks first.")},
		phrases: []string{"etcdserver: request timed out", "etcdserver: leader changed", "waiting for ReadIndex response took too long", "timed out waiting for read index response", "ignored out-of-date read index response", "failed to get read index from Raft", "timed out sending read state", "session expired; possible network partition", "serving /health false"},
		doubt:   "a slow disk, a lost quorum, a slow network, elections",
		when:    serving, least: 5,
	}, {
		cause: cause{"requests-slow", inEffect, "Requests take too long, most often because the disk is slow.",
			checkDisk},
		phrases:   []string{"apply request took too long"},
		elsewhere: []string{"took too long (", "apply entries took too long"},
		doubt:     "a slow or shared disk, too little CPU or memory, a slow network, many or expensive requests",
		when:      serving, least: 5,
	}, {
		cause: cause{"no-answer", inEffect, "A client gets no answer in time.",
			advice("From the client's host, try curl on the endpoint with the path /health, with the same scheme and certificates. Then read the member's own log.")},
		phrases: []string{"context deadline exceeded"},
		doubt:   "a member that is down or has no quorum, a firewall, http in place of https, a missing client certificate",
		when:    serving, least: 5,
	}, {
		cause: cause{"connection-dropped", inEffect, "Something connects to a TLS port, and leaves before the handshake.",
			advice("Find what runs at the remote address. A TCP health check is harmless, and can ask /health on --listen-metrics-urls instead. A client's own log has its reason.")},
		phrases: []string{"rejected connection"},
		doubt:   "a load balancer's or a probe's TCP check, a client that gave up, a client without TLS",
		when:    serving, least: 5, only: saying("EOF", "connection reset by peer"),
	}}
}

// noticeSigns are warnings about settings. A member serves in spite of them.
func noticeSigns() []sign {
	return []sign{{
		cause: cause{"tls-ignored", inNotice, "A listen URL says http, so etcd ignores the certificates for it and checks no client there.",
			advice("Write https in the listen and advertised URLs, or drop the certificate flags. For peers, run member update too.")},
		phrases:   []string{"while key and cert files are present", "ignoring client cert auth for this URL"},
		elsewhere: []string{"while peer key/cert files are presented", "while key and cert files are presented", "Ignored client cert auth"},
		when:      serving, least: seldom,
	}, {
		cause: cause{"setting-ignored", inNotice, "etcd ignores one of its settings.",
			advice("Correct or drop the setting that the message names; etcd --help lists those of this release. Kubernetes sets ETCD_ variables for a service named etcd, unless enableServiceLinks is false.")},
		phrases: []string{"unrecognized environment variable", "found invalid environment variable", "flag is no longer supported", "discovery token is ignored", "auto TLS since certs given", "unknown JWT options", "use default bcrypt cost", "checkpointing is enabled without persistence", "adjusting watch progress notify interval", "unable to set a member local address", "cannot set special environment variable", "ignoring invalid host", "ignoring empty host", "ignored since the proxy has already been initialized", "It will be removed in a future release"},
		when:    serving, least: seldom,
	}, {
		cause: cause{"stray-file", inNotice, "The data directory holds a file that is not etcd's, or that etcd has set aside as broken.",
			advice("Give etcd a directory of its own, below the top of its volume. Keep a file named .broken until the member serves.")},
		phrases:   []string{"found invalid file under data directory", "ignored file in WAL directory", "found unexpected non-snap file"},
		elsewhere: []string{"found invalid file/dir", "skipped unexpected non snapshot file"},
		when:      serving, least: seldom,
	}, {
		cause: cause{"v2-data-remains", inNotice, "The data holds keys of the v2 API, with which 3.6 will not start.",
			advice("Before the upgrade, move what clients still need to the v3 API, and check the member with `etcdutl check v2store`.")},
		phrases: []string{"detected custom v2store content", "v2 content detected"},
		when:    serving, least: seldom,
	}, {
		cause: cause{"hash-check-skipped", inNotice, "The check for corruption could not compare this member with a peer.",
			advice("Once both have caught up, compare them with `etcdctl endpoint hashkv --cluster`.")},
		phrases: []string{"cannot fetch hash from", "found different compact revision values", "Skipped peer's hash", "skipped revision in compaction hash check", "failed hash kv request"},
		when:    serving, least: seldom,
	}, {
		cause: cause{"data-dir-unset", inNotice, "--data-dir is not set, so the data goes to NAME.etcd in whatever the working directory is.",
			advice("Set --data-dir to the directory that holds the data now. A start on any other begins without it.")},
		phrases: []string{"'data-dir' was empty"},
		when:    serving, least: seldom,
	}, {
		cause: cause{"tls-unchecked", inNotice, "The gRPC proxy does not check the certificates of the members.",
			advice("Drop --insecure-skip-tls-verify, and give it their authority with --cacert.")},
		phrases: []string{"--insecure-skip-tls-verify was given"},
		when:    serving, least: seldom,
	}, {
		cause: cause{"limit-too-high", inNotice, "A limit is set higher than etcd is made for.",
			advice("Keep --quota-backend-bytes at 8 GiB or less, and --max-request-bytes at 10 MiB or less, unless you have tested more.")},
		phrases: []string{"quota exceeds the maximum value", "exceeded recommended request limit"},
		when:    serving, least: seldom,
	}, {
		cause: cause{"versions-mixed", inNotice, "The members run different releases.",
			advice("Finish the upgrade or downgrade, one member at a time. Until then the cluster has the features of the oldest.")},
		phrases:   []string{"leader found higher-versioned member", "remotes server has mismatching etcd version"},
		elsewhere: []string{"is not up-to-date", "has a higher version"},
		when:      serving, least: seldom,
	}}
}
