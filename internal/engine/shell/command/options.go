package command

import (
	"slices"
	"strconv"
	"strings"
)

// Options are the arguments of a call, sorted as getopt_long would.
type Options struct {
	Given []Option
	Args  []string // the operands
	call  *Call
}

// An Option has the first of the names that it was declared with.
type Option struct{ Name, Value string }

// Options parses the arguments, and refuses an option that spec does not declare. spec is a list
// such as "v|invert-match e|regexp= color?": "=" takes a value, and "?" takes one only in the same
// word. After a first word "+", the options end with the first operand.
func (c *Call) Options(spec string) Options {
	spec, inOrder := strings.CutPrefix(spec, "+")
	o, args := Options{call: c}, c.Args
	// take returns what is left of a word's letters.
	take := func(spelled, attached string, hasAttached bool) string {
		name, takes := c.declared(spec, spelled)
		switch {
		case takes == "":
			o.Given = append(o.Given, Option{Name: name})
			return attached
		case takes == "=" && !hasAttached && len(args) == 0:
			c.Refuse("the option %s needs a value", spelled)
		case takes == "=" && !hasAttached:
			attached, args = args[0], args[1:]
		}
		o.Given = append(o.Given, Option{name, attached})
		return ""
	}
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		switch {
		case word == "--":
			o.Args, args = append(o.Args, args...), nil
		case strings.HasPrefix(word, "--"):
			if take(strings.Cut(word, "=")) != "" {
				c.Lacks("the option %s", word)
			}
		case len(word) > 1 && word[0] == '-':
			for letters := word[1:]; letters != ""; {
				letters = take("-"+letters[:1], letters[1:], len(letters) > 1)
			}
		case inOrder:
			o.Args, args = append([]string{word}, args...), nil
		default:
			o.Args = append(o.Args, word)
		}
	}
	return o
}

func (c *Call) declared(spec, spelled string) (name, takes string) {
	var all []string
	for entry := range strings.FieldsSeq(spec) {
		list := strings.TrimRight(entry, "=?")
		names := strings.Split(list, "|")
		if slices.ContainsFunc(names, func(name string) bool { return dashed(name) == spelled }) {
			return names[0], entry[len(list):]
		}
		all = append(all, dashed(names[0]))
	}
	if len(all) == 0 {
		all = []string{"none"}
	}
	c.Lacks("the option %s; it has %s", spelled, strings.Join(all, " "))
	return "", ""
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// All returns the values of an option, in order.
func (o Options) All(name string) (values []string) {
	for _, given := range o.Given {
		if given.Name == name {
			values = append(values, given.Value)
		}
	}
	return values
}

// Has reports whether any of the options was given.
func (o Options) Has(names ...string) bool {
	return slices.ContainsFunc(o.Given, func(given Option) bool { return slices.Contains(names, given.Name) })
}

// Get returns the last value of an option, or else fallback.
func (o Options) Get(name, fallback string) string {
	values := append([]string{fallback}, o.All(name)...)
	return values[len(values)-1]
}

// Int is Get for a whole number that is not negative.
func (o Options) Int(name string, fallback int) int {
	if !o.Has(name) {
		return fallback
	}
	n, err := strconv.ParseUint(o.Get(name, ""), 10, 31)
	if err != nil {
		o.call.Lacks("the value %q for %s; it takes a plain number", o.Get(name, ""), dashed(name))
	}
	return int(n)
}

// Need returns the operands, and fails as the real command would if there are fewer than n.
func (o Options) Need(n int) []string {
	if len(o.Args) < n {
		o.call.Fail(1, "missing operand")
	}
	return o.Args
}

// AtMost returns the operands, and refuses more than n.
func (o Options) AtMost(n int) []string {
	if len(o.Args) > n {
		o.call.Lacks("a use for the operand %q", o.Args[n])
	}
	return o.Args
}
