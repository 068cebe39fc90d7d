package utils

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unescape replaces escapes such as \n and \033.
func unescape(text string) string {
	text, _, _ = expand.Format(&expand.Config{}, text, nil) // without arguments it knows no directive, and so no error
	return text
}

// unescapeArgument is unescape for echo -e and %b, where an octal number may have a 0 in front.
func unescapeArgument(text string) string {
	parts := strings.Split(text, `\\`)
	for i, part := range parts {
		for _, digit := range "0123" {
			part = strings.ReplaceAll(part, `\0`+string(digit), `\`+"\x00"+string(digit))
		}
		pieces := strings.Split(part, `\`+"\x00")
		for n := 1; n < len(pieces); n++ {
			if digits := len(pieces[n]) - len(strings.TrimLeft(pieces[n], "01234567")); digits < 3 {
				pieces[n] = "0" + pieces[n]
			}
		}
		parts[i] = unescape(strings.Join(pieces, `\`))
	}
	return strings.Join(parts, `\`)
}

func echo(c *call) {
	args, end, escapes := c.Args, "\n", false
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		escapes = escapes || strings.Contains(args[0], "e")
	}
	text := strings.Join(args, " ")
	if escapes {
		text = unescapeArgument(text)
	}
	c.Print(text + end)
}

// Format returns what printf prints for its operands.
func Format(c *call, operands []string) string {
	var out strings.Builder
	args := operands[1:]
	next := func() (arg string) {
		if len(args) > 0 {
			arg, args = args[0], args[1:]
		}
		return arg
	}
	for before := -1; before != len(args) && (before < 0 || len(args) > 0); {
		before = len(args)
		for format := operands[0]; format != ""; {
			text, rest, found := strings.Cut(format, "%")
			out.WriteString(unescape(text))
			verb := strings.TrimLeft(rest, "-+ #0123456789.*l")
			if !found {
				break
			} else if verb == "" {
				c.Fail(1, "`%%%s': missing format character", rest)
			}
			flags := "%" + strings.TrimRight(rest[:len(rest)-len(verb)], "l")
			for strings.Contains(flags, "*") {
				flags = strings.Replace(flags, "*", next(), 1)
			}
			out.WriteString(directive(c, flags, verb[:1], next))
			format = verb[1:]
		}
		c.CheckSize(out.Len())
	}
	return out.String()
}

func directive(c *call, flags, verb string, next func() string) string {
	switch verb {
	case "%":
		return "%"
	case "s":
		return fmt.Sprintf(flags+"s", next())
	case "b":
		return fmt.Sprintf(flags+"s", unescapeArgument(next()))
	case "c":
		return fmt.Sprintf(flags+".1s", next())
	case "q":
		text, _ := syntax.Quote(next(), syntax.LangBash) // only a NUL cannot be quoted
		return fmt.Sprintf(flags+"s", text)
	case "d", "i":
		return fmt.Sprintf(flags+"d", int64(wholeNumber(c, next())))
	case "u", "x", "X", "o":
		return fmt.Sprintf(flags+strings.Replace(verb, "u", "d", 1), wholeNumber(c, next()))
	case "f", "e", "g":
		if !strings.Contains(flags, ".") {
			flags += ".6"
		}
		return fmt.Sprintf(flags+verb, decimal(c, strings.TrimSpace(next())))
	}
	c.Lacks("the directive %s%s", flags, verb)
	return ""
}

// wholeNumber has all 64 bits, as the ID of a member needs.
func wholeNumber(c *call, text string) uint64 {
	if len(text) > 1 && strings.ContainsAny(text[:1], `'"`) {
		return uint64(text[1])
	}
	text = strings.TrimSpace(text)
	if n, err := strconv.ParseInt(text, 0, 64); err == nil || text == "" {
		return uint64(n)
	}
	n, err := strconv.ParseUint(text, 0, 64)
	if err != nil {
		c.Warn("%s: invalid number", text)
	}
	return n
}

func decimal(c *call, text string) float64 {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil && text != "" || math.IsNaN(x) {
		c.Fail(1, "invalid floating point argument: '%s'", text)
	}
	return x
}

func seq(c *call) {
	for i, arg := range c.Args { // a negative number is no option
		if _, err := strconv.ParseFloat(arg, 64); err == nil && arg[0] == '-' {
			c.Args[i] = " " + arg
		}
	}
	o := c.Options("s|separator= w|equal-width f|format=")
	o.Need(1)
	var numbers []float64
	width, places := 0, 0
	for _, arg := range o.AtMost(3) {
		if arg = strings.TrimSpace(arg); arg == "" {
			c.Fail(1, "invalid floating point argument: ''")
		}
		_, fraction, _ := strings.Cut(arg, ".")
		numbers, width, places = append(numbers, decimal(c, arg)), max(width, len(arg)), max(places, len(fraction))
	}
	first, step, last := 1.0, 1.0, numbers[len(numbers)-1]
	if len(numbers) > 1 {
		first = numbers[0]
	}
	if len(numbers) > 2 {
		step = numbers[1]
	}
	if step == 0 {
		c.Fail(1, "invalid Zero increment value: '0'")
	}
	if !o.Has("w") {
		width = 1
	}
	format, before := o.Get("f", fmt.Sprintf("%%0%d.%df", width, places)), ""
	for i := 0.0; i <= (last-first)/step+1e-9; i++ {
		c.Process.Step()
		c.Print(before + Format(c, []string{format, fmt.Sprint(first + i*step)}))
		before = o.Get("s", "\n")
	}
	if (last-first)/step >= 0 {
		c.Println()
	}
}

func yes(c *call) {
	if len(c.Args) == 0 {
		c.Args = []string{"y"}
	}
	for {
		c.Process.Step()
		c.Println(c.Args...)
	}
}
