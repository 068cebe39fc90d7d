package importer

import (
	"embed"
	"io/fs"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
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

// bitnamiDefaults are the variables that the image exports unless they have a value.
func bitnamiDefaults() []string {
	return strings.Fields(`ETCD_DATA_DIR=/bitnami/etcd/data ETCD_LOG_LEVEL=info ETCD_LISTEN_CLIENT_URLS=http://0.0.0.0:2379
		ETCD_ADVERTISE_CLIENT_URLS=http://127.0.0.1:2379 ETCD_NAME= ETCD_LISTEN_PEER_URLS= ETCD_INITIAL_ADVERTISE_PEER_URLS=
		ETCD_INITIAL_CLUSTER= ETCD_INITIAL_CLUSTER_STATE= ETCD_INITIAL_CLUSTER_TOKEN=`)
}

// enterBitnami does what the scripts of Bitnami's image do outside Kubernetes.
func (m *member) enterBitnami(line []string) {
	all := strings.Join(line, " ")
	runs := strings.Contains(all, bitnamiDir+"/run.sh")
	if !runs && !strings.Contains(all, "/entrypoint.sh") {
		return
	}
	noteBitnami(m.env, &m.notes)
	if !m.lacks("/opt/bitnami/etcd/conf/etcd.yaml") && runs && m.get("config-file") == "" {
		m.settings = append(m.settings, setting{name: "config-file", value: "/opt/bitnami/etcd/conf/etcd.yaml"})
	}
	for _, kv := range bitnamiDefaults() {
		key, value, _ := strings.Cut(kv, "=")
		name := etcdconf.FlagName(key)
		m.settings = slices.DeleteFunc(m.settings, func(s setting) bool { return s.key == key && s.value == "" })
		// The image exports even an empty one, and etcd refuses a flag beside it.
		if !slices.ContainsFunc(m.settings, func(s setting) bool { return s.key == key }) && (value != "" || m.find(name) != nil) {
			m.settings = append(m.settings, setting{medium: asVariable, name: name, key: key, value: value})
			m.notes.addf("Bitnami's image sets the variables that the files leave out.")
		}
	}
	password, _ := m.env.Lookup("ETCD_ROOT_PASSWORD")
	passwordFile, _ := m.env.Lookup("ETCD_ROOT_PASSWORD_FILE")
	allowed, _ := m.env.Lookup("ALLOW_NONE_AUTHENTICATION")
	m.drop("root-password", "root-password-file")
	switch checks := len(line) > 1 && line[1] == bitnamiDir+"/run.sh"; {
	case !checks:
	case password != "" || passwordFile != "":
		m.enablesAuth = true
	case !listed("yes true 1", strings.ToLower(allowed)):
		m.stop("Bitnami's image wants a password; set ETCD_ROOT_PASSWORD, or ALLOW_NONE_AUTHENTICATION=yes")
	}
}

// enableAuth writes what Bitnami's image does with a root password, once the member serves.
func (p *page) enableAuth(m *member) {
	p.comment("Bitnami's image turns authentication on. The password is a stand-in.")
	p.command("on", m.host, "etcdctl", "user", "add", "root:"+omitted)
	p.command("on", m.host, "etcdctl", "user", "grant-role", "root", "root")
	p.command("on", m.host, "etcdctl", "auth", "enable")
	p.command("login", "root:"+omitted)
}

// carryBitnami writes the scripts as files of the archive.
func (p *page) carryBitnami() {
	entries, _ := fs.ReadDir(bitnamiScripts, "bitnami") // it is embedded
	for _, entry := range entries {
		text, _ := bitnamiScripts.ReadFile("bitnami/" + entry.Name())
		p.file(bitnamiFolder+"/"+entry.Name(), string(text))
	}
}
