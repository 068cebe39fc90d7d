package outcome

// The guarantees that a load checks. A cause's subject is then the symptom.
const (
	Serializability   Kind = "serializability" // each answer is right for its revision
	Linearizability   Kind = "linearizability" // a request sees all that was seen before it was sent
	Revisions         Kind = "revisions"       // each write makes the next one, on every member
	Durability        Kind = "durability"
	Compaction        Kind = "compaction"
	Requests          Kind = "requests" // the valid ones are accepted, and no others
	WatchOrdered      Kind = "watch ordered"
	WatchUnique       Kind = "watch unique"
	WatchReliable     Kind = "watch reliable"
	WatchAtomic       Kind = "watch atomic"
	WatchResumable    Kind = "watch resumable"
	WatchBookmarkable Kind = "watch bookmarkable"
	WatchPrevious     Kind = "watch previous value"
	Leases            Kind = "leases"
	Locks             Kind = "locks"
	Permissions       Kind = "permissions"
	Liveness          Kind = "liveness"
)

// IsOfWatches reports whether the kind is a guarantee of watches.
func (k Kind) IsOfWatches() bool {
	switch k {
	case WatchOrdered, WatchUnique, WatchReliable, WatchAtomic, WatchResumable, WatchBookmarkable, WatchPrevious:
		return true
	}
	return false
}

// The other failures of loads and harsh chaos.
const (
	IdleLoad        Kind = "idle-load" // it has checked nothing
	DamagedSnapshot Kind = "damaged-snapshot"
	HungShutdown    Kind = "hung-shutdown"
)
