package importer

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/reports"
)

// width is where comments and long commands are broken.
const width = 100

// A page is a scenario being written.
type page struct{ strings.Builder }

// oneLine keeps text from starting a line, and so a command or a file, of its own.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\u2028' || r == '\u2029' {
			return ' '
		}
		return r
	}, text)
}

func (p *page) comment(texts ...string) {
	for _, text := range texts {
		p.wrap("#", "#  ", strings.Fields(oneLine(text)))
	}
}

// wrap writes words after first, and after next on further lines.
func (p *page) wrap(first, next string, words []string) {
	line := first
	for i, word := range words {
		if i > 0 && len(line)+1+len(word) > width {
			p.WriteString(line + "\n")
			line = next
		}
		line += " " + word
	}
	if len(words) > 0 {
		p.WriteString(line + "\n")
	}
}

func quote(word string) string { return script.Quote(oneLine(word)) }

func (p *page) command(words ...string) {
	for i := range words {
		words[i] = quote(words[i])
	}
	p.WriteString(strings.Join(words, " ") + "\n")
}

// fileMarker finds a line that would begin another file of the archive.
var fileMarker = regexp.MustCompile(`(?m)^-- .*--\s*$`)

func (p *page) file(name, text string) {
	if text != "" {
		p.WriteString("-- " + name + " --\n" + fileMarker.ReplaceAllString(strings.TrimSuffix(text, "\n"), " $0") + "\n")
	}
}

func hostList(members []*member) string {
	var hosts []string
	for _, m := range members {
		hosts = append(hosts, m.host)
	}
	return strings.Join(hosts, ",")
}

func (c *cluster) render() string {
	p := &page{}
	p.comment("Do the imported members form one healthy cluster? Check each guess.")
	table := c.tableText()
	p.notes("", c.notes)
	c.renderDNS(p)
	for _, m := range c.members {
		p.WriteString("\n")
		c.renderMember(p, m)
	}
	for _, mc := range c.machines {
		mc.render(p)
	}
	c.renderNetworks(p)
	p.WriteString("\n")
	c.renderClashes(p)
	c.renderStart(p, table != "")
	var files page
	var zone strings.Builder
	for _, r := range c.zone.records {
		zone.WriteString(r.String() + "\n")
	}
	files.file(zoneFile, zone.String())
	files.file(tableFile, table)
	for _, m := range c.members {
		files.file(m.host+unitDir+"etcd.service", m.unitText())
		files.file(m.host+configPath, m.configText())
		files.file(m.host+"/etc/hosts", c.zone.hostsText(m))
		if m.entry != nil {
			files.file(m.host+entryPath, m.entry.text)
		}
	}
	if files.Len() > 0 {
		p.WriteString("\n" + files.String())
	}
	return p.String()
}

func (c *cluster) renderDNS(p *page) {
	if !slices.ContainsFunc(c.members, func(m *member) bool { return slices.ContainsFunc(m.addrs, netip.Addr.Is4) }) {
		p.command("dns", "server", c.freeAddr("fd00::53").String())
	} else if free := c.freeAddr("10.0.0.2"); free.String() != "10.0.0.2" {
		p.command("dns", "server", free.String())
	}
	if len(c.zone.records) > 0 {
		p.command("dns", "zone", zoneFile)
	}
	if len(c.zone.guessed) > 0 {
		p.WriteString("\n")
		p.guess("", "the DNS records below exist")
	}
	for _, r := range c.zone.guessed {
		p.command(append([]string{"dns", "add", r.Name, r.Type}, strings.Fields(r.Data)...)...)
	}
}

func (p *page) host(name string, addrs []netip.Addr) {
	words := []string{"host", name}
	for _, addr := range addrs {
		words = append(words, addr.String())
	}
	p.command(words...)
}

func (c *cluster) renderMember(p *page, m *member) {
	certFiles := m.certFiles()
	p.comment("From " + m.origin + ".")
	p.host(m.host, m.addrs)
	p.notes(m.host, m.notes)
	p.version(m.host, m.release())
	if m.unitText() != "" {
		p.command("unit", m.host, "etcd.service")
	}
	if m.entry != nil {
		m.entry.render(p, m)
	} else {
		m.renderSettings(p)
	}
	m.renderService(p)
	m.renderCerts(p, certFiles, c.sans(m))
	m.renderObstacles(p)
}

func (m *member) renderSettings(p *page) {
	var flags, variables []string
	for _, s := range m.settings {
		flag := "--" + s.name
		if !s.bare {
			flag += "=" + s.value
		}
		switch {
		case s.medium == asVariable:
			variables = append(variables, quote(s.key+"="+s.value))
		case s.until != "":
			p.command("[etcd<"+s.until+"]", "flags", m.host, flag)
		case s.medium == asFlag:
			flags = append(flags, quote(flag))
		}
	}
	p.wrap("flags "+m.host, "flags "+m.host, flags)
	p.wrap("setenv "+m.host, "setenv "+m.host, variables)
}

func (m *member) renderObstacles(p *page) {
	if m.dataReadOnly && len(m.dataDir()) < 256 && !strings.Contains(m.dataDir(), `\`) && m.dataDir() != "/" {
		p.comment("Its data directory is mounted read-only.")
		p.command("mkdir", m.host+m.dataDir())
		p.command("chmod", "555", m.host+m.dataDir())
	}
	if m.dataVolatile {
		p.comment("Its data directory is on a tmpfs, which each start finds empty.")
		p.command("entrypoint", m.host, "sh", "-c", `rm -rf "$0"; exec etcd "$@"`, m.dataDir())
	}
	if m.obstacle != "" {
		p.comment("It does not get as far as etcd.")
		p.command(append([]string{"entrypoint", m.host}, failWith("the member cannot start: "+m.obstacle)...)...)
	}
}

func (m *member) renderService(p *page) {
	service := []string{"service"}
	if m.restart != "" {
		service = append(service, "-restart="+m.restart, fmt.Sprint("-restart-sec=", m.restartDelay))
	}
	if m.dir != "" && m.dir != "/" && !strings.Contains(m.dir, `\`) && len(m.dir) < 256 {
		p.command("mkdir", m.host+m.dir)
		service = append(service, "-dir="+m.dir)
	}
	if len(service) > 1 {
		p.command(append(service, m.host)...)
	}
}

func (c *cluster) renderStart(p *page, hasTable bool) {
	var founders, late, joiners []*member
	for _, m := range c.members {
		switch {
		case !m.joins:
			founders = append(founders, m)
		case c.lists(c.members[0], m):
			late = append(late, m)
		default:
			joiners = append(joiners, m)
		}
	}
	healthy := map[*member]bool{}
	p.startInOrder(founders, healthy)
	if len(late) > 0 {
		p.guess(hostList(late), "those that expect an existing cluster start a little later")
		p.command("sleep", "5s")
		p.startInOrder(late, healthy)
	}
	up := slices.Concat(founders, late)
	for _, m := range joiners {
		p.command("eventually", "healthy", hostList(up))
		p.guess(m.host, m.host+" was added next, and then started")
		if m.learner {
			p.command("eventually", "member", "add", "-learner", m.host)
		} else {
			p.command("eventually", "member", "add", m.host)
		}
		p.command("start", m.host)
		up = append(up, m)
	}
	p.command("eventually", "healthy", hostList(up))
	if len(up) > 1 {
		c.renderClusters(p)
	}
	if i := slices.IndexFunc(up, func(m *member) bool { return m.enablesAuth }); i >= 0 {
		p.enableAuth(up[i])
	}
	for _, m := range up {
		if m.awaited && !healthy[m] {
			p.awaitHealth(m, "other services")
		}
	}
	if hasTable {
		p.command("eventually", "members", tableFile)
	}
}

// renderClusters asserts one cluster, unless the files show that several are meant.
func (c *cluster) renderClusters(p *page) {
	groups := c.groups()
	// Members that each stand alone, and are alike, have more likely lost their --initial-cluster.
	alike := func(g []*member) bool {
		first := groups[0][0]
		return g[0].container == nil || len(g) == 1 && len(groups[0]) == 1 && g[0].image == first.image && g[0].group == first.group &&
			g[0].get("initial-cluster-token") == first.get("initial-cluster-token") && (g[0].get("cert-file") == "") == (first.get("cert-file") == "")
	}
	switch {
	case len(groups) == 1:
	case slices.ContainsFunc(groups[1:], alike):
		p.guess("", "all are meant to form one cluster, although they do not all list each other in --initial-cluster")
	default:
		p.guess("", "those that do not list each other in --initial-cluster are meant to be separate clusters")
		p.command("clusters", strconv.Itoa(len(groups)))
		return
	}
	p.command("clusters", "1")
}

// tableText returns the table to assert, or "".
func (c *cluster) tableText() string {
	if len(c.table) == 0 {
		return ""
	}
	incomplete := func(row reports.Member) bool {
		// A blank in a URL would part the cells of the row.
		return !isHostName(row.Name) || len(row.PeerURLs) == 0 || strings.ContainsFunc(oneLine(strings.Join(row.PeerURLs, "")), unicode.IsSpace)
	}
	if slices.ContainsFunc(c.table, incomplete) {
		c.notes.guess("every member of the table is meant to start; it is not asserted, because a row lacks a name or a URL")
		return ""
	}
	var b strings.Builder
	b.WriteString("NAME, PEER ADDRS, IS LEARNER\n")
	for _, row := range c.table {
		fmt.Fprintf(&b, "%s, %s, %t\n", row.Name, oneLine(strings.Join(row.PeerURLs, ",")), row.Learner)
	}
	return b.String()
}

func (z *zone) hostsText(m *member) string {
	root := "*"
	if m.from != nil {
		if own, ok := treeRoot(m.from.path); ok {
			root = own
		}
	}
	var b strings.Builder
	for i, e := range slices.Concat(m.hosts, z.hosts) {
		if i < len(m.hosts) || e.root == "*" || e.root == root {
			b.WriteString(oneLine(e.addr.String()+" "+strings.Join(e.names, " ")) + "\n")
		}
	}
	if b.Len() > 0 && !strings.Contains(b.String(), " localhost") {
		return "127.0.0.1 localhost\n" + b.String()
	}
	return b.String()
}
