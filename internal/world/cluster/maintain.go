package cluster

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/probe"
	"github.com/etcdsim/etcdsim/reports"
)

// A Task is a request of etcd's maintenance API.
type Task string

// The tasks.
const (
	Defragment Task = "defrag"
	Compact    Task = "compact" // to the member's revision
	Save       Task = "snapshot"
	Hash       Task = "hash"
	Alarm      Task = "alarm" // for lack of space
	Disarm     Task = "disarm"
)

// Tasks returns every task.
func Tasks() []Task { return []Task{Defragment, Compact, Save, Hash, Alarm, Disarm} }

// Maintain has the member on a host carry out a task, and waits for that.
func (c *Cluster) Maintain(host string, task Task) error {
	if !slices.Contains(Tasks(), task) {
		return outcome.Badf("unknown task %q; want one of %q", task, Tasks())
	}
	r, err := c.runningRun(host)
	if err != nil {
		return err
	}
	err = r.Probe.Call(probe.RequestLimit, func(ctx context.Context, conn *grpc.ClientConn) error { return carryOut(ctx, conn, task) })
	if errors.Is(err, errDamagedSnapshot) {
		// Whoever may ignore a refusal must not miss this.
		err = outcome.DamagedSnapshot.Failf("%s has sent %w", r.Service, err)
		c.sv.Abort(err)
		return err
	}
	if err != nil {
		why := probe.Explain(err)
		refusal := outcome.Cause{Kind: outcome.Refused, Subject: string(task), Quote: why}
		return unseenWithoutLogin(r, err, refusal.Failf("%s on %s: %s", task, host, why))
	}
	c.noteAlarms(host, task)
	return nil
}

// noteAlarms reports an alarm as a fault that is in force until it is disarmed.
func (c *Cluster) noteAlarms(host string, task Task) {
	event := func(kind reports.Kind, host string) {
		c.sv.Emit(reports.Event{Kind: kind, Fault: &reports.Fault{Area: string(faults.AreaDisk), Command: "maintain " + host + " alarm"}})
	}
	for _, h := range c.sv.Hosts() {
		switch raised := c.alarms.Get(h); {
		case task == Alarm && h.Name == host && !raised:
			c.alarms.Set(h, true)
			event(reports.KindFault, h.Name)
		case task == Disarm && raised:
			c.alarms.Set(h, false)
			event(reports.KindHeal, h.Name)
		}
	}
}

func carryOut(ctx context.Context, conn *grpc.ClientConn, task Task) (err error) {
	client := pb.NewMaintenanceClient(conn)
	switch task {
	case Defragment:
		_, err = client.Defragment(ctx, &pb.DefragmentRequest{})
	case Hash:
		_, err = client.HashKV(ctx, &pb.HashKVRequest{})
	case Save:
		err = save(ctx, client)
	case Disarm:
		err = disarm(ctx, client)
	case Compact, Alarm:
		var now *pb.RangeResponse
		if now, err = pb.NewKVClient(conn).Range(ctx, &pb.RangeRequest{Key: []byte("health"), Serializable: true}); err != nil {
			return err
		}
		if task == Compact {
			_, err = pb.NewKVClient(conn).Compact(ctx, &pb.CompactionRequest{Revision: now.Header.Revision, Physical: true})
		} else {
			_, err = client.Alarm(ctx, &pb.AlarmRequest{Action: pb.AlarmRequest_ACTIVATE, MemberID: now.Header.MemberId, Alarm: pb.AlarmType_NOSPACE})
		}
	}
	return err
}

var errDamagedSnapshot = errors.New("a snapshot that does not end with its own checksum")

// save reads a snapshot, checks it, and drops it.
func save(ctx context.Context, client pb.MaintenanceClient) error {
	stream, err := client.Snapshot(ctx, &pb.SnapshotRequest{})
	var data []byte
	for err == nil {
		var part *pb.SnapshotResponse
		part, err = stream.Recv()
		data = append(data, part.GetBlob()...)
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	end := max(0, len(data)-sha256.Size)
	if sum := sha256.Sum256(data[:end]); !bytes.Equal(sum[:], data[end:]) {
		return errDamagedSnapshot
	}
	return nil
}

// disarm leaves an alarm for corruption as it is: that is a finding.
func disarm(ctx context.Context, client pb.MaintenanceClient) error {
	raised, err := client.Alarm(ctx, &pb.AlarmRequest{Action: pb.AlarmRequest_GET, Alarm: pb.AlarmType_NOSPACE})
	for _, alarm := range raised.GetAlarms() {
		if err == nil {
			_, err = client.Alarm(ctx, &pb.AlarmRequest{Action: pb.AlarmRequest_DEACTIVATE, MemberID: alarm.MemberID, Alarm: alarm.Alarm})
		}
	}
	return err
}
