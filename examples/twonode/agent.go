package twonode

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"
)

// Etcd is the etcd process of the agent's own node.
type Etcd interface {
	// Start returns at once. flags replace those of the node's configuration.
	Start(flags ...string) error
	// Stop waits for the exit.
	Stop() error
	Running() bool
}

// A Form is a version of the agent's rules. Each has the changes of those before it.
type Form int

// The forms.
const (
	Reported Form = iota // with the race
	Upstream             // with the changes that its maintainers made later
	Fixed                // with what is missing from those
)

// An Agent starts, monitors and stops the etcd of one node.
type Agent struct {
	Form       Form
	Self, Peer Node
	DataDir    string
	Etcd       Etcd
	Manager    *Client
}

const learnerPoll = 5 * time.Second

// errNotYet declines a start without failing it.
var errNotYet = errors.New("the peer may have the newer data")

// start takes the first rule that fits. peer is its state in this round.
func (a *Agent) start(ctx context.Context, peer State) error {
	peerActive := a.counts(peer)
	if a.Form >= Upstream && !peerActive {
		if err := a.Manager.set(learnerNode, ""); err != nil {
			return err
		}
	}
	attrs, err := a.Manager.attributes()
	if err != nil {
		return err
	}
	iForce, peerForces := attrs[forceNewCluster.of(a.Self)] != "", attrs[forceNewCluster.of(a.Peer)] != ""
	mine, theirs := attrs.revision(a.Self), attrs.revision(a.Peer)
	switch {
	case iForce && !peerForces:
		return a.force(ctx)
	case peerForces && !iForce:
		return a.learn(ctx)

	case peerActive && attrs[learnerNode] == a.Peer.Name,
		peerActive && attrs[standaloneNode] == a.Self.Name && a.Form >= Upstream:
		return a.launch(ctx)
	case peerActive:
		return a.learn(ctx)

	case peer == Stopping && a.Form >= Fixed:
		return errNotYet // the peer has yet to save its revision
	case peer != Starting && mine < theirs:
		return errNotYet
	case peer != Starting, mine > theirs:
		return a.force(ctx)
	case mine < theirs:
		return a.learn(ctx)
	}
	return a.launch(ctx)
}

// counts reports whether a peer in that state is taken to be active.
func (a *Agent) counts(peer State) bool {
	return peer == Active || peer == Stopping && a.Form == Reported
}

func (a *Agent) force(ctx context.Context) error {
	if err := a.launch(ctx, "--force-new-cluster", "--initial-cluster="+a.Self.Name+"="+a.Self.peerURL()); err != nil {
		return err
	}
	if err := a.Self.addLearner(ctx, a.Peer); err != nil {
		return err
	}
	return a.Manager.set(learnerNode, a.Peer.Name)
}

// learn holds the race: learner_node says that this node was added once, and is
// read as saying that the voter serves.
func (a *Agent) learn(ctx context.Context) error {
	log.Print("waiting to be named the learner")
	for {
		attrs, err := a.Manager.attributes()
		if err != nil {
			return err
		}
		if attrs[learnerNode] == a.Self.Name {
			break
		}
		if err := sleep(ctx, learnerPoll); err != nil {
			return fmt.Errorf("waiting to be named the learner: %w", err)
		}
	}
	aside := fmt.Sprintf("%s.%d", a.DataDir, time.Now().Unix())
	if err := os.Rename(a.DataDir, aside); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return a.launch(ctx, "--initial-cluster-state=existing")
}

// launch starts etcd, and waits until it answers.
func (a *Agent) launch(ctx context.Context, flags ...string) error {
	log.Print("starting etcd ", flags)
	if err := a.Etcd.Start(flags...); err != nil {
		return err
	}
	for sleep(ctx, time.Second) == nil {
		if !a.Etcd.Running() {
			return errors.New("etcd has exited")
		}
		if _, err := a.Self.status(ctx); err == nil {
			return nil
		}
	}
	return errors.New("etcd does not answer")
}

// monitor returns an error to ask for a restart.
func (a *Agent) monitor(ctx context.Context, peer State) error {
	if !a.Etcd.Running() {
		return errors.New("etcd has exited")
	}
	status, err := a.Self.status(ctx)
	switch {
	case err == nil && status.IsLearner && a.Form >= Fixed:
		// It may lack writes that the voter acknowledged, so it waits for the voter.
	case err == nil && status.Leader != 0:
		if err := a.tendPeer(ctx); err != nil {
			log.Print("left for the next monitor: ", err)
		}
	case !a.counts(peer):
		return errors.Join(errors.New("no leader and no peer"),
			a.Manager.set(forceNewCluster.of(a.Self), "true"), a.Manager.set(standaloneNode, a.Self.Name))
	}
	return nil
}

// tendPeer takes the peer one step toward being a voter.
func (a *Agent) tendPeer(ctx context.Context) error {
	peer, err := a.Self.member(ctx, a.Peer)
	switch {
	case err != nil:
		return err
	case peer == nil:
		if err := a.Self.addLearner(ctx, a.Peer); err != nil {
			return err
		}
		return a.setRoles(a.Self.Name, a.Peer.Name)
	case peer.IsLearner && a.Form >= Upstream:
		if err := a.Manager.set(learnerNode, a.Peer.Name); err != nil {
			return err
		}
	}
	switch {
	case peer.Name == "": // it has not started
		return nil
	case peer.IsLearner:
		// A node that stays standalone until the next monitor would stop without
		// leaving, and take the quorum with it.
		if err := a.Self.promote(ctx, peer.ID); err != nil || a.Form < Fixed {
			return err
		}
	}
	return a.setRoles("", "")
}

func (a *Agent) setRoles(standalone, learner string) error {
	return errors.Join(a.Manager.set(standaloneNode, standalone), a.Manager.set(learnerNode, learner))
}

// stop ends etcd whether or not it could leave the cluster first.
func (a *Agent) stop(ctx context.Context, peer State) error {
	if a.Etcd.Running() {
		if err := a.leave(ctx, peer); err != nil {
			log.Print("could not leave the cluster: ", err)
		}
	}
	if a.Form >= Upstream {
		if err := a.Manager.set(learnerNode, ""); err != nil {
			log.Print(err)
		}
	}
	return a.Etcd.Stop()
}

func (a *Agent) leave(ctx context.Context, peer State) error {
	status, err := a.Self.status(ctx)
	if err != nil {
		return err
	}
	if err := a.Manager.set(revision.of(a.Self), fmt.Sprint(status.RaftIndex)); err != nil {
		return err
	}
	attrs, err := a.Manager.attributes()
	if err != nil || attrs[standaloneNode] == a.Self.Name || a.Form >= Upstream && peer != Active {
		return err
	}
	return a.Self.remove(ctx, status.Header.MemberId)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
