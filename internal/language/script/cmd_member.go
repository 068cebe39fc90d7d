package script

import (
	"github.com/etcdsim/etcdsim/harness/world"
	"github.com/etcdsim/etcdsim/internal/world/cluster"
)

func memberCommands() []command {
	via := option{name: "via", value: "HOST", help: "The member that gets the call, in place of the first running voter on another host."}
	const retries = "A call may time out and still apply, so under `eventually` it passes once the table shows the change."
	return []command{{
		name: "member add", args: "HOST", asserts: true, negatable: true,
		options: []option{{name: "learner", help: "Add it as a learner."}, via},
		summary: "Makes one call to add the host as a member.",
		detail: "On success it configures the host like its peers (scheme, names, records, certificate) to join as `existing`. " +
			"It starts nothing. " + retries,
		parse: func(p *parser) action { return p.memberCall(p.next("HOST").host(), (*world.World).AddMember) },
	}, {
		name: "member promote", args: "HOST", asserts: true, negatable: true, options: []option{via},
		summary: "Makes one call to turn the host's learner into a voter.",
		detail:  retries,
		parse:   func(p *parser) action { return p.memberCall(p.next("HOST").host(), (*world.World).PromoteMember) },
	}, {
		name: "member remove", args: "HOST", asserts: true, negatable: true, options: []option{via},
		summary: "Makes one call to remove the host's member.",
		detail:  "Its data and DNS records stay. " + retries,
		parse:   func(p *parser) action { return p.memberCall(p.next("HOST").host(), (*world.World).RemoveMember) },
	}, {
		name: "member update", args: "HOST URL", asserts: true, negatable: true, options: []option{via},
		summary: "Makes one call to replace the member's peer URLs.",
		detail:  "Commas part several URLs. The host's flags stay as they were. " + retries,
		parse: func(p *parser) action {
			name, urls := p.next("HOST").host(), p.next("URL").notHost().string()
			return p.memberCall(name, func(w *world.World, host string, opts world.MemberOptions) error {
				return w.UpdateMember(host, urls, opts)
			})
		},
	}, {
		name: "join", args: "HOSTS", asserts: true, negatable: true,
		summary: "Adds each host as a learner, starts it and promotes it, with retries.",
		detail:  "It waits until one is healthy before it takes the next.",
		parse:   withEachHost((*world.World).Join),
	}, {
		name: "maintain", args: "HOST defrag|compact|snapshot|hash|alarm|disarm", asserts: true, negatable: true,
		summary: "Makes one call to the member's maintenance API.",
		detail: "`compact` goes to the member's revision. `snapshot` reads one, checks its checksum, and drops it. " +
			"`alarm` raises the alarm for lack of space, and `disarm` ends every such alarm.",
		parse: func(p *parser) action {
			var tasks []string
			for _, task := range cluster.Tasks() {
				tasks = append(tasks, string(task))
			}
			name, task := p.next("HOST").host(), world.Task(p.next("the task").oneOf(tasks...))
			return onHost(name, func(s *step, host string) error { return s.world.Maintain(host, task) })
		},
	}, {
		name: "elect", args: "HOST", asserts: true, negatable: true,
		summary: "Makes the member the leader, by asking the leader to hand over.",
		parse:   withHost((*world.World).Elect),
	}}
}

func (p *parser) memberCall(name string, call func(w *world.World, host string, opts world.MemberOptions) error) action {
	via := p.option("via").host()
	opts := world.MemberOptions{Learner: p.has("learner"), Retrying: p.under("eventually") && !p.under("!")}
	return onHost(name, func(s *step, host string) (err error) {
		if opts.Via, err = s.resolveOne(via); err != nil {
			return err
		}
		return call(s.world, host, opts)
	})
}
