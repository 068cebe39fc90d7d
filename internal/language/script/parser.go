package script

import (
	"fmt"
	"slices"
	"strings"
)

// A parsed is what one line comes to.
type parsed struct {
	action   action
	problems []string
	commands []string
	needs    []feature
	asserts  bool
	paths    []string // the words that name files
	readsAny bool     // it runs the user's code, which may read any file
	versions []string // the etcds that it asks for
	anytime  [2]int   // how many words are left at "anytime", and after its options
}

// A parser hands one command its options and arguments. It records problems
// instead of returning them, so that a parse function reads straight through.
type parser struct {
	*scope
	result  *parsed
	line    Line
	cmd     *command
	outer   []string // the prefixes before the command, outermost first
	options map[string][]word
	words   []word // not yet read
	checks  bool   // the command is an assertion whose outcome counts
	short   bool   // an argument was missing
}

// parse reads the expanded words of a line, and adds what it declares to the scope.
func (sc *scope) parse(line Line, words []word) parsed {
	var result parsed
	p := parser{scope: sc, result: &result, line: line, words: words}
	result.action = p.command()
	result.problems = slices.Compact(result.problems)
	sc.lines++
	return result
}

func (p *parser) problemf(format string, args ...any) {
	if p.hopeless() {
		return
	}
	message := fmt.Sprintf(format, args...)
	if p.cmd != nil {
		message = p.cmd.name + ": " + message
	}
	p.result.problems = append(p.result.problems, message)
	if p.hopeless() {
		p.words, p.short = nil, true
	}
}

func (p *parser) usagef(format string, args ...any) {
	p.problemf("%s; usage: %s", fmt.Sprintf(format, args...), p.cmd.synopsis())
}

// problemIn records a problem on a line of an archive file, counted from 1.
func (p *parser) problemIn(f File, line int, reason string) {
	p.problemf("line %d, in %s: %s", f.Line+line, f.Name, reason)
}

func (p *parser) check(err error) {
	if err != nil {
		p.problemf("%v", err)
	}
}

// under reports whether one of these prefixes stands anywhere before the command.
func (p *parser) under(prefixes ...string) bool {
	return slices.ContainsFunc(p.outer, func(name string) bool { return slices.Contains(prefixes, name) })
}

// asserts notes that the line checks something, unless its outcome is ignored.
func (p *parser) asserts() {
	if !p.under("try") {
		p.checks, p.result.asserts = true, true
	}
}

func (p *parser) needs(f feature) { p.result.needs = append(p.result.needs, f) }

// command reads the remaining words as a command of their own.
func (p *parser) command() action {
	inner := &parser{scope: p.scope, result: p.result, line: p.line, outer: p.outer, words: p.words}
	p.words = nil
	if p.cmd != nil {
		inner.outer = append(slices.Clip(p.outer), p.cmd.name)
	}
	switch {
	case len(inner.words) == 0:
		p.missing("the command")
		return nil
	case len(inner.outer) > maxPrefixes:
		inner.problemf("the line has more than the limit of %d prefixes; split it", maxPrefixes)
		return nil
	case !inner.readName():
		return nil
	}
	cmd := inner.cmd
	p.result.commands = append(p.result.commands, cmd.name)
	inner.checkPlace()
	inner.readOptions()
	if cmd.asserts {
		inner.asserts()
	}
	if cmd.needs != (feature{}) {
		inner.needs(cmd.needs)
	}
	act := inner.forProgram(cmd.parse(inner))
	if inner.more() && !inner.misplaced(inner.words[0]) {
		inner.usagef("unexpected argument %s", show(inner.words[0].text))
	}
	if inner.checks {
		act = counted(act)
	}
	if cmd.keepsOutput {
		return act
	}
	return withFreshOutput(act, inner.under("try"))
}

func (p *parser) readName() bool {
	spelled := p.words[0].text
	name := strings.ToLower(spelled)
	p.words = p.words[1:]
	if rest, ok := strings.CutPrefix(spelled, "!"); ok && rest != "" {
		name, p.words = "!", append([]word{{text: rest}}, p.words...)
	}
	if p.cmd = p.table.find(name); p.cmd != nil {
		return true
	}
	family := p.table.family(name)
	if len(family) == 0 {
		hint := habit(name)
		switch {
		case strings.HasPrefix(name, "["):
			hint = "a condition comes first on its line"
		case hint == "":
			hint = suggest(name, firstWords(p.table.names()), `"etcdsim help" lists the commands`)
		}
		p.problemf("unknown command %s; %s", show(spelled), hint)
		return false
	}
	if p.more() {
		name += " " + strings.ToLower(p.words[0].text)
		p.words = p.words[1:]
	}
	if p.cmd = p.table.find(name); p.cmd == nil {
		p.problemf("unknown command %s; use %s", show(name), either(family.names()))
	}
	return p.cmd != nil
}

func firstWords(names []string) []string {
	for i, name := range names {
		names[i], _, _ = strings.Cut(name, " ")
	}
	return slices.Compact(names)
}

func (p *parser) checkPlace() {
	if len(p.outer) == 0 {
		return
	}
	nearest := p.outer[len(p.outer)-1]
	switch {
	case nearest == "!" && !p.cmd.negatable:
		p.problemf("! does not apply, since it is neither an assertion nor a request that can be refused; drop the !")
	case p.cmd.place == alone:
		p.problemf("it cannot follow %s; give it a line of its own", nearest)
	case p.cmd.place == mainLine && p.under("after", "when", "anytime"):
		p.problemf("a concurrent step cannot use the script's variables or output; give it a line of its own")
	case p.cmd.place == timer && p.under("eventually", "always", "try"):
		p.problemf("it returns at once, so %s would have no effect; put %[1]s just before the command", nearest)
	}
}

// splitOption reads -name, -name=value, and both with two dashes. A negative number is no option.
func splitOption(text string) (name, value string, hasValue, ok bool) {
	rest, ok := strings.CutPrefix(text, "-")
	name, value, hasValue = strings.Cut(strings.TrimPrefix(rest, "-"), "=")
	return strings.ToLower(name), value, hasValue, ok && name != "" && (name[0] < '0' || name[0] > '9')
}

func (p *parser) readOptions() {
	p.options = map[string][]word{}
	for p.more() {
		w := p.words[0]
		name, value, hasValue, ok := splitOption(w.text)
		o := p.cmd.option(name)
		if !ok || p.cmd.dashedArgs && (o == nil || strings.HasPrefix(w.text, "--")) {
			break
		}
		p.take()
		switch {
		case o == nil:
			var names []string
			for _, o := range p.cmd.options {
				names = append(names, "-"+o.name)
			}
			p.problemf("unknown option %s; %s", show("-"+name), suggest("-"+name, names, "usage: "+p.cmd.synopsis()))
		case o.value == "" && hasValue:
			p.problemf("-%s takes no value; write it alone or leave it out", name)
		case o.value != "" && value == "":
			p.problemf("-%s needs its value in the same word: %s", name, o)
			if !hasValue && len(p.words) > 1 {
				p.take()
			}
			p.options[name] = nil
		case len(p.options[name]) > 0 && !o.repeats:
			p.problemf("-%s is given twice; keep one", name)
		default:
			w.text = value
			p.options[name] = append(p.options[name], w)
		}
	}
	for _, o := range p.cmd.options {
		if _, given := p.options[o.name]; o.required && !given {
			p.usagef("missing %s", o)
		}
	}
}

// has reports whether an option was given.
func (p *parser) has(name string) bool { return len(p.options[name]) > 0 }

// option returns the value of a declared option, or its fallback.
func (p *parser) option(name string) value {
	if p.has(name) {
		return p.repeated(name)[0]
	}
	fallback := p.cmd.option(name).fallback
	return value{p: p, label: "-" + name, word: word{text: fallback}, present: fallback != ""}
}

// repeated returns every value of an option.
func (p *parser) repeated(name string) []value {
	var values []value
	for _, w := range p.options[name] {
		values = append(values, value{p: p, label: "-" + name, word: w, present: true})
	}
	return values
}

func (p *parser) more() bool { return len(p.words) > 0 }

func (p *parser) take() word {
	w := p.words[0]
	p.words = p.words[1:]
	if w.misquoted && !p.cmd.doubleQuotes {
		p.problemf("only single quotes quote, so those in %s would stay in the argument; write '...'", show(w.text))
	}
	return w
}

func (p *parser) missing(label string) {
	if !p.short {
		p.usagef("missing %s", label)
	}
	p.short = true
}

// misplaced reports an option of the command that stands among its arguments.
func (p *parser) misplaced(w word) bool {
	name, _, _, ok := splitOption(w.text)
	if !ok || !p.vetting || w.quoted || p.cmd.option(name) == nil || strings.HasPrefix(w.text, "--") {
		return false
	}
	p.usagef("options come before arguments, so move %s", show(w.text))
	return true
}

// next returns the next argument, which the synopsis calls label.
func (p *parser) next(label string) value {
	if !p.more() {
		p.missing(label)
	}
	return p.optional(label)
}

// optional returns the next argument, or a value that converts to zero.
func (p *parser) optional(label string) value {
	v := value{p: p, label: label}
	if p.more() {
		v.word = p.take()
		v.present = !p.misplaced(v.word)
	}
	return v
}

// all returns the remaining arguments, of which there must be one.
func (p *parser) all(label string) []value {
	values := []value{p.next(label)}
	for p.more() {
		values = append(values, p.next(label))
	}
	return values
}

// verbatim returns the remaining words, which belong to another syntax.
func (p *parser) verbatim() []string {
	var texts []string
	for p.more() {
		texts = append(texts, p.take().text)
	}
	return texts
}

// lastHosts reads HOSTS at the end of a synopsis, where spaces part them too.
func (p *parser) lastHosts() []string {
	var hosts []string
	for _, v := range p.all("HOSTS") {
		hosts = append(hosts, v.hosts()...)
	}
	p.oneFollower(hosts)
	return hosts
}

// failed reports whether the line has a problem already, of which another
// might be a mere consequence.
func (p *parser) failed() bool { return len(p.result.problems) > 0 }

// hopeless reports whether the line has so many problems that more would not help.
func (p *parser) hopeless() bool { return len(p.result.problems) >= maxLineProblems }
