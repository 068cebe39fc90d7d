package script

import (
	"fmt"
	"time"

	"github.com/etcdsim/etcdsim/internal/world/outcome"
)

func prefixCommands() []command {
	return []command{{
		name: "!", args: "CMD...", keepsOutput: true,
		summary: "Passes when the command fails.",
		detail: "That is, when an assertion is false, or a request is refused, times out or exits non-zero. " +
			"The reason is then in `stderr`. With several hosts or files, the command must fail for each. " +
			"A command that could not look, such as `on` for a host that is off, fails under `!` too.",
		parse: parseNot,
	}, {
		name: "try", args: "CMD...", keepsOutput: true,
		summary: "Passes whether the command passes or fails.",
		detail:  "A mistake in the scenario still ends the run.",
		parse: func(p *parser) action {
			act := p.command()
			return func(s *step) error {
				if err := act(s); !isFailure(err) {
					return err
				}
				return nil
			}
		},
	}, {
		name: "eventually", args: "CMD...", keepsOutput: true, negatable: true,
		options: []option{{name: "within", value: "D", fallback: "60s", help: "No attempt begins later than this."}},
		summary: "Retries the command until it passes.",
		detail:  "An attempt that has begun runs to its end, but an `on` without `-timeout` is killed 6 seconds after the limit.",
		parse: func(p *parser) action {
			within, act := p.option("within").duration(), p.command()
			return func(s *step) error {
				deadline := time.Now().Add(within)
				return s.world.Eventually(within, func() error {
					s.deadline = deadline
					return act(s)
				})
			}
		},
	}, {
		name: "always", args: "CMD...", keepsOutput: true, negatable: true,
		options: []option{{name: "for", value: "D", required: true, help: "How long it must hold."}},
		summary: "Repeats the command, which must pass each time.",
		detail:  "It runs at the start, at the end, with pauses of at most half a second between, and whenever a member or a service exits or is paused.",
		parse: func(p *parser) action {
			d, act := p.option("for").duration(), p.command()
			return func(s *step) error { return s.world.Always(d, func() error { return act(s) }) }
		},
	}, {
		name: "sleep", args: "D", keepsOutput: true,
		summary: "Lets time pass.",
		detail:  "To wait for something to happen, use `eventually`.",
		parse: func(p *parser) action {
			d := p.next("D").delay()
			return func(s *step) error { return s.world.Sleep(d) }
		},
	}}
}

func parseNot(p *parser) action {
	text := spell(p.words)
	p.asserts()
	act := p.command()
	return func(s *step) error {
		s.trueFor = ""
		switch err := act(s); {
		case outcome.IsUnseen(err):
			return fmt.Errorf("`%s` could not look, which is not the failure that ! wants: %w", text, err)
		case isFailure(err):
			return nil
		case err != nil:
			return err
		case s.trueFor != "":
			return fmt.Errorf("want `%s` to fail, but it passed for %s", text, s.trueFor)
		case s.printed != "":
			return fmt.Errorf("want `%s` to fail, but it passed, and printed:\n%s", text, excerpt(s.printed))
		}
		return fmt.Errorf("want `%s` to fail, but it passed", text)
	}
}
