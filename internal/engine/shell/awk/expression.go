package awk

import (
	"slices"
	"strings"
)

// An expr is an expression that is ready to run.
type expr struct {
	get     func() value
	set     func(value) // nil unless it can be assigned to
	name    string      // if it is a bare name, which may be an array's
	pattern string      // if it is a /pattern/
	list    []expr      // if it is several in parentheses
}

func computed(get func() value) expr { return expr{get: get} }

func (p *parser) list() []expr {
	list := []expr{p.expression()}
	for p.take(",") {
		p.skipNewlines()
		list = append(list, p.expression())
	}
	return list
}

func (p *parser) assignable(e expr) expr {
	if e.set == nil {
		p.fail("only a variable, an element or a field can be assigned to")
	}
	return e
}

func (p *parser) expression() expr {
	defer p.descend()()
	left := p.either()
	if p.take("?") {
		then := p.expression()
		p.expect(":")
		otherwise := p.expression()
		return computed(func() value {
			if left.get().holds() {
				return then.get()
			}
			return otherwise.get()
		})
	}
	op := p.takeAny("=", "+=", "-=", "*=", "/=", "%=", "^=")
	if op == "" {
		return left
	}
	left, right := p.assignable(left), p.expression()
	return computed(func() value {
		v := right.get()
		if op != "=" {
			v = p.calculate(op[:1], left.get(), v)
		}
		left.set(v)
		return v
	})
}

// chain parses operands that operators join from left to right.
func (p *parser) chain(operand func() expr, join func(op string, a, b expr) value, ops ...string) expr {
	left := operand()
	for op := p.takeAny(ops...); op != ""; op = p.takeAny(ops...) {
		p.skipNewlines()
		a, b := left, operand()
		left = computed(func() value { return join(op, a, b) })
	}
	return left
}

func (p *parser) either() expr {
	return p.chain(p.both, func(_ string, a, b expr) value { return truth(a.get().holds() || b.get().holds()) }, "||")
}

func (p *parser) both() expr {
	return p.chain(p.membership, func(_ string, a, b expr) value { return truth(a.get().holds() && b.get().holds()) }, "&&")
}

func (p *parser) membership() expr {
	key := p.chain(p.comparison, func(op string, a, b expr) value {
		return truth(p.regexpOf(b).MatchString(a.get().String()) == (op == "~"))
	}, "~", "!~")
	if !p.take("in") {
		return key
	}
	keys, array := key.list, p.array(p.name())
	if keys == nil {
		keys = []expr{key}
	}
	return computed(func() value {
		_, has := array[p.key(keys)]
		return truth(has)
	})
}

func (p *parser) comparison() expr {
	ops := []string{"<", "<=", "==", "!=", ">=", ">"}
	if p.printing {
		ops = ops[:len(ops)-1] // there, it redirects
	}
	return p.chain(p.concatenation, func(op string, a, b expr) value {
		order := compare(a.get(), b.get())
		return truth(slices.Contains([][]string{{"<", "<=", "!="}, {"<=", "==", ">="}, {"!=", ">=", ">"}}[order+1], op))
	}, ops...)
}

func (p *parser) concatenation() expr {
	left := p.sum()
	for t := p.peek(); t != "in" && t != "else" && (isOperand(t) || t == "$" || t == "("); t = p.peek() {
		a, b := left, p.sum()
		left = computed(func() value {
			joined := a.get().String() + b.get().String()
			p.call.CheckSize(len(joined))
			return text(joined)
		})
	}
	return left
}

func (p *parser) sum() expr { return p.chain(p.product, p.calculated, "+", "-") }

func (p *parser) product() expr { return p.chain(p.unary, p.calculated, "*", "/", "%") }

func (p *parser) calculated(op string, a, b expr) value { return p.calculate(op, a.get(), b.get()) }

func (m *machine) calculate(op string, a, b value) value {
	if (op == "/" || op == "%") && b.float() == 0 {
		m.call.Fail(2, "division by zero")
	}
	return number(arithmetic(op, a.float(), b.float()))
}

func (p *parser) unary() expr {
	defer p.descend()()
	op := p.takeAny("!", "-", "+")
	if op == "" {
		base := p.increment()
		if !p.take("^") {
			return base
		}
		exponent := p.unary()
		return computed(func() value { return p.calculated("^", base, exponent) })
	}
	operand := p.unary()
	if op == "!" {
		return computed(func() value { return truth(!operand.get().holds()) })
	}
	return computed(func() value { return p.calculate(op, number(0), operand.get()) })
}

func (p *parser) increment() expr {
	before := p.takeAny("++", "--")
	operand, op := p.primary(), before
	if op == "" && operand.set != nil {
		op = p.takeAny("++", "--")
	}
	if op == "" {
		return operand
	}
	p.assignable(operand)
	return computed(func() value {
		old := number(operand.get().float())
		operand.set(p.calculate(op[:1], old, number(1)))
		if before == "" {
			return old
		}
		return operand.get()
	})
}

func (p *parser) primary() expr {
	defer p.descend()()
	switch t := p.peek(); {
	case p.take("$"):
		index := p.primary()
		return expr{get: func() value { return p.field(index.get().int()) }, set: func(v value) { p.setField(index.get().int(), v) }}
	case p.take("("):
		list := p.enclosed(")")
		if len(list) == 1 {
			return computed(list[0].get)
		}
		return expr{list: list, get: list[0].get}
	case strings.HasPrefix(t, "/"):
		e := expr{pattern: p.pattern()}
		re := p.regexpOf(e)
		e.get = func() value { return truth(re.MatchString(p.record)) }
		return e
	case !isOperand(t):
		p.fail("it wants a value")
	case t[0] == '"':
		p.take(t)
		return computed(func() value { return text(unescape(t[1 : len(t)-1])) })
	case !isName(t):
		p.take(t)
		return computed(func() value { return number(text(t).float()) })
	}
	return p.named(p.name())
}

// enclosed parses a list, and the bracket after it.
func (p *parser) enclosed(closer string) (list []expr) {
	defer func(was bool) { p.printing = was }(p.printing)
	p.printing = false
	list = p.list()
	p.expect(closer)
	return list
}

func (p *parser) named(name string) expr {
	if name == "length" && p.peek() != "(" {
		return computed(func() value { return number(float64(len(p.record))) })
	}
	if f, ok := p.functions()[name]; ok {
		p.expect("(")
		args := p.enclosed(")")
		if len(args) < f.needs {
			p.fail(name + " has too few arguments")
		}
		return computed(func() value { return f.run(args) })
	}
	if strings.HasPrefix(p.rest, "(") {
		p.lacks("the function %s", name)
	}
	if p.take("[") {
		array, keys := p.array(name), p.enclosed("]")
		return expr{get: func() value { return array[p.key(keys)] }, set: func(v value) { array[p.key(keys)] = v }}
	}
	if name == "NF" {
		return expr{get: func() value { return number(float64(len(p.fields))) }, set: func(v value) { p.resize(v.int()) }}
	}
	return expr{name: name, get: func() value { return p.variables[name] }, set: func(v value) { p.assign(name, v) }}
}
