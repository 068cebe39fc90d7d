package main

import (
	"errors"
	"fmt"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/build/worldbuild"
	"github.com/etcdsim/etcdsim/reports"
)

// An exitCode that is higher outranks a lower one.
type exitCode int

const (
	exitPassed exitCode = iota
	exitFailed
	exitBadInput
	exitHarness
	exitInterrupted exitCode = 130
)

// An exitError ends the command with a code. Any other error is bad input.
type exitError struct {
	code exitCode
	err  error // nil if all has been said
}

func (e exitError) Error() string { return fmt.Sprintf("exit status %d: %v", e.code, e.err) }
func (e exitError) Unwrap() error { return e.err }

// exit returns the error for a command that has said all there is to say.
func (code exitCode) exit() error {
	if code == exitPassed {
		return nil
	}
	return exitError{code: code}
}

func exitCodeOf(outcome reports.Outcome) exitCode {
	switch {
	case outcome.Status == reports.Fail:
		return exitFailed
	case outcome.Status != reports.Error:
		return exitPassed
	case outcome.BadInput:
		return exitBadInput
	}
	return exitHarness
}

// harnessFault marks err as ours, unless it is about an etcd or a program that the user named.
func harnessFault(err error) error {
	var unavailable *etcdmod.UnavailableError
	if err == nil || errors.As(err, &unavailable) || errors.As(err, new(worldbuild.InputError)) {
		return err
	}
	return exitError{exitHarness, err}
}
