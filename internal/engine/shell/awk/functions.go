package awk

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

type function struct {
	needs int // arguments
	run   func(args []expr) value
}

var directive = regexp.MustCompile(`%[-+ #0]*\d{0,4}(?:\.\d{1,4})?.?`)

func (m *machine) functions() map[string]function {
	onText := func(f func(string) value) function {
		return function{1, func(args []expr) value { return f(args[0].get().String()) }}
	}
	return map[string]function{
		"length": {1, func(args []expr) value {
			if array, ok := m.arrays[args[0].name]; ok {
				return number(float64(len(array)))
			}
			return number(float64(len(args[0].get().String())))
		}},
		"index": {2, func(args []expr) value {
			return number(float64(1 + strings.Index(args[0].get().String(), args[1].get().String())))
		}},
		"int":     {1, func(args []expr) value { return number(math.Trunc(args[0].get().float())) }},
		"tolower": onText(func(s string) value { return text(strings.ToLower(s)) }),
		"toupper": onText(func(s string) value { return text(strings.ToUpper(s)) }),
		"strtonum": onText(func(s string) value {
			if n, err := strconv.ParseUint(s, 0, 64); err == nil {
				return number(float64(n))
			}
			return number(text(s).float())
		}),
		"substr": {2, substr}, "split": {2, m.splitInto}, "match": {2, m.match}, "sprintf": {1, m.sprintf},
		"sub":  {2, func(args []expr) value { return m.substitute(args, 1) }},
		"gsub": {2, func(args []expr) value { return m.substitute(args, -1) }},
	}
}

func substr(args []expr) value {
	s, from := args[0].get().String(), args[1].get().int()-1
	to := len(s)
	if len(args) > 2 {
		to = min(to, from+args[2].get().int())
	}
	if from = max(0, from); from >= to {
		return text("")
	}
	return text(s[from:to])
}

func (m *machine) splitInto(args []expr) value {
	s, separator, array := args[0].get().String(), m.variables["FS"].String(), m.array(args[1].name)
	if len(args) > 2 && args[2].pattern != "" {
		separator = "(" + args[2].pattern + ")"
	} else if len(args) > 2 {
		separator = args[2].get().String()
	}
	clear(array)
	for i, part := range m.split(s, separator) {
		array[strconv.Itoa(i+1)] = input(part)
	}
	return number(float64(len(array)))
}

func (m *machine) match(args []expr) value {
	if len(args) > 2 {
		m.call.Lacks("a third argument of match")
	}
	at := append(m.regexpOf(args[1]).FindStringIndex(args[0].get().String()), -1, -2)
	m.variables["RSTART"], m.variables["RLENGTH"] = number(float64(at[0]+1)), number(float64(at[1]-at[0]))
	return m.variables["RSTART"]
}

func (m *machine) substitute(args []expr, limit int) value {
	target := expr{get: func() value { return m.field(0) }, set: func(v value) { m.setField(0, v) }}
	if len(args) > 2 {
		target = args[2]
	}
	old, with, count, grown := target.get().String(), args[1].get().String(), 0, 0
	result := m.regexpOf(args[0]).ReplaceAllStringFunc(old, func(match string) string {
		if count == limit {
			return match
		}
		replacement := strings.NewReplacer(`\&`, "&", `\\`, `\`, "&", match).Replace(with)
		count, grown = count+1, grown+len(replacement)
		m.call.CheckSize(grown)
		return replacement
	})
	if count > 0 && target.set != nil {
		target.set(text(result))
	}
	return number(float64(count))
}

func (m *machine) sprintf(args []expr) value {
	return text(directive.ReplaceAllStringFunc(args[0].get().String(), func(d string) string {
		if d == "%%" {
			return "%"
		}
		if args = args[1:]; len(args) == 0 {
			m.call.Fail(2, "not enough arguments to satisfy format string")
		}
		switch v, flags := args[0].get(), d[:len(d)-1]; d[len(flags)] {
		case 's':
			return fmt.Sprintf(d, v.String())
		case 'c':
			if v.onlyText {
				return fmt.Sprintf(flags+".1s", v.text)
			}
			return fmt.Sprintf(d, v.int())
		case 'd', 'i', 'u':
			return fmt.Sprintf(flags+"d", int64(v.float()))
		case 'x', 'X', 'o':
			return fmt.Sprintf(d, uint64(v.float()))
		case 'f', 'e', 'g':
			if !strings.Contains(flags, ".") {
				d = flags + ".6" + d[len(flags):]
			}
			return fmt.Sprintf(d, v.float())
		}
		m.call.Lacks("the directive %s", d)
		return ""
	}))
}
