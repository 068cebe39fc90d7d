package script

import (
	"regexp"
	"strings"

	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/engine"
)

func versionCommands() []command {
	return []command{{
		name: "cluster-version", args: "HOSTS LINE", asserts: true, negatable: true,
		options: []option{{name: "downgrading", help: "A downgrade to LINE is under way. Without this, none may be."}},
		summary: "Checks that each member takes the cluster's version to be LINE, such as `3.6`, and has storage of that version.",
		detail:  "It reads the database files, so it needs no login, and lags by up to one `--backend-batch-interval`. The members must run.",
		parse: func(p *parser) action {
			hosts := p.next("HOSTS").hosts()
			opts := world.ClusterVersionOptions{Line: p.next("LINE").notHost().releaseLine(), Downgrading: p.has("downgrading")}
			return onHosts(hosts, func(w *world.World, hosts ...string) error { return w.ClusterVersion(opts, hosts...) })
		},
	}, {
		name: "downgrade enable", args: "HOST LINE", asserts: true, negatable: true,
		summary: "Makes one call to announce a downgrade to LINE, such as `3.6`.",
		detail: "It passes if that downgrade is under way already. Members may take the older release once `cluster-version -downgrading` holds. " +
			"It needs etcd 3.6 or later.",
		parse: func(p *parser) action {
			name, line := p.next("HOST").host(), p.next("LINE").notHost().releaseLine()
			return onHost(name, func(s *step, host string) error { return s.world.EnableDowngrade(host, line) })
		},
	}, {
		name: "downgrade cancel", args: "HOST", asserts: true, negatable: true,
		summary: "Makes one call to end a downgrade.",
		detail:  "It passes if none is under way.",
		parse:   withHost((*world.World).CancelDowngrade),
	}}
}

var releaseLine = regexp.MustCompile(`^v?3\.\d{1,3}(\.0)?$`)

// releaseLine reads the first two numbers of a release.
func (v value) releaseLine() string {
	line := strings.ToLower(v.string())
	if !releaseLine.MatchString(line) {
		v.wrong("a line of etcd with two numbers, such as 3.6")
	}
	return line
}

// version reads the name of an etcd, which is then fetched before the run.
func (v value) version() string {
	version := v.string()
	if strings.EqualFold(version, engine.DefaultVersion) {
		version = engine.DefaultVersion
	}
	v.p.result.versions = append(v.p.result.versions, version)
	return version
}
