// Package lockstep lets a simulated process be an OS process of its own: a guest. That gives
// it its own package variables, and lets it be built from other modules than the world.
//
//	world ── the time, and replies ──────────► guest (runs until it is idle)
//	      ◄── requests, and its next timer ───
//
// The two pass one turn back and forth, so only one of them ever runs, and a run still replays.
// In the world the guest has a stand-in, an ordinary simulated process that does what it asks.
// So kills, pauses and faults of the network and the disk need nothing new.
//
// Each turn waits for the kernel's scheduler, so turns are kept few. Output, and a write that
// fits a socket's buffer, need no answer. Deadlines and the environment stay in the guest.
//
// A guest never opens a path. It gets the descriptor that its stand-in has opened, and uses that
// only to read, map and lock.
//
// This package holds the messages, and in the guest_*.go files the guest's side. The world's side
// is in package sim. It imports only the standard library, as the build links a copy of it into
// users' programs, and initialises it before any of their packages.
package lockstep
