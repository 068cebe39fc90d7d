package utils

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// A jsonValue is what gojq works on.
type jsonValue = any

// jq is gojq, which keeps all the digits of a member's ID, and sorts the keys of objects.
func jq(c *call) {
	names, values := jqVariables(c)
	o := c.Options("r|raw-output j|join-output c|compact-output e|exit-status n|null-input s|slurp R|raw-input S|sort-keys M|monochrome-output")
	args := append(o.Args, ".")[:max(1, len(o.Args))]
	query, err := gojq.Parse(args[0])
	var code *gojq.Code
	if err == nil {
		code, err = gojq.Compile(query, gojq.WithVariables(names), gojq.WithEnvironLoader(func() []string { return c.Env }))
	}
	if err != nil {
		c.Refuse("cannot use the filter %q: %v", args[0], err)
	}
	inputs := []jsonValue{nil}
	if !o.Has("n") {
		var all strings.Builder
		for _, r := range c.Inputs(args[1:]) {
			all.WriteString(c.ReadAll(r))
		}
		inputs = jqInputs(c, all.String(), o.Has("R"), o.Has("s"))
	}
	status := 4 // with -e, for no result at all
	for _, input := range inputs {
		results := code.Run(input, values...)
		for v, ok := results.Next(); ok; v, ok = results.Next() {
			c.Process.Step()
			if err, failed := v.(error); failed {
				c.Status = 5
				c.Warn("error: %v", err)
				break
			}
			if status = 0; v == nil || v == false {
				status = 1
			}
			c.Print(jqText(c, v, o.Has("r", "j"), o.Has("c")) + map[bool]string{false: "\n"}[o.Has("j")])
		}
	}
	if o.Has("e") && c.Status == 0 {
		c.Status = status
	}
}

// jqVariables takes the options that have two values out of the arguments.
func jqVariables(c *call) (names []string, values []jsonValue) {
	for at := 0; at+2 < len(c.Args); {
		switch value := c.Args[at+2]; c.Args[at] {
		case "--arg":
			values = append(values, value)
		case "--argjson":
			values = append(values, append(jqInputs(c, value, false, false), nil)[0])
		default:
			at++
			continue
		}
		names, c.Args = append(names, "$"+c.Args[at+1]), slices.Delete(c.Args, at, at+3)
	}
	return names, values
}

func jqInputs(c *call, text string, raw, slurp bool) []jsonValue {
	inputs := []jsonValue{}
	switch {
	case raw && slurp:
		return []jsonValue{text}
	case raw:
		for line := range strings.Lines(text) {
			inputs = append(inputs, strings.TrimSuffix(line, "\n"))
		}
		return inputs
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for {
		var v jsonValue
		if err := decoder.Decode(&v); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			c.Fail(2, "parse error: %v", err)
		}
		inputs = append(inputs, v)
	}
	if slurp {
		return []jsonValue{inputs}
	}
	return inputs
}

func jqText(c *call, v jsonValue, raw, compact bool) string {
	if text, ok := v.(string); ok && raw {
		return text
	}
	data, err := gojq.Marshal(v)
	c.Must(err)
	if compact {
		return string(data)
	}
	var indented bytes.Buffer
	c.Must(json.Indent(&indented, data, "", "  "))
	return indented.String()
}
