package diagnose

import "github.com/etcdsim/etcdsim/internal/etcd/etcdlog"

// hostSigns are errors of the operating system, which any message may wrap.
func hostSigns() []sign {
	return []sign{{
		cause: cause{"disk-full", inIdentity, "The disk that holds the data directory is full.",
			advice("Free some space, but touch nothing in the data directory. Then start the member again.")},
		elsewhere: []string{"no space left on device", "disk quota exceeded"},
	}, {
		cause: cause{"disk-error", inIdentity, "The disk that holds the data directory fails.",
			repair{first: advice("Repair the disk and start the member again, which loses nothing. If it needs a new disk, make the copy there:")}},
		elsewhere: []string{"input/output error", "structure needs cleaning", "stale NFS file handle", "stale file handle"},
	}, {
		cause: cause{"disk-read-only", inIdentity, "A file system that etcd writes to is read-only.",
			advice("Read the kernel's log: Linux makes a file system read-only after errors of its disk. Otherwise mount the volume for writing, or allow the path in the unit's ReadWritePaths=.")},
		elsewhere: []string{"read-only file system"},
	}, {
		cause: cause{"file-system-unfit", inConfig, "The data directory's file system cannot lock or map the database, as with some network and shared folders.",
			advice("Stop the member, and move the whole data directory to a local disk or a block volume.")},
		elsewhere: []string{"no locks available", "invalid argument", "no such device", "function not implemented"},
		only:      saying("open database", "open db", "cannot open", "bbolt"),
	}, {
		cause: cause{"too-many-files", inFault, "etcd has used up the files and connections that it may have open, or nearly so.",
			advice("Raise the limit (LimitNOFILE= in a unit, --ulimit nofile= in Docker) and restart the member. Find the client that holds the most connections with `ss -tn sport = :2379`: one that never closes them fills any limit.")},
		phrases:   []string{"80% of file descriptors are used", "file descriptor limit of etcd process is too low"},
		elsewhere: []string{"too many open files", "80% of the file descriptor limit is used"},
		when:      serving,
	}, {
		cause: cause{"out-of-memory", inIdentity, "etcd needs more memory than its host or its container allows.",
			advice("Raise the limit: a member maps its whole database, and holds recent log entries and each answer in memory. Once it runs, lower --snapshot-count, and have clients read large ranges in pages.")},
		elsewhere: []string{"runtime: out of memory", "fatal error: out of memory", "cannot allocate memory", "OOMKilled", "Out of memory: Kill", "out of memory: Kill", "killed by the OOM killer"},
	}}
}

// dataSigns tell of a data directory that etcd cannot use.
func dataSigns() []sign {
	return []sign{{
		cause: cause{"data-dir-locked", inConfig, "Another process holds the data directory, most often an etcd that still runs.",
			advice("Find it with `fuser -v DIR/member/snap/db`, and stop it with SIGTERM, or give each member a --data-dir of its own. Leave the files alone: the lock ends with its process.")},
		phrases:   []string{"db file is flocked by another process", "fileutil: file already locked", "timed out waiting to acquire lock"},
		elsewhere: []string{"another etcd process is using", "another etcd process is running"},
		doubt:     "a second etcd, a backup tool, a very large database that is slow to open",
		atInfo:    true,
	}, {
		cause: cause{"data-dir-of-proxy", inConfig, "The data directory holds a directory named proxy, which the v2 proxy of an older release made.",
			advice("Stop etcd, and move DIR/proxy to another place. It holds only a list of peers. Leave DIR/member alone.")},
		phrases: []string{"invalid datadir", "v2 http proxy has already been deprecated"},
	}, {
		cause: cause{"backend-behind-snapshot", inIdentity, "The database file is missing or older than the last raft snapshot.",
			repair{first: advice("Check how it last stopped, and whether member/snap/db was moved. If the file cannot be put back:")}},
		phrases:   []string{"failed to recover v3 backend from snapshot", "failed to find database snapshot file", "of the backend is missing", "does not match with snapshot", "is older than snapshot index", "failed to find [SNAPSHOT-INDEX].snap.db"},
		elsewhere: []string{"recovering backend from snapshot error"},
		doubt:     "writes lost in a power cut, a deleted or replaced database file, alarms listed on a release before 3.5.5",
	}, {
		cause: cause{"snapshot-damaged", inIdentity, "A raft snapshot in member/snap is damaged.",
			repair{first: advice("etcd renames such a file and tries the one before it. If the member then does not start:")}},
		phrases:   []string{"snap: crc mismatch", "snap file is corrupt", "snap: empty snapshot", "failed to read a snap file", "failed to read empty snapshot", "failed to unmarshal snappb.Snapshot", "failed to unmarshal raftpb.Snapshot", "renamed to a broken snap file", "failed to recover from snapshot", "failed to find the match snapshot record"},
		elsewhere: []string{"corrupted snapshot file", "unexpected empty snapshot"},
	}, {
		cause: cause{"wal-damaged", inIdentity, "The write-ahead log is damaged or incomplete.",
			repair{first: advice("If files of member/wal were moved, put them back. Otherwise:")}},
		phrases:   []string{"crc mismatch", "wal: file not found", "wal: snapshot not found", "cannot be repaired", "failed to repair WAL", "max entry size limit exceeded", "wal: slice bounds out of range", "do not increase continuously", "wal: conflicting metadata found", "wal: snapshot mismatch", "unexpected block type", "adjusted commit index", " state.commit ", "failed to parse WAL name"},
		elsewhere: []string{"read wal error", "WAL error ("},
	}, {
		cause: cause{"wal-damaged", inIdentity, "The write-ahead log is damaged: a record in it cannot be decoded.",
			repair{}},
		elsewhere: []string{"proto: ", "unexpected EOF"},
		only:      isWALError,
	}, {
		cause: cause{"db-damaged", inIdentity, "The database file, member/snap/db, is damaged.",
			repair{first: advice("Check the kernel's log for errors of the disk, and that no cache or --unsafe-no-fsync lets it lose synced writes. Then:")}},
		phrases:   []string{"failed to get all reachable pages", "invalid page type", "Page expected to be", "has unexpected type/flags", "already freed", "above high water mark", "invalid freelist page", "from a non-freelist page", "cannot free page 0 or 1", "invalid page allocation", "invalid meta pages", "meta pages are invalid", "zero-length inode key", "zero-length node key", "put: zero-length", "misplaced bucket header", "unexpected bucket header flag", "inline bucket non-zero page access", "for an inline bucket", "detected duplicated free", "detected overlapped free", "circular dependency occurred", "leading element count", "inode overflow", "invalid childAt", "parent must have at least 2 children", "expected branch node", "expected leaf node", "was allocated by the same transaction", "is out of sync with free pages map", "file size too small", "failed to find a bucket", "failed to unmarshal mvccpb.KeyValue", "range failed to find revision pair", "failed to Unmarshal lease proto", "lease ID must be 8-byte", "failed to unmarshal 'authpb.", "couldn't read members from backend", "Cannot unmarshal confState", "invalid revision length", "invalid separator in bucket key", "failed to unmarshal lease proto item", "failed to unmarshal downgrade information", "unexpected number of key"},
		elsewhere: []string{"cannot unmarshal event", "range cannot find rev"},
		doubt:     "a power cut on a disk that does not keep what it has synced, a failing disk or memory, a copy taken while etcd ran, and seldom a bug of bbolt",
	}, {
		cause: cause{"db-damaged", inIdentity, "The database file, member/snap/db, is damaged: its first pages are not those of a database.",
			repair{}},
		phrases: []string{"invalid database", "checksum error", "version mismatch"},
		only:    saying("open database", "open db", "cannot open", "bbolt", "Error: "),
	}, {
		cause: cause{"member-table-damaged", inIdentity, "The stored member table does not fit the raft log.",
			repair{first: advice("If files of the data directory come from different members or times, put the right ones back. Otherwise:")}},
		phrases:   []string{"failed to update; member unknown", "members in v2store doesn't match v3store", "failed to nodeToMember", "member should always have some peer url"},
		elsewhere: []string{"error updating attributes of unknown member"},
		doubt:     "a database that was replaced beside an old WAL, a table that an older release left wrong, a bug of this release",
	}, {
		cause: cause{"forced-learner", inIdentity, "The raft log leaves the cluster without a voter, as when a learner is made to found a new cluster.",
			repair{first: advice("Take --force-new-cluster away, and leave it to a voter if one has survived.")}},
		phrases: []string{"removed all voters"},
	}, {
		cause: cause{"data-inconsistent", inIdentity, "Members hold different data at the same revision. With the CORRUPT alarm raised, the cluster refuses requests.",
			repair{first: advice("Run `etcdctl endpoint hashkv --cluster --rev=REVISION` with a revision that all have. The member that differs from the majority has to join anew, and if it leads, move the leadership away first. Run the latest patch release, as 3.5.0 to 3.5.2 can lose a write in a crash. For that member take these steps, and then run `etcdctl alarm disarm`:")}},
		phrases:   []string{"found data inconsistency with peers", "found different hash values", "found hash mismatch", "Detected compaction hash mismatch", "same compact revision then hashes must match", "revision from follower must be less", "etcdserver: corrupt cluster", "checkInitialHashKV failed"},
		elsewhere: []string{"alarm:CORRUPT", "ALARM CORRUPT", "alarm CORRUPT raised", "alarm activated: CORRUPT"},
		when:      refusal,
	}, {
		cause: cause{"backup-damaged", inRequest, "The snapshot file lacks its checksum, or does not fit it.",
			advice("A file copied from member/snap/db has none, and needs --skip-hash-check. One from `etcdctl snapshot save` was cut short or changed, so use another. Keep all data directories as they are until a snapshot has been accepted.")},
		phrases: []string{"snapshot missing hash", "expected sha256", "sha256 checksum not found"},
		when:    refusal,
	}, {
		cause: cause{"data-dir-not-empty", inRequest, "A snapshot is unpacked only into a directory that is new or empty.",
			advice("Name a new directory with --data-dir, and point etcd at that. Keep the old one until the cluster serves again.")},
		phrases:   []string{"not empty or could not be read"},
		elsewhere: []string{`" exists`},
		when:      refusal, only: saying("data-dir"),
	}}
}

// isWALError reports whether etcd ends with a line about its WAL.
func isWALError(l etcdlog.Line) bool { return isFatal(l) && saying("WAL", "wal: ", "walpb")(l) }

// versionSigns tell of releases that do not fit each other, or their data.
func versionSigns() []sign {
	return []sign{{
		cause: cause{"downgrade-refused", inRequest, "etcd refuses the downgrade request.",
			advice("Name the minor release just below the cluster version, as in `etcdctl downgrade validate 3.5`. Only one downgrade can be under way, and `etcdctl downgrade cancel` ends it.")},
		phrases: []string{"invalid downgrade target", "reject downgrade request", "downgrade job in progress", "no inflight downgrade job", "wrong downgrade target version format", "Cannot downgrade from"},
		when:    refusal,
	}, {
		cause: cause{"data-too-old", inIdentity, "The data has no storage version, which 3.5 writes with its first snapshot.",
			advice("Keep the data as it is, and start the release that last ran on it. Upgrade by one minor release at a time, and let 3.5 take a raft snapshot before you go on. If the last start failed while it was making the directory, read the log of that start.")},
		phrases: []string{"cannot detect storage schema version", "failed to detect storage version. Please"},
	}, {
		cause: cause{"data-too-new", inIdentity, "An older release was started on data that a newer one has written, and the cluster was not downgraded first.",
			advice("Start the newer release again, which loses nothing. To go back, save a snapshot and run `etcdctl downgrade enable` with the older version, wait until each member reports that storage version, and then change one member at a time. Clusters before 3.5 cannot be downgraded.")},
		phrases:   []string{"server version is lower than determined cluster version", "Failed to validate schema", "cannot downgrade storage", "hanging major storage version", "not allowed to join when downgrade is enabled"},
		elsewhere: []string{"cluster cannot be downgraded"},
	}, {
		cause: cause{"data-too-new", inIdentity, "An older release was started on data that a newer one has written, and the cluster was not downgraded first.",
			advice("Start the newer release again, which loses nothing. To go back, save a snapshot and run `etcdctl downgrade enable` with the older version, wait until each member reports that storage version, and then change one member at a time.")},
		phrases: []string{" is not supported"},
		only:    saying(`version "3.`, `version \"3.`),
	}, {
		cause: cause{"v2-data", inIdentity, "The data holds keys or requests of the v2 API, which 3.6 and later refuse.",
			advice("Keep the data as it is, and start 3.5 on it again. Save a snapshot, move what clients still need to the v3 API, and drop --enable-v2. `etcdutl check v2store` tells when the member is ready for the upgrade.")},
		phrases: []string{"detected disallowed custom content in v2store", "illegal v2store content", "detected disallowed v2 WAL", "unexpected non-metadata legacy v2 request"},
	}, {
		cause: cause{"version-mismatch", inIdentity, "The members' releases are too far apart.",
			advice("Save a snapshot. Then upgrade or downgrade by one minor release at a time, on every member.")},
		phrases: []string{"incompatible with current running cluster", "server version incompatibility", "cluster version of remote member is not compatible", "remote version is too low", "local version is too low", "failed version compatibility check", "failed to check version compatibility"},
		when:    running,
	}}
}
