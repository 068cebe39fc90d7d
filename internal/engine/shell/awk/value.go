package awk

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A value is a number or a string. One that came from the input and looks like a number is both, and so is the zero value.
type value struct {
	text     string
	number   float64
	onlyText bool
	computed bool // it has no text yet
}

var leadingNumber = regexp.MustCompile(`^\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*`)

func number(x float64) value { return value{number: x, computed: true} }

func text(s string) value { return value{text: s, onlyText: true} }

func truth(b bool) value {
	if b {
		return number(1)
	}
	return number(0)
}

func input(s string) value {
	if s != "" && leadingNumber.FindString(s) == s {
		return value{text: s, number: text(s).float()}
	}
	return text(s)
}

func (v value) float() float64 {
	if !v.onlyText {
		return v.number
	}
	x, _ := strconv.ParseFloat(strings.TrimSpace(leadingNumber.FindString(v.text)), 64) // other text counts as zero
	return x
}

// int is for counts and positions, and so stays far from an overflow.
func (v value) int() int {
	if x := v.float(); !math.IsNaN(x) {
		return int(max(-1<<30, min(x, 1<<30)))
	}
	return 0
}

func (v value) String() string {
	switch {
	case !v.computed:
		return v.text
	case v.number == math.Trunc(v.number):
		return fmt.Sprintf("%.0f", v.number+0)
	}
	return fmt.Sprintf("%.6g", v.number)
}

func (v value) holds() bool { return v.onlyText && v.text != "" || v.number != 0 }

func compare(a, b value) int {
	if a.onlyText || b.onlyText {
		return strings.Compare(a.String(), b.String())
	}
	return cmp.Compare(a.number, b.number)
}

func arithmetic(op string, a, b float64) float64 {
	switch op {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "%":
		return math.Mod(a, b)
	}
	return math.Pow(a, b)
}

func unescape(s string) string {
	return strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\"`, `"`, `\/`, "/", `\\`, `\`, `\047`, "'", `\x27`, "'", `\033`, "\033").Replace(s)
}
