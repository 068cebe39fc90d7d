package importer

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

// A healthCheck is the command by which a runtime tells that a container is healthy.
type healthCheck struct {
	command  []string
	inShell  bool
	patience time.Duration // after this long without a pass, those who wait give up
}

// maxPatience bounds the simulated time that a check which never passes costs.
const maxPatience = 5 * time.Minute

// A probe is a health check as a scenario can run it. It is written from parsed values.
type probe struct {
	words  []string
	files  map[string]string // the settings of a member, such as cert-file, that its files stand for
	broken string            // why it can never pass
}

// probe returns no words if the check is beyond what can be run here.
func (m *member) probe() probe {
	ct := m.container
	switch {
	case ct == nil:
		return probe{}
	case ct.check == nil && (ct.image.kind == etcdsImage || ct.image.kind == bitnamiImage):
		return probe{broken: "it has no health check; give it one, or depend on service_started"}
	case ct.check == nil:
		return probe{}
	case ct.check.inShell && ct.image.noShell:
		return probe{broken: "the image " + ct.image.ref + " has no shell; write the test as a list that begins with CMD"}
	}
	args, env := ct.check.command, m.env
	if ct.check.inShell {
		commands, _ := cmdline.Split(strings.Join(args, " "), env)
		commands = slices.DeleteFunc(commands, func(c cmdline.Command) bool { return len(c.Args) == 0 || c.Args[0] == "exit" })
		if len(commands) != 1 {
			return probe{}
		}
		args, env = commands[0].Args, commands[0].Env
	}
	switch program := path.Base(args[0]); {
	case program == "etcdctl":
		return etcdctlProbe(args[1:], env)
	case ct.image.noShell && listed("sh bash curl wget nc", program) && m.lacks(args[0]):
		return probe{broken: "the image " + ct.image.ref + " has no " + program + "; test with etcdctl endpoint health"}
	case program == "curl" || program == "wget":
		return webProbe(args[1:])
	}
	return probe{}
}

func etcdctlProbe(args []string, env cmdline.Env) probe {
	p, flags := probe{files: map[string]string{}}, map[string]string{"endpoints": "127.0.0.1:2379"}
	for _, kv := range env {
		if key, value, _ := strings.Cut(kv, "="); strings.HasPrefix(key, "ETCDCTL_") {
			flags[etcdconf.FlagName("ETCD_"+strings.TrimPrefix(key, "ETCDCTL_"))] = value
		}
	}
	var command []string
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		switch {
		case !strings.HasPrefix(args[i], "-"):
			command = append(command, args[i])
		case !joined && !listed("cluster insecure-skip-tls-verify insecure-transport debug", name) && i+1 < len(args):
			i++
			flags[name] = args[i]
		default:
			flags[name] = cmp.Or(value, "true")
		}
	}
	if text := strings.Join(command, " "); text != "endpoint health" && text != "endpoint status" && text != "member list" {
		return probe{}
	}
	// Without a scheme, etcdctl speaks TLS only if it is given certificates.
	scheme := map[bool]string{true: "https://", false: "http://"}[flags["cacert"] != "" || flags["cert"] != ""]
	endpoints := strings.Split(withoutUserinfo(flags["endpoints"]), ",")
	for i, endpoint := range endpoints {
		if !strings.Contains(endpoint, "://") {
			endpoints[i] = scheme + endpoint
		}
	}
	if len(parseURLs(endpoints)) != len(endpoints) {
		return probe{}
	}
	p.words = []string{"etcdctl", "--endpoints=" + strings.Join(endpoints, ",")}
	for _, file := range [][2]string{{"cacert", "trusted-ca-file"}, {"cert", "cert-file"}, {"key", "key-file"}} {
		if isPath(flags[file[0]]) {
			p.words, p.files[file[1]] = append(p.words, "--"+file[0]+"="+flags[file[0]]), flags[file[0]]
		}
	}
	for _, name := range []string{"cluster", "insecure-skip-tls-verify"} {
		if flags[name] == "true" {
			command = append(command, "--"+name)
		}
	}
	if flags["user"] != "" {
		p.words = append(p.words, "--user=root:"+omitted)
	}
	p.words = append(p.words, command...)
	return p
}

// webProbe takes only plain HTTP, and only the paths that etcd has for this.
func webProbe(args []string) probe {
	for _, arg := range args {
		if !strings.Contains(arg, "://") {
			arg = "http://" + arg
		}
		if u, err := url.Parse(arg); err == nil && u.Scheme == "http" && listed("/health /version /livez /readyz /metrics", u.Path) {
			return probe{words: []string{"curl", "-f", "http://" + u.Host + u.Path}}
		}
	}
	return probe{}
}

// awaitHealth writes the lines that pass once Compose would call the member healthy.
func (p *page) awaitHealth(m *member, waiters string) {
	switch check := m.probe(); {
	case check.broken != "":
		p.comment(fmt.Sprintf("Compose starts %s only once %s is healthy.", waiters, m.host))
		p.command(append([]string{"on", m.host}, failWith(m.host+" never becomes healthy: "+check.broken)...)...)
	case check.words == nil:
		p.guess(m.host, fmt.Sprintf("the health check of %s, which %s must wait for and which cannot be run here, passes once it serves", m.host, waiters))
		p.command("eventually", "healthy", m.host)
	default:
		p.guess(m.host, fmt.Sprintf("%s cannot start before the health check of %s passes, as depends_on says", waiters, m.host))
		p.command(append([]string{"eventually", fmt.Sprint("-within=", min(m.container.check.patience, maxPatience)), "on", m.host}, check.words...)...)
	}
}

// failWith returns a command that stands for a runtime's refusal.
func failWith(reason string) []string {
	return []string{"sh", "-c", `echo "$0" >&2; exit 125`, reason}
}

// startInOrder starts each of some members as soon as those that it waits for are healthy.
// healthy holds the members whose check has been waited for.
func (p *page) startInOrder(members []*member, healthy map[*member]bool) {
	for left := slices.Clone(members); len(left) > 0; {
		blocked := func(m *member) bool {
			return slices.ContainsFunc(m.waitsFor, func(o *member) bool { return slices.Contains(left, o) })
		}
		ready := slices.DeleteFunc(slices.Clone(left), blocked)
		if len(ready) == 0 { // a cycle through included files
			ready = left
		}
		for _, m := range ready {
			for _, other := range m.waitsFor {
				if !healthy[other] {
					healthy[other] = true
					p.awaitHealth(other, m.host)
				}
			}
		}
		p.command("start", hostList(ready))
		left = slices.DeleteFunc(slices.Clone(left), func(m *member) bool { return slices.Contains(ready, m) })
	}
}
