package shell

import (
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
)

// An option is one of set. Those that nothing reads matter only to a terminal, or to what is refused anyway.
type option struct{ letter, name string }

func setOptions() []option {
	return []option{
		{"a", "allexport"}, {"e", "errexit"}, {"f", "noglob"}, {"h", "hashall"}, {"m", "monitor"}, {"n", "noexec"}, {"u", "nounset"},
		{"v", "verbose"}, {"x", "xtrace"}, {"C", "noclobber"}, {"E", "errtrace"}, {"H", "histexpand"}, {"T", "functrace"},
		{"", "pipefail"}, {"", "history"},
	}
}

func (sh *shell) optionLetters() (letters string) {
	for _, o := range setOptions() {
		if sh.options[o.name] {
			letters += o.letter
		}
	}
	return letters
}

// setOptions takes the options of set, or those of a starting shell. It returns the operands, which after "--" are never nil.
func (sh *shell) setOptions(c *command.Call, args []string, starting bool) []string {
	for len(args) > 0 && args[0] != "" && strings.ContainsAny(args[0][:1], "-+") {
		word := args[0]
		if args = args[1:]; word == "--" || word == "-" {
			return args
		}
		if strings.HasPrefix(word, "--") {
			c.Lacks("the option %s", word)
		}
		for letter := range strings.SplitSeq(word[1:], "") {
			spelled, name := word[:1]+letter, ""
			if letter == "o" && len(args) > 0 {
				spelled, name, args = spelled+" "+args[0], args[0], args[1:]
			}
			switch i := slices.IndexFunc(setOptions(), func(o option) bool { return o.letter == letter || o.name == name }); {
			case i >= 0:
				sh.options[setOptions()[i].name] = word[0] == '-'
			case starting && strings.ContainsAny(letter, "csl"):
				sh.options[letter] = true
			default:
				c.Lacks("the option %s", spelled)
			}
		}
	}
	if len(args) == 0 {
		return nil
	}
	return args
}

func (sh *shell) set(c *command.Call) {
	if len(c.Args) == 0 {
		for name, v := range sh.Each {
			if v.Set && !strings.Contains(name, " ") {
				c.Println(name + "=" + v.String())
			}
		}
	}
	if params := sh.setOptions(c, c.Args, false); params != nil {
		sh.params = params
	}
}

func (sh *shell) shopt(c *command.Call) {
	known := []string{"dotglob", "extglob", "globstar", "inherit_errexit", "nocasematch", "nullglob"}
	o := c.Options("s u q")
	for _, name := range o.Need(1) {
		switch {
		case !slices.Contains(known, name):
			c.Lacks("%s; it has %s", name, strings.Join(known, " "))
		case o.Has("s", "u"):
			sh.options[name] = o.Has("s")
		case !sh.options[name]:
			c.Status = 1
		}
	}
}
