// Package sched is the door to the patched runtime. In a world, which is built
// with the tag etcdsim_world and the overlay, it passes each call on. In any
// other build it only lets package sim compile, and InWorld is false.
package sched
