package shell

import (
	"strconv"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
)

// escaped marks the byte after it as one that splits nothing. No variable can hold it.
const escaped = "\x00"

func (sh *shell) read(c *command.Call) {
	o := c.Options("+r s e a= d= n= p= u= t=") // no input is a terminal, so none gets a prompt or is slow to come
	in, end, limit := c.Files[o.Int("u", 0)], (o.Get("d", "\n") + "\x00")[0], o.Int("n", command.MaxBytes)
	if in == nil {
		c.Fail(1, "invalid file descriptor")
	}
	var line []byte
	for b, quotes := make([]byte, 1), false; len(line) < limit; {
		if n, _ := in.Read(b); n == 0 {
			c.Status = 1
			break
		}
		if b[0] == end && !quotes {
			break
		}
		switch starts := b[0] == '\\' && !quotes && !o.Has("r"); {
		case quotes && b[0] != '\n':
			line, quotes = append(line, escaped[0], b[0]), false
		case starts || quotes || b[0] == 0:
			quotes = starts
		default:
			line = append(line, b[0])
		}
	}
	ifs := " \t\n"
	if v := sh.Get("IFS"); v.Set {
		ifs = v.Str
	}
	switch {
	case o.Has("a"):
		sh.setList(o.Get("a", ""), split(string(line), ifs, -1))
	case len(o.Args) == 0:
		sh.setString("REPLY", strings.ReplaceAll(string(line), escaped, ""))
	default:
		values := append(split(string(line), ifs, len(o.Args)), make([]string, len(o.Args))...)
		for i, name := range o.Args {
			sh.setString(name, values[i])
		}
	}
}

// split makes at most n fields. Unlike expand.ReadFields, it keeps the empty ones between two separators that are not blank.
func split(line, ifs string, n int) (fields []string) {
	blanks := strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\n", r) {
			return r
		}
		return -1
	}, ifs)
	for line = strings.Trim(line, blanks); line != ""; {
		end := 0
		for ; end < len(line) && !strings.Contains(ifs, line[end:end+1]); end++ {
			if line[end] == escaped[0] {
				end++
			}
		}
		end = min(end, len(line))
		rest := strings.TrimLeft(line[end:], blanks)
		if rest != "" && strings.Contains(ifs, rest[:1]) {
			rest = strings.TrimLeft(rest[1:], blanks)
		}
		if len(fields) == n-1 && rest != "" {
			end, rest = len(line), ""
		}
		fields, line = append(fields, strings.ReplaceAll(line[:end], escaped, "")), rest
	}
	return fields
}

func (sh *shell) mapfile(c *command.Call) {
	o := c.Options("t d=")
	end := (o.Get("d", "\n") + "\x00")[:1]
	var lines []string
	for line := range strings.SplitAfterSeq(c.ReadFile("-"), end) {
		if line != "" && o.Has("t") {
			lines = append(lines, strings.TrimSuffix(line, end))
		} else if line != "" {
			lines = append(lines, line)
		}
	}
	sh.setList(append(o.AtMost(1), "MAPFILE")[0], lines)
}

func (sh *shell) getopts(c *command.Call) {
	if len(c.Args) < 2 {
		c.Fail(2, "usage: getopts optstring name [arg ...]")
	}
	spec, name, args := c.Args[0], c.Args[1], c.Args[2:]
	if len(args) == 0 {
		args = sh.params
	}
	at, _ := strconv.Atoi(sh.Get("OPTIND").Str)
	at = max(at, 1) - 1
	defer func() { sh.setString("OPTIND", strconv.Itoa(at+1)) }()
	if at >= len(args) || len(args[at]) < 2 || args[at][0] != '-' || args[at] == "--" {
		if at < len(args) && args[at] == "--" {
			at++
		}
		sh.setString(name, "?")
		command.Exit(1)
	}
	sh.optChar = sh.optChar%(len(args[at])-1) + 1
	letter, value := args[at][sh.optChar:][:1], args[at][sh.optChar+1:]
	takesValue, quiet := strings.Contains(spec, letter+":"), strings.HasPrefix(spec, ":")
	if value == "" || takesValue {
		at, sh.optChar = at+1, 0
	}
	problem := ""
	switch {
	case letter == ":" || !strings.Contains(spec, letter):
		letter, value, problem = "?", letter, "illegal option"
	case !takesValue:
		value = ""
	case value == "" && at < len(args):
		value, at = args[at], at+1
	case value == "":
		letter, value, problem = ":", letter, "option requires an argument"
	}
	if problem != "" && !quiet {
		sh.complain(problem + " -- " + value)
		letter, value = "?", ""
	}
	sh.setString(name, letter)
	sh.setString("OPTARG", value)
}
