package world

import (
	"github.com/etcdsim/etcdsim/internal/world/cluster"
)

// A Task is a request of etcd's maintenance API.
type Task string

// The tasks.
const (
	TaskDefrag   Task = "defrag"
	TaskCompact  Task = "compact"  // to the member's revision, on the disk too
	TaskSnapshot Task = "snapshot" // read one, check its checksum, and drop it
	TaskHash     Task = "hash"
	TaskAlarm    Task = "alarm"  // raise the alarm for lack of space
	TaskDisarm   Task = "disarm" // end every such alarm
)

// Maintain has the member on host carry out a task, and waits up to 5 s for that. Like an
// assertion, it gets past every fault of the network.
func (w *World) Maintain(host string, task Task) error {
	return w.cluster.Maintain(host, cluster.Task(task))
}

// DemandShutdowns makes [World.Err] report a member that has to be killed because it is
// still running 90 s after it was told to stop, unless it is paused or its disk is slow.
func (w *World) DemandShutdowns() { w.hosts.DemandShutdowns() }
