package shell

import (
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
	"github.com/etcdsim/etcdsim/internal/engine/shell/regex"
	"github.com/etcdsim/etcdsim/internal/engine/shell/utils"
)

// condition evaluates what stands in [[ ]].
func (sh *shell) condition(expr syntax.TestExpr) bool {
	operand := func(expr syntax.TestExpr) string { return sh.literal(expr.(*syntax.Word)) }
	switch expr := expr.(type) {
	case *syntax.ParenTest:
		return sh.condition(expr.X)
	case *syntax.UnaryTest:
		switch expr.Op {
		case syntax.TsNot:
			return !sh.condition(expr.X)
		case syntax.TsVarSet:
			return sh.isDefined(operand(expr.X))
		}
		return utils.Unary(sh.call("[["), expr.Op.String(), operand(expr.X))
	case *syntax.BinaryTest:
		switch expr.Op {
		case syntax.AndTest:
			return sh.condition(expr.X) && sh.condition(expr.Y)
		case syntax.OrTest:
			return sh.condition(expr.X) || sh.condition(expr.Y)
		case syntax.TsMatch, syntax.TsMatchShort, syntax.TsNoMatch:
			return sh.matches(expr.Y.(*syntax.Word), operand(expr.X)) == (expr.Op != syntax.TsNoMatch)
		case syntax.TsReMatch:
			return sh.matchesRegexp(expr.Y.(*syntax.Word), operand(expr.X))
		}
		x, y := operand(expr.X), operand(expr.Y)
		if op := expr.Op.String(); utils.ComparesNumbers(op) {
			x, y = strconv.Itoa(sh.arithmetic(sh.parseArithmetic(x))), strconv.Itoa(sh.arithmetic(sh.parseArithmetic(y)))
		}
		return utils.Binary(sh.call("[["), x, expr.Op.String(), y)
	}
	return operand(expr) != ""
}

// isDefined takes NAME or NAME[KEY].
func (sh *shell) isDefined(name string) bool {
	word, err := syntax.NewParser().Document(strings.NewReader("${" + name + "+set}"))
	return err == nil && sh.literal(word) != ""
}

func (sh *shell) matchesRegexp(word *syntax.Word, text string) bool {
	expr := ""
	for _, part := range word.Parts {
		switch value := func() string { return sh.literal(&syntax.Word{Parts: []syntax.WordPart{part}}) }; part := part.(type) {
		case *syntax.Lit:
			expr += part.Value
		case *syntax.SglQuoted, *syntax.DblQuoted:
			expr += regexp.QuoteMeta(value())
		default:
			expr += value()
		}
	}
	re, err := regex.Compile(expr, regex.Extended, sh.options["nocasematch"])
	if err != nil {
		command.Refuse(sh.where(), "the shell cannot use %v", err)
	}
	groups := re.FindStringSubmatch(text)
	sh.setList("BASH_REMATCH", groups)
	return groups != nil
}
