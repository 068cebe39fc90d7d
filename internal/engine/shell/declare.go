package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
)

// declareClause runs declare, typeset, local, export or readonly.
func (sh *shell) declareClause(cmd *syntax.DeclClause) {
	c := sh.call(cmd.Variant.Value)
	var assigns []*syntax.Assign
	for _, as := range cmd.Args {
		switch {
		case as.Name == nil:
			c.Args = append(c.Args, sh.fields(as.Value)...)
		case as.Naked || as.Array != nil:
			assigns = append(assigns, as)
		default: // before the variable is local, as in: local x="$x"
			expanded := *as
			expanded.Value = quoted(sh.literal(as.Value))
			assigns = append(assigns, &expanded)
		}
	}
	sh.status = c.RunTool(func(c *command.Call) { sh.declare(c, assigns) })
}

func (sh *shell) declare(c *command.Call, assigns []*syntax.Assign) {
	spec := "a A g i l u n r x f F"
	if c.Name == "export" {
		spec = "n"
	}
	o := c.Options(spec)
	for _, word := range o.Args {
		name, value, hasValue := strings.Cut(word, "=")
		if !syntax.ValidName(name) && !o.Has("f", "F") {
			c.Fail(1, "`%s': not a valid identifier", word)
		}
		assigns = append(assigns, &syntax.Assign{Name: &syntax.Lit{Value: name}, Value: quoted(value), Naked: !hasValue})
	}
	if len(assigns) == 0 && (len(o.Given) > 0 || c.Name != "export") {
		c.Lacks("the listing of variables")
	}
	for _, as := range assigns {
		if name := as.Name.Value; !o.Has("f", "F") {
			sh.declareVariable(c, o, as)
		} else if _, ok := sh.funcs[name]; !ok {
			c.Status = 1
		} else if o.Has("F") {
			c.Println(name)
		} else {
			c.Printf("%s () ", name)
			c.Must(syntax.NewPrinter().Print(c, sh.funcs[name].body))
			c.Println()
		}
	}
}

func (sh *shell) declareVariable(c *command.Call, o command.Options, as *syntax.Assign) {
	name, innermost := as.Name.Value, sh.scopes[len(sh.scopes)-1]
	if c.Name == "local" && len(sh.scopes) == 1 {
		c.Fail(1, "can only be used in a function")
	}
	if _, has := innermost[name]; !has && c.Name != "export" && c.Name != "readonly" && !o.Has("g") {
		innermost[name] = variable{Variable: expand.Variable{Exported: sh.Get(name).Exported}}
	}
	isReference := o.Has("n") && c.Name != "export"
	sh.change(name, func(v *variable) {
		for _, option := range o.Given {
			switch {
			case strings.ContainsAny(option.Name, "ilu"):
				v.convert = option.Name
			case option.Name == "A" && !v.Set:
				v.Kind = expand.Associative
			case option.Name == "a" && !v.Set:
				v.Kind = expand.Indexed
			}
		}
		if isReference {
			v.Variable = expand.Variable{Set: true, Kind: expand.NameRef, Str: sh.literal(as.Value)}
		}
	})
	if !as.Naked && !isReference {
		sh.assign(as)
		sh.trace(c.Name, name+"="+sh.Get(name).String())
	}
	sh.change(name, func(v *variable) {
		v.ReadOnly = v.ReadOnly || o.Has("r") || c.Name == "readonly"
		if v.Exported = v.Exported || o.Has("x"); c.Name == "export" {
			v.Exported = !o.Has("n")
		}
	})
}

func (sh *shell) unset(c *command.Call) {
	o := c.Options("v f")
	for _, word := range o.Args {
		name, index, isElement := strings.Cut(strings.TrimSuffix(word, "]"), "[")
		name = sh.resolve(name)
		switch v := sh.Get(name); {
		case o.Has("f") || !v.Declared() && !o.Has("v"):
			delete(sh.funcs, name)
		case v.ReadOnly:
			c.Warn("%s: cannot unset: readonly variable", name)
		case isElement:
			all := elementsOf(v)
			if v.Kind != expand.Associative {
				index = sh.key(v, sh.parseArithmetic(index))
			}
			delete(all, index)
			sh.check(sh.Set(name, all.array(v.Kind)))
		default:
			sh.change(name, func(v *variable) { *v = variable{} })
		}
	}
}
