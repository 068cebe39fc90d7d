package diagnose

// requestSigns are refusals, as the client sees them and as the member logs them.
func requestSigns() []sign {
	return []sign{{
		cause: cause{"unstarted-voters", inRequest, "etcd refuses the change because voters that were added earlier have never started.",
			guarded{advice("Start them first, and add further members as learners, which cost no quorum. If one will never start:"), dropMember}},
		phrases: []string{"not enough started members", "request; not enough healthy members", "started member will be less than quorum"},
		when:    refusal,
	}, {
		cause: cause{"reconfig-unhealthy", inRequest, "etcd refuses the change because this member has not been connected to enough voters for 5 seconds.",
			guarded{advice("Try again in 5 seconds. If that fails, check etcdctl endpoint health --cluster, and start the voter that is down. If it is lost for good:"), dropMember}},
		phrases:   []string{"etcdserver: unhealthy cluster", "reconfigure breaks active quorum"},
		elsewhere: []string{"not healthy for reconfigure"},
		doubt:     "a member that has only just joined or restarted, a voter that is down",
		when:      refusal,
	}, {
		cause: cause{"learner-not-in-sync", inRequest, "The learner cannot be promoted, because its log is behind the leader's.",
			advice("Check that the learner runs and reaches the leader, then try again.")},
		phrases: []string{"learner member which is in sync with leader", "learner is not ready"},
		doubt:   "a learner that has not started, one that cannot be reached, one that is still catching up",
		when:    refusal,
	}, {
		cause: cause{"too-many-learners", inRequest, "The cluster already has as many learners as it allows, by default one.",
			learnerLimit{guarded{advice("Promote the present learner first. If it is not wanted:"), dropMember}}},
		phrases: []string{"too many learner members in cluster"},
		when:    refusal,
	}, {
		cause: cause{"already-added", inRequest, "The member table already holds this peer URL.",
			guarded{advice("Read etcdctl member list: an add that timed out may have applied. If the entry is that of a member which is lost for good:"), dropMember}},
		phrases: []string{"Peer URLs already exists", "member ID already exist", "peerURL exists"},
		doubt:   "a repeat of an add that succeeded, an old member that was never removed",
		when:    refusal,
	}, {
		cause: cause{"learner-endpoint", inRequest, "The client asks a learner, which serves only status and serializable reads.",
			advice("Promote the learner, or take it out of the client's endpoints.")},
		phrases: []string{"rpc not supported for learner"},
		when:    refusal,
	}, {
		cause: cause{"member-unknown", inRequest, "The member table has no such ID.",
			advice("Take the ID, in hexadecimal, from `etcdctl member list`. A removal that timed out may have applied.")},
		phrases: []string{"etcdserver: member not found", "membership: ID not found"},
		when:    refusal,
	}, {
		cause: cause{"not-leader", inRequest, "Only the leader can hand the leadership over, and only to a voter.",
			advice("Find both in `etcdctl endpoint status --cluster`, and give the leader as the endpoint.")},
		phrases: []string{"etcdserver: not leader", "etcdserver: bad leader transferee", "no leader endpoint given"},
		when:    refusal, least: 5,
	}, {
		cause: cause{"srv-plain-discarded", inRequest, "etcdctl discards the http endpoints that it discovers, and then dials its default, 127.0.0.1:2379.",
			advice("Drop --insecure-discovery=false, or serve clients over TLS and publish _etcd-client-ssl._tcp.")},
		phrases: []string{"ignoring discovered insecure endpoint"},
		when:    refusal,
	}, {
		cause: cause{"v2-command", inRequest, "This etcdctl does not have the command. Those of the v2 API, such as set and ls, are gone.",
			advice("Use put and get, or see etcdctl help.")},
		elsewhere: []string{"Error: unknown command"},
		when:      refusal,
	}}
}

// limitSigns are refusals of requests that go past a limit.
func limitSigns() []sign {
	return []sign{{
		cause: cause{"quota-exceeded", inRequest, "The database outgrew its quota, and the NOSPACE alarm blocks writes until it is disarmed.",
			guarded{advice("Raise --quota-backend-bytes, restart each member, and run etcdctl alarm disarm. Or, if no client needs old revisions:"), dropHistory}},
		phrases:   []string{"database space exceeded", "exceeded backend quota", "ALARM NOSPACE", "etcdserver: no space"},
		elsewhere: []string{"alarm:NOSPACE", "alarm NOSPACE raised", "alarm activated: NOSPACE"},
		when:      refusal,
	}, {
		cause: cause{"request-too-large", inRequest, "A request or its answer is larger than a limit allows.",
			advice("Split the value or the transaction, or read the range in pages. Otherwise raise --max-request-bytes (1.5 MiB) or --max-txn-ops (128) on every member, and the client's own limit for messages.")},
		phrases:   []string{"etcdserver: request is too large", "too many operations in txn request"},
		elsewhere: []string{"message larger than max"},
		when:      refusal,
	}, {
		cause: cause{"overloaded", inClient, "Writes come faster than the members apply them, so etcd refuses further ones.",
			advice("Slow the client that writes most, or have it batch its writes. Compare etcd_server_proposals_committed_total with etcd_server_proposals_applied_total, and check the disk.")},
		phrases: []string{"etcdserver: too many requests", "would exceed uncommitted entry size limit"},
		doubt:   "too many writes, a slow disk, expensive requests that hold up the rest",
		when:    refusal,
	}, {
		cause: cause{"revision-compacted", inClient, "A client asks for a revision that compaction has dropped.",
			advice("Have the client read the present state, and watch from the revision of that answer. If it often falls behind, raise --auto-compaction-retention.")},
		phrases: []string{"required revision has been compacted"},
		when:    refusal, least: 5,
	}, {
		cause: cause{"revision-ahead", inRequest, "A client asks for a revision that the cluster has not reached.",
			advice("Restart the client if the cluster went back to a backup. Otherwise compare the revisions in `etcdctl endpoint status --cluster -w json`.")},
		phrases: []string{"required revision is a future revision"},
		doubt:   "a cluster that went back to a backup, a member that lags or has other data",
		when:    refusal, least: 5,
	}, {
		cause: cause{"lease-expired", inClient, "A client uses a lease that has expired or was revoked.",
			advice("Have the client take a new lease, and choose a TTL that outlasts its pauses and an election.")},
		phrases: []string{"requested lease not found"},
		when:    refusal, least: 5,
	}, {
		cause: cause{"watcher-slow", inClient, "A client of the gRPC proxy does not read its watch as fast as events come, so the proxy ends it.",
			advice("Have the client read without pause, or watch fewer keys.")},
		phrases: []string{"failed to put a watch response"},
		when:    refusal,
	}, {
		cause: cause{"client-pings", inRequest, "A client sends keepalive pings more often than etcd allows, so etcd closes its connection.",
			advice("Raise the client's keepalive time above --grpc-keepalive-min-time (5s), and let it ping only while it has a request or a watch open.")},
		elsewhere: []string{"too_many_pings"},
		when:      refusal,
	}}
}
