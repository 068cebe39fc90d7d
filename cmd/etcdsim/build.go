package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/build/worldbuild"
	"github.com/etcdsim/etcdsim/internal/engine"
)

func newBuild() *cobra.Command {
	var f worldFlags
	var out, platform string
	cmd := &cobra.Command{
		Use:   "build [flags]",
		Short: "Build the simulated world ahead of its first run",
		Long: "Build makes the world that run would build on first use, and prints its path.\n" +
			"etcdsim finds a world that --out put in its own directory, and then needs no Go.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			spec := worldbuild.Spec{Engine: engine.Sim}
			if spec.GOOS, spec.GOARCH, _ = strings.Cut(platform, "/"); platform != "" && (spec.GOOS == "" || spec.GOARCH == "") {
				return errors.New("want --platform OS/ARCH, such as linux/arm64")
			}
			if spec.Etcd, err = etcdmod.Parse(f.config.Etcd); err != nil {
				return err
			}
			path, err := worldbuild.Get(cmd.Context(), spec, progress(cmd))
			if err == nil && out != "" {
				path, err = shipWorld(spec, path, out)
			}
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), path)
			}
			return harnessFault(err)
		},
	}
	f.registerEtcd(cmd)
	cmd.Flags().StringVar(&out, "out", "", "copy the world into `DIR`")
	cmd.Flags().StringVar(&platform, "platform", "", "build for `OS/ARCH` in place of this machine")
	catchSignals(cmd)
	return cmd
}

func shipWorld(spec worldbuild.Spec, built, dir string) (string, error) {
	name, err := spec.Name()
	if err != nil {
		return "", err
	}
	if !strings.Contains(built, name) {
		return "", fmt.Errorf("this etcdsim looks for a world from %s, and this one is from another Go; install that version", worldbuild.GoVersion())
	}
	data, err := os.ReadFile(built)
	if err := errors.Join(err, os.MkdirAll(dir, 0o777)); err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path+".part", data, 0o755); err != nil {
		return "", errors.Join(err, os.RemoveAll(path+".part"))
	}
	return path, os.Rename(path+".part", path)
}
