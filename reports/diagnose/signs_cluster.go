package diagnose

// findData is the advice for a member whose data may only be mislaid.
const findData = advice("If its data is only mislaid, as on a volume that is not mounted, start it on that. Otherwise:")

// joinSigns are the ways in which a member and its cluster disagree.
func joinSigns() []sign {
	return []sign{{
		cause: cause{"already-bootstrapped", inIdentity, "The cluster knows this member as started, but its data directory is empty and its state is new.",
			repair{first: findData}},
		phrases: []string{"has already been bootstrapped"},
	}, {
		cause: cause{"data-lost", inIdentity, "The member came back under its old ID without log entries that it had acknowledged.",
			repair{first: findData}},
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
		phrases:   []string{"no match found for existing member"},
		elsewhere: []string{"unmatched member while checking PeerURLs"},
		doubt:     "a member added under another URL than it starts with (often port 2379), a peer's name that does not resolve",
	}, {
		cause: cause{"member-removed", inIdentity, "The member runs under an ID that the cluster has removed.",
			repair{first: advice("Search its peers' logs for \"removed member\" to see when that happened. To bring it back:")}},
		phrases: []string{"has been permanently removed from the cluster", "data-dir used by this member must be removed"},
		doubt:   "a restart on old data after a removal, a stop hook that removes it, a peer that forced a new cluster, an old ID taken from a peer that lags",
	}, {
		cause: cause{"member-removed", inIdentity, "A peer still runs under an ID that the cluster has removed.",
			repair{first: advice("Stop that peer. To bring it back:")}},
		phrases:   []string{"rejected Raft message from removed member", "rejected stream from remote peer because it was removed"},
		elsewhere: []string{"reject message from removed member", "rejected the stream from peer"},
		when:      serving, least: 20,
	}, {
		cause: cause{"no-peer-serving", inProcess, "The member is set to join an existing cluster, but no peer gave it the member table.",
			advice("Read the \"failed to get cluster response\" lines before it. Start it again while a peer serves. State new is only for a cluster that has never held data.")},
		phrases: []string{"cannot fetch cluster info from peer urls"},
		doubt:   "peers that are down, every member set to existing, a firewall, DNS or TLS",
	}, {
		cause: cause{"learners-in-store", inIdentity, "The stored member table holds more learners than etcd allows.",
			learnerLimit{advice("If the cluster grew on 3.5.1 to 3.5.19, its promotions were not saved: run a late 3.5 before upgrading.")}},
		phrases: []string{"membership: too many learner members in cluster"},
	}, {
		cause: cause{"cluster-id-mismatch", inIdentity, "Members that dial each other belong to different clusters.",
			repair{first: advice("Compare initial-cluster and initial-cluster-token in the first start of each member. A member that was only given the wrong data directory needs just the right one. Otherwise:"), need: oneCluster}},
		phrases: []string{"cluster ID mismatch"},
		doubt:   "different member lists or tokens at the first start, incomplete or doubled SRV records, an added member started as new, an old data directory, one member restored alone",
		when:    running,
	}, {
		cause: cause{"member-id-mismatch", inAddress, "A member runs under another ID than its peers have for that URL.",
			advice("Compare its local-member-id with etcdctl member list, and check that no two peer URLs lead to one address.")},
		phrases:   []string{"failed to find remote peer in cluster", "ignored streaming request; ID mismatch", "rejected Raft message to mismatch member"},
		elsewhere: []string{"failed to find member"},
		doubt:     "two names with one address, a member added again that kept its old data, a join that is still under way",
		when:      running, least: 20,
	}, {
		cause: cause{"peer-url-stale", inAddress, "The host's address or name has changed, and the member table still holds the old one.",
			k3sReset{"Give the host the address that the table has for it again, and keep it fixed, which loses nothing. While other servers have a quorum, `etcdctl member update` can set the new one instead."}},
		elsewhere: []string{"not a member of the etcd cluster"},
		when:      running,
	}, {
		cause: cause{"discovery-token-used", inIdentity, "The discovery token has served another cluster or an earlier start, or two members have one name.",
			advice("If the member has run before, start it on its data directory: then it needs no discovery. For a new cluster, make a new token and give each member a --name of its own. A further member joins with member add.")},
		phrases:   []string{"discovery token was already used", "do not reuse discovery token", "has been registered with discovery service", "could not find valid cluster configuration", "duplicated name has already been registered", "discovery: cluster is full", "discovery cluster is full", "found duplicate peer from discovery", "discovery: found duplicate"},
		elsewhere: []string{"has previously registered with discovery service", "duplicated name has registered"},
	}}
}
