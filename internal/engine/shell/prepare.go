package shell

import (
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// This file rewrites the words that package expand would read otherwise than bash does.

func quoted(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: text}}}
}

// withoutBackslashes turns each escaped character into a quoted one.
func withoutBackslashes(word *syntax.Word) *syntax.Word {
	if word == nil {
		return nil
	}
	var parts []syntax.WordPart
	for _, part := range word.Parts {
		for lit, ok := part.(*syntax.Lit); ok; {
			before, after, _ := strings.Cut(lit.Value, `\`)
			if ok = after != ""; ok {
				lit = &syntax.Lit{Value: after[1:]}
				parts, part = append(parts, &syntax.Lit{Value: before}, &syntax.SglQuoted{Value: after[:1]}), lit
			}
		}
		parts = append(parts, part)
	}
	return &syntax.Word{Parts: parts}
}

func (sh *shell) prepare(word *syntax.Word) *syntax.Word {
	if word == nil {
		return nil
	}
	return &syntax.Word{Parts: sh.prepareParts(word.Parts, false)}
}

func (sh *shell) prepareParts(parts []syntax.WordPart, inQuotes bool) (prepared []syntax.WordPart) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.DblQuoted:
			inner := sh.prepareParts(part.Parts, true)
			if len(inner) == 0 {
				inner = quoted("").Parts
			}
			for _, p := range inner { // only alone in its quotes does $@ give several words
				prepared = append(prepared, &syntax.DblQuoted{Parts: []syntax.WordPart{p}})
			}
		case *syntax.ParamExp:
			prepared = append(prepared, sh.prepareParameter(*part, inQuotes)...)
		default:
			prepared = append(prepared, part)
		}
	}
	return prepared
}

func (sh *shell) prepareParameter(pe syntax.ParamExp, inQuotes bool) []syntax.WordPart {
	if pe.Excl && pe.Names == 0 && pe.Index == nil { // ${!NAME} may have an operator too
		if target := sh.Get(pe.Param.Value); target.Kind == expand.String && target.Str != "" {
			name, index, isElement := strings.Cut(strings.TrimSuffix(target.Str, "]"), "[")
			if pe.Excl, pe.Param = false, (&syntax.Lit{Value: name}); isElement {
				pe.Index = &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: index}}}
			}
		}
	}
	if word, ok := pe.Index.(*syntax.Word); ok && pe.Length && (word.Lit() == "@" || word.Lit() == "*") {
		if table := sh.Get(pe.Param.Value); table.Kind == expand.Associative {
			return []syntax.WordPart{&syntax.Lit{Value: strconv.Itoa(len(table.Map))}}
		}
	}
	if pe.Repl != nil {
		return sh.prepareReplacement(pe)
	}
	if pe.Exp == nil {
		return []syntax.WordPart{&pe}
	}
	exp := *pe.Exp
	pe.Exp = &exp
	switch op := exp.Op.String(); strings.TrimPrefix(op, ":") {
	case "-", "=", "?", "+":
		// The word is expanded only if it is used.
		if used := sh.isSet(pe, op[0] == ':') == strings.HasSuffix(op, "+"); !used && !strings.HasSuffix(op, "+") {
			pe.Exp = nil
		} else if !used {
			return []syntax.WordPart{&syntax.Lit{}}
		} else if exp.Word = sh.prepare(withoutBackslashes(exp.Word)); exp.Word != nil && !inQuotes && !strings.ContainsAny(op, "=?") && !hasBlank(exp.Word) {
			return exp.Word.Parts // with its quotes
		}
	case "#", "##", "%", "%%":
		exp.Word = quoted(sh.expandWith(expand.Pattern, exp.Word))
	}
	return []syntax.WordPart{&pe}
}

func hasBlank(word *syntax.Word) bool {
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok && strings.ContainsAny(lit.Value, " \t\n") {
			return true
		}
	}
	return false
}

func (sh *shell) isSet(pe syntax.ParamExp, notEmpty bool) bool {
	if name := pe.Param.Value; name == "@" || name == "*" {
		return len(sh.params) > 0
	}
	if pe.Exp = nil; !notEmpty {
		pe.Exp = &syntax.Expansion{Op: syntax.AlternateUnset, Word: quoted("set")}
	}
	cfg := sh.config()
	cfg.NoUnset = false
	text, err := expand.Literal(cfg, &syntax.Word{Parts: []syntax.WordPart{&pe}})
	sh.check(err)
	return text != ""
}

// prepareReplacement carries out ${NAME/#PATTERN/TEXT} and ${NAME/%PATTERN/TEXT}, into a variable that no script can name.
func (sh *shell) prepareReplacement(pe syntax.ParamExp) []syntax.WordPart {
	repl := syntax.Replace{All: pe.Repl.All, Orig: sh.prepare(pe.Repl.Orig), With: sh.prepare(withoutBackslashes(pe.Repl.With))}
	pe.Repl = &repl
	anchor := ""
	if repl.Orig != nil && len(repl.Orig.Parts) > 0 && !repl.All {
		if lit, ok := repl.Orig.Parts[0].(*syntax.Lit); ok && lit.Value != "" {
			anchor = lit.Value[:1]
		}
	}
	if anchor != "#" && anchor != "%" {
		return []syntax.WordPart{&pe}
	}
	expr, err := pattern.Regexp(sh.expandWith(expand.Pattern, repl.Orig)[1:], 0)
	sh.check(err)
	if expr = "(?:" + expr + ")$"; anchor == "#" {
		expr = "^" + strings.TrimSuffix(expr, "$")
	}
	re, err := regexp.Compile(expr)
	sh.check(err)
	pe.Repl = nil
	with, values := sh.literal(repl.With), sh.fields(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: []syntax.WordPart{&pe}}}})
	for i, value := range values {
		values[i] = re.ReplaceAllLiteralString(value, with)
	}
	name := "replaced at " + pe.Pos().String()
	sh.setList(name, values)
	return []syntax.WordPart{&syntax.ParamExp{Param: &syntax.Lit{Value: name}, Index: &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: "@"}}}}}
}
