package importer

import (
	"embed"
	"io/fs"
	"path"
	"strings"

	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

const (
	bitnamiDir    = "/opt/bitnami/scripts/etcd" // where the image keeps its scripts
	bitnamiFolder = "bitnami.scripts"           // where a scenario keeps ours
)

// bitnamiScripts stand in for the scripts of Bitnami's image. They decide what those
// decide, and have nothing else in common with them.
//
//go:embed bitnami/*.sh
var bitnamiScripts embed.FS

// isBitnamiSetting reports whether the image's scripts read a variable that is no secret and no
// setting of etcd. ETCD_ROOT_PASSWORD is a secret, and the scripts work with any stand-in for it.
func isBitnamiSetting(key string) bool {
	return listed(`ALLOW_NONE_AUTHENTICATION ETCD_ON_K8S ETCD_CLUSTER_DOMAIN ETCD_DISABLE_PRESTOP ETCD_DISABLE_STORE_MEMBER_ID
		ETCD_START_FROM_SNAPSHOT ETCD_DISASTER_RECOVERY MY_POD_NAME MY_POD_IP MY_STS_NAME`, key)
}

// noteBitnami notes what the image would do with an environment, and our scripts do not.
func noteBitnami(env cmdline.Env, n *notes) {
	for _, kv := range env {
		key, value, _ := strings.Cut(kv, "=")
		switch {
		case strings.HasPrefix(key, "ETCD_CFG_"):
			n.leftOut("the configuration file that the image makes of the ETCD_CFG_ variables, and that silences all others")
		case (key == "ETCD_START_FROM_SNAPSHOT" || key == "ETCD_DISASTER_RECOVERY") && listed("yes true 1", strings.ToLower(value)):
			n.leftOut("%s, with which the image restores a snapshot", key)
		}
	}
}

// installBitnami writes the lines that put the scripts on a host. The scenario must also
// carry them, once, by carryBitnami.
func (p *page) installBitnami(host string) {
	p.command("mkdir", host+path.Dir(bitnamiDir))
	p.command("cp", bitnamiFolder, host+bitnamiDir)
	chmod := []string{"chmod", "755"}
	for _, name := range bitnamiNames() {
		if name != "common.sh" {
			chmod = append(chmod, host+bitnamiDir+"/"+name)
		}
	}
	p.command(chmod...)
}

// carryBitnami writes the scripts as files of the archive.
func (p *page) carryBitnami() {
	for _, name := range bitnamiNames() {
		text, _ := bitnamiScripts.ReadFile("bitnami/" + name) // it was listed
		p.file(bitnamiFolder+"/"+name, string(text))
	}
}

func bitnamiNames() (names []string) {
	entries, _ := fs.ReadDir(bitnamiScripts, "bitnami") // it is embedded
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
