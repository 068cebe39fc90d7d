// Package importer writes a scenario from the files that run a real cluster.
//
// Each reader turns its format into members, records or a member table. What they
// leave open is then guessed, and each guess becomes a line. No input is copied
// as it is: the scenario is written from parsed values, and only from those that
// are known to hold no secret.
package importer

import (
	"errors"
	"fmt"

	"github.com/etcdsim/etcdsim/internal/language/kube"
	"github.com/etcdsim/etcdsim/reports"
)

// maxMembers keeps a scenario well within the limits of the language.
const maxMembers = 50

// A cluster is all that is known so far.
type cluster struct {
	sources []*source
	members []*member
	zone    zone
	table   reports.Table
	notes   notes

	manifest   kube.Manifest
	bundles    []*bundle
	machines   []*machine
	neighbours []neighbour
	stopped    []string // the names of containers that Compose does not start
	foreign    []string // what is known of the files that were found, and cannot be read
}

// Import returns the text of a scenario. An error names the file and line at fault.
func Import(files []File) (string, error) {
	c := &cluster{}
	if err := c.classify(files); err != nil {
		return "", c.clarify(err)
	}
	if err := c.readManifests(); err != nil {
		return "", c.clarify(err)
	}
	if needsKubernetes(&c.manifest) {
		return c.importKubernetes()
	}
	for _, read := range []func() error{
		c.readUnits, c.readComposeFiles, c.readStaticPods, c.readCommands, c.readEnvFiles, c.readConfigFiles, c.readZones, c.readTables,
		c.fillInPlatform,
	} {
		if err := read(); err != nil {
			return "", c.clarify(err)
		}
		if err := c.checkSize(); err != nil {
			return "", err
		}
	}
	for _, m := range c.members {
		m.redact()
	}
	c.findPackages()
	c.dropRepeats()
	c.addPeers()
	if len(c.members) == 0 && len(c.foreign) > 0 {
		return "", errors.New(c.foreign[0])
	} else if len(c.members) == 0 {
		return "", errors.New("nothing here describes an etcd member; add " + formats)
	}
	if err := c.checkSize(); err != nil {
		return "", err
	}
	c.nameHosts()
	c.placeContainers()
	c.findClashes()
	c.addressHosts()
	c.hostMachines()
	c.settleBootstrap()
	c.addRecords()
	for _, m := range c.members {
		m.adapt()
	}
	return c.render(), nil
}

func (c *cluster) checkSize() error {
	if len(c.members) > maxMembers {
		return fmt.Errorf("the files describe more than %d members; import one cluster at a time", maxMembers)
	}
	return nil
}
