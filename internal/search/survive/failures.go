package survive

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/reports"
)

const (
	slowSync = 2 * time.Second // twice etcd's usual election timeout
	bootTime = 5 * time.Second // that of "reboot"
	// maxStep is the furthest that a clock can go ahead.
	maxStep = 100 * 365 * 24 * time.Hour
)

// An outage is one failure of some hosts, as the lines that cause it and end it.
type outage struct {
	row   reports.SurvivalRow // without results
	story string              // completes "Does the cluster survive if ..."
	lines []string
	stops string // why it stops writes, if that is certain beforehand
}

// lines returns all that a row adds to the user's scenario.
func (d *deployment) lines(b outage, patience time.Duration) []string {
	within := fmt.Sprint("eventually -within=", patience, " ")
	lines := []string{"", "# Does the cluster survive if " + b.story + "?", "settle", "eventually converged", "writes start", "sleep 2s"}
	lines = append(lines, b.lines...)
	lines = append(lines, within+"healthy "+strings.Join(d.members, " "))
	for _, s := range d.services {
		lines = append(lines, within+"running -program="+s.program+" "+s.host)
	}
	return append(lines, "eventually converged", lastLine)
}

// lastLine is reached only if the cluster has come back.
const lastLine = "writes stop"

// outages returns the failures that fit the deployment, in the order of the table, and notes on those that do not.
func (d *deployment) outages(lasts time.Duration) (outages []outage, untried []string) {
	add := func(failure reports.Failure, hosts []string, story string, lines ...string) {
		story = strings.NewReplacer("HOSTS", strings.Join(hosts, " and "), "LASTS", lasts.String()).Replace(story)
		outages = append(outages, outage{reports.SurvivalRow{Failure: failure, Hosts: hosts}, story, lines, d.stops(failure, hosts)})
	}
	wait, boot := fmt.Sprint("sleep ", lasts), fmt.Sprint("sleep ", bootTime)
	during := func(fault faults.Fault, lines ...string) []string {
		return slices.Concat([]string{fault.String()}, lines, []string{wait, "heal " + script.Quote(fault.String())})
	}
	powerLoss := func(hosts []string) string {
		return fmt.Sprint("reboot -hard -down=", lasts, " ", strings.Join(hosts, " "))
	}
	dnsDown := faults.DNSFail{Mode: faults.Drop}

	for _, host := range d.hosts {
		one := []string{host}
		for _, s := range d.services {
			if s.host == host {
				add(reports.Crash, one, s.program+" on HOSTS is killed", "crash -program="+s.program+" "+host, wait)
				outages[len(outages)-1].row.Program = s.program
			}
		}
		add(reports.PowerLoss, one, "HOSTS is without power for LASTS", powerLoss(one))
		add(reports.RebootDNSDown, one, "HOSTS reboots while DNS is down for LASTS", during(dnsDown, "reboot "+host)...)
		if len(d.hosts) > 1 {
			add(reports.Isolation, one, "HOSTS is cut off for LASTS", during(faults.Isolate{Hosts: one})...)
		}
		if !slices.Contains(d.members, host) {
			continue
		}
		add(reports.Crash, one, "etcd on HOSTS is killed", "crash "+host, wait)
		add(reports.LostDisk, one, "HOSTS comes back with an empty data directory", "poweroff "+host, "wipe "+host, boot, "start "+host)
		add(reports.SlowDisk, one, fmt.Sprint("each sync of HOSTS takes ", slowSync, " for LASTS"), during(faults.DiskSlow{Hosts: one, Sync: slowSync})...)
		if move := d.move(host); move != nil {
			add(reports.NewAddress, one, "HOSTS comes back at another address, and DNS follows",
				slices.Concat([]string{"poweroff " + host}, move, []string{boot, "start " + host})...)
		} else {
			untried = append(untried, fmt.Sprintf("%s was not tried on %s, which has several addresses or none free beside it", reports.NewAddress, host))
		}
	}
	for _, pair := range pairs(d.members) {
		add(reports.PowerLossPair, pair, "HOSTS are without power for LASTS", powerLoss(pair))
	}
	add(reports.PowerLossAll, d.hosts, "all hosts are without power for LASTS", powerLoss(d.hosts))
	if len(d.hosts) > 1 {
		add(reports.RebootDNSDownAll, d.hosts, "all hosts reboot while DNS is down for LASTS", during(dnsDown, "reboot "+strings.Join(d.hosts, " "))...)
	}
	switch {
	case d.certificatesLast <= 0:
		untried = append(untried, fmt.Sprintf("%s was not tried, as no member has a certificate file", reports.ExpiredCertificates))
	case d.certificatesLast > maxStep:
		untried = append(untried, fmt.Sprintf("%s was not tried, as a certificate lasts for over a century", reports.ExpiredCertificates))
	default:
		clock, hours := "clock "+strings.Join(d.hosts, ","), int(d.certificatesLast.Hours())+1
		add(reports.ExpiredCertificates, d.hosts, "its certificates expire, and are renewed LASTS later",
			"# The clocks go past the last day of the certificates. To go back stands for the renewal.",
			fmt.Sprintf("%s +%dh", clock, hours), wait, fmt.Sprintf("%s -%dh", clock, hours))
	}
	order := reports.Failures()
	slices.SortStableFunc(outages, func(a, b outage) int { return slices.Index(order, a.row.Failure) - slices.Index(order, b.row.Failure) })
	return outages, untried
}

// stops explains the outages whose cause the failure itself is.
func (d *deployment) stops(failure reports.Failure, hosts []string) string {
	switch {
	case failure == reports.PowerLossAll:
		return "No member runs while the power is off."
	case failure == reports.ExpiredCertificates:
		return "No client can connect until the certificates are renewed."
	case d.voters > 2:
		return ""
	case failure == reports.Isolation:
		return fmt.Sprintf("There is no quorum: it takes %d of the %[1]d voters, and %s is cut off.", d.voters, hosts[0])
	case failure == reports.SlowDisk:
		return fmt.Sprintf("Each write waits for the disk of %s, as there is no quorum without it.", hosts[0])
	}
	return ""
}

// pairs returns each member with the next. Of three those are all pairs, and of two it would be all hosts.
func pairs(members []string) (all [][]string) {
	if len(members) < 3 {
		return nil
	}
	for i := range len(members) - 1 {
		all = append(all, members[i:i+2])
	}
	return append(all, []string{members[0], members[len(members)-1]})
}

// move returns the lines that give a stopped host another address, and its names with it. It returns nil if there are none.
func (d *deployment) move(host string) []string {
	old := d.addrs[host]
	fresh, ok := d.freeAddr(old[0])
	if len(old) > 1 || !ok {
		return nil
	}
	lines := []string{fmt.Sprint("readdress ", host, " ", fresh)}
	var added []string
	for _, r := range d.records {
		if addr, err := netip.ParseAddr(r.Data); err != nil || addr != old[0] {
			continue
		}
		record, option := script.Quote(r.Name)+" "+r.Type+" ", ""
		if r.client != "" {
			option = "-for=" + r.client + " "
		}
		if remove := "dns remove " + record + r.Data; !slices.Contains(lines, remove) {
			lines = append(lines, remove)
		}
		added = append(added, "dns add "+option+record+fresh.String())
	}
	return append(lines, added...)
}
