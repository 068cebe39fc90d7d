package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/search/fuzz"
	"github.com/etcdsim/etcdsim/internal/search/hunt"
)

func newHunt() *cobra.Command {
	var f fuzzFlags
	cmd := &cobra.Command{
		Use:   "hunt [flags]",
		Short: "Search an etcd for bugs, with clusters, loads and faults that the seed picks",
		Long: `Hunt needs no scenario. For each run it picks a cluster, its settings, a load and faults,
and checks etcd's guarantees. It writes each distinct failure as a short scenario that fails
under "etcdsim run". Ctrl-C ends the search and keeps what was found.`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("hunt takes no argument such as %q; name an etcd with --etcd, or search a scenario with \"etcdsim fuzz\"", args[0])
			}
			return nil
		},
		RunE: f.run,
	}
	f.register(cmd)
	cmd.Flags().Var(&f.from, "from", "also upgrade, roll back and downgrade between this release and --etcd")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.Flags().Lookup("seed").Usage = "begin with the seed `N`, not 1"
	return cmd
}

// A releaseFlag is a release that the simulator can run.
type releaseFlag struct{ version etcdconf.Version }

func (r *releaseFlag) String() string { return string(r.version) }
func (*releaseFlag) Type() string     { return "VERSION" }

func (r *releaseFlag) Set(text string) error {
	if _, ok := etcdmod.ParseRelease(text); !ok {
		return errors.New("want a release with three numbers, such as v3.6.18")
	}
	source, err := etcdmod.Parse(text)
	r.version = etcdconf.Version(source.Version)
	return err
}

// setups returns what makes up the hunt's scenarios.
func (f *fuzzFlags) setups(cmd *cobra.Command) (fuzz.Setups, error) {
	own := etcdconf.Version(f.opts.Runner.Version())
	if f.from.version == "" {
		return hunt.Setups{Etcd: own}, nil
	}
	if source, _ := etcdmod.Parse(f.config.Etcd); f.from.version == own && source.Checkout == "" { // the runner has checked it
		return nil, fmt.Errorf("--from names %s, which is the etcd under test; name an older release, or another --etcd", own)
	}
	route, err := hunt.Route(f.from.version, own)
	if err != nil {
		return nil, err
	}
	versions := make([]string, len(route))
	for i, stop := range route {
		versions[i] = string(stop.Version)
	}
	progress(cmd)("members move between " + strings.Join(versions, ", "))
	return hunt.Upgrades{Route: route}, nil
}
