package reports

import (
	"strings"
	"time"
)

// A Failure is one thing that "etcdsim survive" does to a deployment.
type Failure string

// The failures.
const (
	Crash               Failure = "crash"
	PowerLoss           Failure = "power-loss"
	PowerLossPair       Failure = "power-loss-pair"
	PowerLossAll        Failure = "power-loss-all"
	Isolation           Failure = "isolation"
	LostDisk            Failure = "lost-disk"
	SlowDisk            Failure = "slow-disk"
	NewAddress          Failure = "new-address"
	RebootDNSDown       Failure = "reboot-dns-down"
	RebootDNSDownAll    Failure = "reboot-dns-down-all"
	ExpiredCertificates Failure = "expired-certificates"
)

// Failures returns every failure, in the order of the table.
func Failures() []Failure {
	return []Failure{
		Crash, PowerLoss, PowerLossPair, PowerLossAll, Isolation, LostDisk, SlowDisk, NewAddress,
		RebootDNSDown, RebootDNSDownAll, ExpiredCertificates,
	}
}

// StrikesAll reports whether the failure strikes every host at once.
func (f Failure) StrikesAll() bool {
	return f == PowerLossAll || f == RebootDNSDownAll || f == ExpiredCertificates
}

// A Survival is what "etcdsim survive" found out about one scenario.
type Survival struct {
	Scenario string // the path of the file
	Etcd     string
	Seed     uint64
	Members  []string      // their hosts
	Lasts    time.Duration // each failure
	Patience time.Duration // how long the cluster then had to come back
	Rows     []SurvivalRow
	Guesses  []string // those of an import, on which the rows rest
	Untried  []string // each says which failures were left out, and why
}

// A SurvivalRow is one failure and what came of it. Its JSON form is a line of "survive --json".
type SurvivalRow struct {
	Failure Failure  `json:"failure"`
	Hosts   []string `json:"hosts"`
	Program string   `json:"program,omitempty"` // the service that crashed, if it is not the member
	// WriteOutageSeconds is the longest time in which no member acknowledged a write.
	// Unless WritesResumed, it lasted to the end of the run.
	WriteOutageSeconds float64 `json:"write_outage_seconds"`
	WritesResumed      bool    `json:"writes_resumed"`
	// Recovered says that all members and services came back with nobody's help.
	Recovered  bool   `json:"recovered"`
	Writes     int    `json:"writes"`      // acknowledged
	LostWrites int    `json:"lost_writes"` // of those
	Cause      string `json:"cause,omitempty"`
	// Diagnosis is the rule behind Cause, with its evidence and cure, if one fits.
	Diagnosis *Diagnosis `json:"diagnosis,omitempty"`
	// Error says why the run has no verdict. The figures then mean nothing.
	Error string `json:"error,omitempty"`
	File  string `json:"file,omitempty"` // where the row was saved as a scenario
}

// Name tells a row from the others of its table, as in "power-loss-n1". It is safe in a file's name.
func (r SurvivalRow) Name() string {
	parts := []string{string(r.Failure)}
	if r.Program != "" {
		parts = append(parts, r.Program)
	}
	if !r.Failure.StrikesAll() {
		parts = append(parts, r.Hosts...)
	}
	return strings.Join(parts, "-")
}
