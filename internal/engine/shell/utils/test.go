package utils

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine/shell/regex"
)

// Unary applies an operator of test, such as -f.
func Unary(c *call, op, x string) bool {
	switch op {
	case "-n", "-z":
		return (x == "") == (op == "-z")
	case "-t", "-L", "-h", "-S", "-b", "-p": // a host has no terminal, link, socket, disk device or named pipe
		return false
	case "-e", "-a", "-r", "-w", "-O", "-G", "-f", "-d", "-s", "-x":
	default:
		c.Lacks("the operator %s", op)
	}
	if x == os.DevNull || c.Descriptor(x) != nil {
		return op == "-e" || op == "-r" || op == "-w"
	}
	info, err := os.Stat(c.Path(x))
	return err == nil && (op != "-f" || info.Mode().IsRegular()) && (op != "-d" || info.IsDir()) &&
		(op != "-s" || info.Size() > 0) && (op != "-x" || info.Mode()&fs.FileMode(0o111) != 0)
}

// ComparesNumbers reports whether op is one such as -eq.
func ComparesNumbers(op string) bool {
	return slices.Contains([]string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}, op)
}

func isBinary(op string) bool {
	return ComparesNumbers(op) || slices.Contains([]string{"=", "==", "!=", "<", ">", "-nt", "-ot", "-ef"}, op)
}

// Binary applies an operator of test, such as -eq.
func Binary(c *call, x, op, y string) bool {
	switch {
	case op == "-ef":
		return c.Path(x) == c.Path(y) && Unary(c, "-e", x)
	case op == "-nt" || op == "-ot":
		c.Lacks("the operator %s, as a host's files have no age", op)
	case ComparesNumbers(op):
		return holds(op, cmp.Compare(integer(c, x), integer(c, y)))
	}
	return holds(op, strings.Compare(x, y))
}

// holds reports whether a comparison's result satisfies op.
func holds(op string, order int) bool {
	return slices.Contains([][]string{
		{"-ne", "-lt", "-le", "!=", "<", "<="}, {"-eq", "-le", "-ge", "=", "==", "<=", ">="}, {"-ne", "-gt", "-ge", "!=", ">", ">="},
	}[order+1], op)
}

func integer(c *call, text string) int {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		c.Fail(2, "%s: integer expression expected", text)
	}
	return n
}

func test(c *call) {
	if c.Name == "[" {
		if len(c.Args) == 0 || c.Args[len(c.Args)-1] != "]" {
			c.Fail(2, "missing `]'")
		}
		c.Args = c.Args[:len(c.Args)-1]
	}
	ok := len(c.Args) > 0 && testAny(c)
	if len(c.Args) > 0 {
		c.Fail(2, "%s: unexpected operator", c.Args[0])
	}
	if !ok {
		c.Status = 1
	}
}

// takeIf consumes the next argument if it is one of words, and returns it.
func takeIf(c *call, words ...string) string {
	if len(c.Args) == 0 || !slices.Contains(words, c.Args[0]) {
		return ""
	}
	return takeArgs(c, 1)[0]
}

func takeArgs(c *call, n int) (taken []string) {
	if len(c.Args) < n {
		c.Fail(2, "argument expected")
	}
	taken, c.Args = c.Args[:n], c.Args[n:]
	return taken
}

func testAny(c *call) (some bool) {
	for more := true; more; more = takeIf(c, "-o") != "" {
		all := testOne(c)
		for takeIf(c, "-a") != "" {
			all = testOne(c) && all
		}
		some = some || all
	}
	return some
}

func testOne(c *call) bool {
	if len(c.Args) >= 3 && isBinary(c.Args[1]) {
		args := takeArgs(c, 3)
		return Binary(c, args[0], args[1], args[2])
	}
	switch word := takeArgs(c, 1)[0]; {
	case len(c.Args) == 0:
		return word != ""
	case word == "!":
		return !testOne(c)
	case word == "(":
		ok := testAny(c)
		takeArgs(c, 1)
		return ok
	case len(word) == 2 && word[0] == '-' && word[1] >= 'A' && !isBinary(word):
		return Unary(c, word, takeArgs(c, 1)[0])
	default:
		return word != ""
	}
}

func expr(c *call) {
	value := exprLevel(c, 0)
	if len(c.Args) > 0 {
		c.Lacks("a use for %q", c.Args[0])
	}
	if c.Println(value); isNull(value) {
		c.Status = 1
	}
}

func isNull(value string) bool { return value == "" || value == "0" }

func exprLevel(c *call, level int) string {
	levels := [][]string{{"|"}, {"&"}, {"=", "==", "!=", "<", "<=", ">", ">="}, {"+", "-"}, {"*", "/", "%"}, {":"}}
	if level < len(levels) {
		x := exprLevel(c, level+1)
		for op := takeIf(c, levels[level]...); op != ""; op = takeIf(c, levels[level]...) {
			x = exprApply(c, x, op, exprLevel(c, level+1))
		}
		return x
	}
	switch word := takeArgs(c, 1)[0]; word {
	case "(":
		defer takeArgs(c, 1)
		return exprLevel(c, 0)
	case "length":
		return strconv.Itoa(len(takeArgs(c, 1)[0]))
	case "match":
		args := takeArgs(c, 2)
		return exprApply(c, args[0], ":", args[1])
	default:
		return word
	}
}

func exprApply(c *call, x, op, y string) string {
	switch op {
	case "|":
		return map[bool]string{false: x, true: y}[isNull(x)]
	case "&":
		return map[bool]string{false: x, true: "0"}[isNull(x) || isNull(y)]
	case ":":
		re := compile(c, "^"+strings.TrimPrefix(y, "^"), regex.Basic, false)
		groups := append(re.FindStringSubmatch(x), "", "")
		if re.NumSubexp() > 0 {
			return groups[1]
		}
		return strconv.Itoa(len(groups[0]))
	case "+":
		return strconv.Itoa(integer(c, x) + integer(c, y))
	case "-":
		return strconv.Itoa(integer(c, x) - integer(c, y))
	case "*":
		return strconv.Itoa(integer(c, x) * integer(c, y))
	case "/", "%":
		a, b := integer(c, x), integer(c, y)
		if b == 0 {
			c.Fail(2, "division by zero")
		}
		return strconv.Itoa(map[string]int{"/": a / b, "%": a % b}[op])
	}
	order := strings.Compare(x, y)
	if a, err := strconv.Atoi(x); err == nil {
		if b, err := strconv.Atoi(y); err == nil {
			order = cmp.Compare(a, b)
		}
	}
	return map[bool]string{false: "0", true: "1"}[holds(op, order)]
}
