package diagnose

// tlsSigns tell why a handshake fails.
func tlsSigns() []sign {
	return []sign{{
		cause: cause{"tls-expired", inTLS, "A certificate has expired or is not yet valid, by the clock of the host that checks it.",
			advice("Renew the certificate or correct the clock. etcd reads the files again for each new connection. " +
				"In a scenario the clock starts on 2026-01-01, unless a `date` line says otherwise.")},
		elsewhere: []string{"certificate has expired or is not yet valid"},
		when:      running,
	}, {
		cause: cause{"tls-unknown-authority", inTLS, "A certificate is signed by an authority that the other side does not trust.",
			advice("Add the authority to --peer-trusted-ca-file, --trusted-ca-file or the client's --cacert. " +
				"Then restart each member or client whose file changed, one at a time: authorities are read only at the start. " +
				"Or issue the certificate from the trusted authority.")},
		elsewhere: []string{"signed by unknown authority", "failed to load system roots"},
		when:      running,
	}, {
		cause: cause{"tls-key-usage", inTLS, "A certificate is not allowed for the role that it is used in. Peers, and etcd's own gateway, use theirs as clients too.",
			advice("Issue it with both serverAuth and clientAuth.")},
		elsewhere: []string{"incompatible key usage"},
		when:      running,
	}, {
		cause: cause{"tls-peer-address", inTLS, "A peer dials from an address that none of the names in its certificate leads to.",
			skipAddressCheck{"Add the address in the message to the certificate, or check with dig that its A record, or its PTR record for a wildcard name, fits it. Behind NAT or a load balancer,"}},
		phrases: []string{"does not match any of DNSNames"},
		doubt:   "a missing or late PTR record, a stale A record, NAT between the peers, DNS being down",
		when:    running,
	}, {
		cause: cause{"tls-wrong-name", inTLS, "A certificate does not hold the name or address under which its owner is reached.",
			advice("Issue it for the name in the message. Peers dial the URLs of the member table, whatever the flags now say, and after SRV discovery without --peer-trusted-ca-file they expect the domain itself.")},
		elsewhere: []string{"x509: certificate is valid for", "x509: cannot validate certificate for", "x509: certificate is not valid for any names", "relies on legacy Common Name"},
		when:      running,
	}, {
		cause: cause{"tls-plain-mix", inTLS, "One side speaks TLS and the other plain HTTP.",
			advice("Use one scheme for the listener and for those who dial it. For peers, run member update: the --initial flags count only at the first start.")},
		elsewhere: []string{"first record does not look like a TLS handshake", "server gave HTTP response to HTTPS client", "authentication handshake failed: EOF", "oversized record received", "malformed HTTP response", "HTTP request to an HTTPS server", "error reading server preface: EOF", "connection closed before server preface"},
		when:      running,
	}, {
		cause: cause{"tls-no-client-cert", inTLS, "The listener demands a client certificate, and the other side shows none that it could accept.",
			advice("Give the client a certificate and key from an authority that the listener trusts.")},
		elsewhere: []string{"client didn't provide a certificate", "tls: certificate required"},
		when:      running,
	}, {
		cause: cause{"tls-version", inTLS, "The two sides have no TLS version in common.",
			advice("Make the ranges from --tls-min-version to --tls-max-version overlap on all members, and allow one that the clients speak.")},
		elsewhere: []string{"tls: protocol version not supported", "client offered only unsupported versions", "server selected unsupported protocol version"},
		when:      running,
	}, {
		cause: cause{"tls-name-not-allowed", inTLS, "A certificate is trusted, but lacks the name that the other side allows.",
			advice("Make --peer-cert-allowed-cn, --peer-cert-allowed-hostname or --client-cert-allowed-hostname fit the certificates, or issue them with that name.")},
		phrases: []string{"client certificate authentication failed"},
		when:    running,
	}, {
		cause: cause{"tls-cipher", inTLS, "The two sides have no cipher suite in common.",
			advice("Put a suite into --cipher-suites that the other side offers, and that fits the type of the certificate's key.")},
		elsewhere: []string{"no cipher suite supported by both", "missing an HTTP/2-required AES_128_GCM_SHA256"},
		when:      running,
	}, {
		cause: cause{"tls-revoked", inTLS, "A certificate is on the revocation list.",
			advice("Issue a new certificate to its owner, or correct --client-crl-file or --peer-crl-file.")},
		phrases: []string{"transport: certificate serial"},
		when:    running,
	}, {
		cause: cause{"tls-refused", inSymptom, "The other side rejects this member's certificate.",
			advice("Read the log of the host at the remote address, which has the reason.")},
		elsewhere: []string{"remote error: tls: bad certificate", "remote error: tls: unknown certificate", "remote error: tls: expired certificate", "remote error: tls: unsupported certificate", "remote error: tls: revoked certificate"},
		doubt:     "an expired certificate, an unknown authority, a wrong name, a wrong key usage",
		when:      running,
	}}
}

// authSigns tell why etcd does not accept a user.
func authSigns() []sign {
	return []sign{{
		cause: cause{"jwt-key-differs", inRequest, "Members sign tokens with different keys, so one refuses those of another, or those from before a change of the key.",
			advice("Give every member the same priv-key, pub-key and sign-method in --auth-token, and restart them one at a time. Keep the key across upgrades. Then restart the clients that hold an old token.")},
		elsewhere: []string{"verification error", "signature is invalid", "invalid signing method"},
		when:      serving, only: saying("JWT", "jwt"),
	}, {
		cause: cause{"token-invalid", inClient, "A client's token has expired, or dates from before a restart or a change of users and roles.",
			advice("A client with a user name and password logs in again by itself. If this goes on, update or restart that client, raise --auth-token-ttl, or use --auth-token=jwt, whose tokens outlast a restart.")},
		phrases:   []string{"invalid auth token", "failed to parse a JWT token", "claims from a JWT token", "claims from jwt token", "revision in header is old", "revision of auth store is old", "request auth revision is less"},
		elsewhere: []string{"invalid JWT token", "failed to parse jwt token"},
		when:      refusal, least: 5,
	}, {
		cause: cause{"auth-failed", inRequest, "A client logs in with a wrong user name or password.",
			advice("Correct the client's --user. A password in the environment or a chart counts only when the user is first made: change it with `etcdctl user passwd`.")},
		phrases:   []string{"authentication failed, invalid user ID", "invalid authentication was requested", "password was given for no password user", "incorrect password", "malformed basic auth encoding"},
		elsewhere: []string{"authentication failed, invalid password"},
		when:      refusal,
	}, {
		cause: cause{"auth-missing", inRequest, "Authentication is enabled, and a client names no user.",
			advice("Give the client --user, or a certificate whose common name is a user. The HTTP gateway takes only tokens, and a certificate without a common name.")},
		phrases: []string{"user name is empty", "ignoring common name in gRPC-gateway", "CommonName of client sending a request against gateway"},
		when:    refusal,
	}, {
		cause: cause{"auth-denied", inRequest, "The user has no role that allows the request.",
			advice("As root, read `etcdctl user get USER --detail`, and grant what is missing with `etcdctl role grant-permission`. With a client certificate, its common name is the user.")},
		phrases: []string{"etcdserver: permission denied", "auth: permission denied", "cannot find a user for permission check", "user doesn't exist", "requested for non-existing user", "invalid access for ", "does not have root role for resource"},
		when:    refusal,
	}, {
		cause: cause{"auth-needs-root", inRequest, "Authentication needs a user named root with the role root.",
			advice("Run `etcdctl user add root` and `etcdctl user grant-role root root`, and keep both while authentication is on.")},
		phrases: []string{"root user does not exist", "root user does not have root role", " 'root' user", "'root' role", "invalid auth management"},
		when:    refusal,
	}, {
		cause: cause{"host-not-allowed", inRequest, "etcd refuses a plain HTTP request, because its Host header is not in --host-whitelist.",
			advice("Add the name that the client dials to --host-whitelist, or serve over TLS.")},
		phrases: []string{"to prevent DNS rebinding attacks"},
		when:    refusal,
	}}
}
