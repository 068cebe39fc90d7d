package oracle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdmodel"
	"github.com/etcdsim/etcdsim/internal/world/guarantee"
	"github.com/etcdsim/etcdsim/internal/world/history"
	"github.com/etcdsim/etcdsim/internal/world/outcome"
	"github.com/etcdsim/etcdsim/internal/world/traffic"
)

// CheckLoad judges what the clients of a load saw, whether or not the judge is active. Its
// error holds a cause for each guarantee that was broken. hostOf names the host of a member ID.
func CheckLoad(report traffic.Report, hostOf func(member uint64) string) error {
	var breaches []error
	var blind error
	for _, epoch := range report.Epochs {
		if epoch.LogErr != nil {
			blind = outcome.Badf("the load cannot be checked, as %w; after a restored snapshot or a purged WAL, use a bare \"load start\"", epoch.LogErr)
			continue
		}
		for _, breach := range guarantee.Check(epoch.History, etcdmodel.Replay(epoch.Log)) {
			breaches = append(breaches, breach.Err(hostOf))
		}
	}
	return cmp.Or(errors.Join(breaches...), blind)
}

// SumUp says how much a load has checked, and fails if that is nothing.
func SumUp(report traffic.Report) (string, error) {
	var total history.Tally
	for _, epoch := range report.Epochs {
		epoch.History.AddTo(&total)
	}
	text := fmt.Sprintf("%s: %s", strings.Trim(fmt.Sprint(report.Kinds), "[]"), total)
	checked := map[traffic.Kind]int{
		traffic.KV: total.Requests, traffic.Kubernetes: total.Requests, traffic.Watch: total.Events,
		traffic.Lease: total.LeaseOps, traffic.Lock: total.Holds, traffic.Auth: total.AsUsers,
	}
	idle := slices.DeleteFunc(slices.Clone(report.Kinds), func(kind traffic.Kind) bool { return checked[kind] > 0 })
	if len(idle) == len(report.Kinds) {
		return text, outcome.IdleLoad.Failf("the load did too little to check anything; give it more time, and members that answer\n%s", text)
	}
	for _, kind := range idle {
		text += fmt.Sprintf("\nthe kind %s did too little to check anything", kind)
	}
	if !report.Healed {
		text += "\nliveness was not checked, as a fault was in force or a member was down"
	}
	return text, nil
}
