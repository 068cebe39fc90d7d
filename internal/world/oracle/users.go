package oracle

import "github.com/etcdsim/etcdsim/internal/world/outcome"

// Users is an oracle of the user's.
type Users struct {
	Name   string
	Check  func() error
	AtOnce bool // it does not wait for the judge to be active
}

// Add adds a check of the user's, which each inspection calls.
func (j *Judge) Add(o Users) {
	j.mu.Lock()
	j.users = append(j.users, o)
	j.mu.Unlock()
	if o.AtOnce {
		j.keepLooking()
	}
}

func (j *Judge) askUsers() {
	j.mu.Lock()
	users, active := j.users, j.active
	j.mu.Unlock()
	for _, o := range users {
		if active || o.AtOnce {
			j.ask(o)
		}
	}
}

func (j *Judge) ask(o Users) {
	err := outcome.Failf("it ended its goroutine") // stays if the check calls runtime.Goexit, as World.Must does
	defer func() {
		if err != nil && !outcome.Fatal(err) {
			err = outcome.Cause{Kind: outcome.UsersOracle, Subject: o.Name, Quote: err.Error()}.Failf("%w", err)
		}
		j.record(o.Name, err)
	}()
	err = o.Check()
}
