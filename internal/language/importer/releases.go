package importer

import (
	"cmp"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
)

// installed finds the release that a script or a list of packages installs.
var installed = regexp.MustCompile(`(?im)^[^#\n]*(?:etcd[-=]v?|etcd/releases/download/v|etcd_?ver(?:sion)?["']?[=:] *["']?v?)([23]\.\d{1,2}\.\d{1,3})\b`)

// release returns the etcd that the files ask for, if they do.
func (m *member) release() release {
	return cmp.Or(parseRelease(m.get("image-tag")), parseImage(m.image).release, m.packaged)
}

// findPackages gives the members outside containers the release that their files install.
func (c *cluster) findPackages() {
	for _, m := range c.members {
		if m.image != "" || m.from == nil {
			continue
		}
		if found := installed.FindStringSubmatch(m.from.text); found != nil {
			m.packaged = parseRelease(found[1])
		} else if m.from.bundle != nil {
			m.packaged = m.from.bundle.release
		}
	}
}

// fitRelease deals with the settings that etcd has dropped over time.
func (m *member) fitRelease() {
	own := m.release()
	if own.before(etcdmod.Oldest) {
		m.modernize(own)
	}
	for i := range m.settings {
		s := &m.settings[i]
		minor := etcdconf.RemovedIn(s.name)
		switch gone := fmt.Sprint("3.", minor); {
		case minor == 0 || own.before("v"+gone+".0"):
		case s.medium != asFlag:
			m.notes.guess("%s need not take effect; etcd ignores it from %s on", s.key, gone)
		case own == "":
			s.until = gone
			m.notes.guess("--%s is for an etcd before %s, which refuses it", s.name, s.until)
		}
	}
}

// modernize takes out what an old release accepts, and the one that stands in for it does not.
func (m *member) modernize(own release) {
	for _, s := range slices.Clone(m.settings) {
		minor := etcdconf.RemovedIn(s.name)
		switch {
		case minor == 4 && own.before("v3.4.0") && s.value != "":
			m.drop(s.name)
			m.set(strings.Replace(s.name, "ca-file", "trusted-ca-file", 1), s.value)
		case minor > 0 && minor <= 5 && own.before(fmt.Sprintf("v3.%d.0", minor)) && m.drop(s.name):
			m.notes.leftOut("--%s, which etcd %s has and %s lacks", s.name, own, etcdmod.Oldest)
		case s.medium == asFlag && own.before("v3.4.0"): // then a flag simply won over its variable
			m.settings = slices.DeleteFunc(m.settings, func(o setting) bool { return o.medium == asVariable && o.name == s.name })
		}
	}
	for _, name := range []string{listenPeer, listenClient} {
		for _, u := range m.urls(name) {
			if own.before("v3.2.0") && isDNSName(u.Hostname()) {
				m.replace([]string{name}, []string{"//" + u.Host + ",", "//" + net.JoinHostPort("0.0.0.0", u.Port()) + ","})
				m.notes.guess("it may listen on 0.0.0.0 in place of %s, as etcd takes no name there from 3.2 on", u.Hostname())
			}
		}
	}
}
