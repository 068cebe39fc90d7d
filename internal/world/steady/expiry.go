package steady

import (
	"net/url"
	"slices"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/world/pki"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// certificateLasts returns how long the certificate that a flag names is still valid by its
// host's clock. That is negative if it has expired, and zero if there is none.
func certificateLasts(sv *supervise.Supervisor, r *supervise.Run, flag string) time.Duration {
	cfg := r.Config()
	if cfg.Get(flag) == "" {
		return 0
	}
	data, _ := sv.Files.ReadFile(r.Host.File(cfg.Dir, cfg.Get(flag))) // a file that is gone holds none
	expiry, ok := pki.Expiry(data)
	if !ok {
		return 0
	}
	if calendar, ok := sv.Engine.(engine.Calendar); ok {
		return expiry.Sub(calendar.DateOn(r.Host.Name))
	}
	return time.Until(expiry)
}

// turnsClientsAway reports whether a member offers clients nothing but TLS with a certificate that has expired.
func turnsClientsAway(sv *supervise.Supervisor, r *supervise.Run) bool {
	plain := func(u *url.URL) bool { return u.Scheme != "https" }
	return !slices.ContainsFunc(r.Config().AdvertisedURLs(etcdconf.Client), plain) && certificateLasts(sv, r, "cert-file") < 0
}
