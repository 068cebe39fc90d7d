package shell

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
)

var errReadOnly = errors.New("readonly variable")

// A variable's list and map are never changed in place, as subshells share them.
type variable struct {
	expand.Variable
	convert string // the option of declare that applies to each new value: "i", "l", "u" or ""
}

// A scope holds the global variables, or the local ones of a function.
type scope map[string]variable

func text(value string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func list(values []string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, values...)}
}

func (sh *shell) setStartingVariables(c *command.Call) {
	host, _ := os.Hostname() // every host has one
	for name, value := range map[string]string{
		"HOME": "/root", "HOSTNAME": host, "PATH": command.DefaultPath, "USER": "root", "SHELL": "/bin/bash", "OSTYPE": "linux-gnu",
		"UID": "0", "EUID": "0", "PPID": "1",
	} {
		sh.setString(name, value)
	}
	if c.Name == engine.Bash {
		sh.setString("BASH_VERSION", "5.2.0(1)-release")
		sh.setList("BASH_VERSINFO", []string{"5", "2", "0"})
	}
	for _, kv := range c.Env {
		name, value, _ := strings.Cut(kv, "=")
		sh.setString(name, value)
		sh.change(name, func(v *variable) { v.Exported = true })
	}
	sh.setString("PWD", sh.dir)
	sh.setString("IFS", " \t\n")
	sh.setString("OPTIND", "1")
}

// Get returns a variable or a special parameter.
func (sh *shell) Get(name string) expand.Variable {
	if n, err := strconv.Atoi(name); err == nil {
		if all := append([]string{sh.name}, sh.params...); n >= 0 && n < len(all) {
			return text(all[n])
		}
		return expand.Variable{}
	}
	number := func(n int) expand.Variable { return text(strconv.Itoa(n)) }
	switch name {
	case "@", "*":
		return list(sh.params)
	case "#":
		return number(len(sh.params))
	case "?":
		return number(sh.status)
	case "$":
		return number(sh.process.pid)
	case "BASHPID":
		return number(os.Getpid())
	case "-":
		return text(sh.optionLetters())
	case "RANDOM":
		return number(rand.IntN(1 << 15))
	case "EPOCHSECONDS":
		return number(int(time.Now().Unix()))
	case "SECONDS":
		return number(int(time.Since(sh.began).Seconds()))
	case "!":
		if sh.lastJob != 0 {
			return number(sh.lastJob)
		}
	case "FUNCNAME", "BASH_SOURCE":
		var names []string
		for _, f := range slices.Backward(sh.frames) {
			names = append(names, map[string]string{"FUNCNAME": f.function, "BASH_SOURCE": f.file}[name])
		}
		return list(names)
	}
	return sh.scopeOf(name)[name].Variable
}

// Each visits the variables in the order of their names.
func (sh *shell) Each(visit func(string, expand.Variable) bool) {
	all := scope{}
	for _, s := range sh.scopes {
		maps.Copy(all, s)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !visit(name, all[name].Variable) {
			return
		}
	}
}

// Set gives a variable the value of another, and keeps its attributes.
func (sh *shell) Set(name string, value expand.Variable) error {
	name = sh.resolve(name)
	s := sh.scopeOf(name)
	v := s[name]
	if v.ReadOnly {
		return fmt.Errorf("%s: %w", name, errReadOnly)
	}
	switch v.convert {
	case "i":
		value.Str = strconv.Itoa(sh.arithmetic(sh.parseArithmetic(value.Str)))
	case "l":
		value.Str = strings.ToLower(value.Str)
	case "u":
		value.Str = strings.ToUpper(value.Str)
	}
	if len(value.Str) > command.MaxBytes {
		sh.call(name).CheckSize(len(value.Str))
	}
	if seconds, _ := strconv.Atoi(value.Str); name == "SECONDS" {
		sh.began = time.Now().Add(-time.Duration(seconds) * time.Second)
	}
	value.Exported, value.ReadOnly = v.Exported || sh.options["allexport"], false
	v.Variable = value
	s[name] = v
	return nil
}

// resolve follows name references.
func (sh *shell) resolve(name string) string {
	if target, _ := sh.scopeOf(name)[name].Resolve(sh); target != "" {
		return target
	}
	return name
}

func (sh *shell) scopeOf(name string) scope {
	for _, s := range slices.Backward(sh.scopes) {
		if _, ok := s[name]; ok {
			return s
		}
	}
	return sh.scopes[0]
}

func (sh *shell) change(name string, change func(*variable)) {
	s := sh.scopeOf(name)
	v := s[name]
	change(&v)
	s[name] = v
}

func (sh *shell) setString(name, value string)         { sh.check(sh.Set(name, text(value))) }
func (sh *shell) setList(name string, values []string) { sh.check(sh.Set(name, list(values))) }

func (sh *shell) environment() (env []string) {
	for name, v := range sh.Each {
		if v.Exported && v.Set && v.Kind == expand.String {
			env = append(env, name+"="+v.Str)
		}
	}
	return env
}

// setForOneCommand sets and exports variables until undo is called.
func (sh *shell) setForOneCommand(assigns []*syntax.Assign) (undo func()) {
	before := scope{}
	for _, as := range assigns {
		name := as.Name.Value
		if _, saved := before[name]; !saved {
			before[name] = sh.scopeOf(name)[name]
		}
		sh.assign(as)
		sh.change(name, func(v *variable) { v.Exported = true })
	}
	return func() {
		for name, old := range before {
			sh.change(name, func(v *variable) { *v = old })
		}
	}
}

func (sh *shell) assign(as *syntax.Assign) {
	name := sh.resolve(as.Name.Value)
	if as.Array != nil {
		sh.assignArray(name, as)
		return
	}
	value, old := sh.literal(as.Value), sh.Get(name)
	switch index := as.Index; {
	case index != nil || old.Kind == expand.Indexed || old.Kind == expand.Associative:
		all, key := elementsOf(old), sh.key(old, index)
		if as.Append {
			value = all[key] + value
		}
		all[key] = value
		sh.check(sh.Set(name, all.array(old.Kind)))
	case as.Append && sh.scopeOf(name)[name].convert == "i":
		sh.setString(name, old.Str+"+("+value+")")
	case as.Append:
		sh.setString(name, old.Str+value)
	default:
		sh.setString(name, value)
	}
}

func (sh *shell) assignArray(name string, as *syntax.Assign) {
	old, all, next := sh.Get(name), elements{}, 0
	if as.Append {
		all, next = elementsOf(old), endOf(old)
	}
	for _, element := range as.Array.Elems {
		if element.Index != nil {
			key := sh.key(old, element.Index)
			all[key] = sh.literal(element.Value)
			next, _ = strconv.Atoi(key)
			next++
			continue
		}
		for _, value := range sh.fields(element.Value) {
			all[strconv.Itoa(next)] = value
			next++
		}
	}
	sh.check(sh.Set(name, all.array(old.Kind)))
}

// elements are those of an array of either kind, by key.
type elements map[string]string

func elementsOf(v expand.Variable) elements {
	all := elements{}
	maps.Copy(all, v.Map)
	if v.Set && v.Kind == expand.String {
		all["0"] = v.Str
	}
	for i, value := range v.List {
		if v.Indexes != nil {
			i = v.Indexes[i]
		}
		all[strconv.Itoa(i)] = value
	}
	return all
}

// endOf returns the index after an array's last.
func endOf(v expand.Variable) int {
	if len(v.Indexes) > 0 {
		return v.Indexes[len(v.Indexes)-1] + 1
	}
	return len(elementsOf(v))
}

func (all elements) array(kind expand.ValueKind) expand.Variable {
	if kind == expand.Associative {
		return expand.Variable{Set: true, Kind: kind, Map: all}
	}
	v := list(nil)
	for key := range all {
		i, _ := strconv.Atoi(key)
		v.Indexes = append(v.Indexes, i)
	}
	slices.Sort(v.Indexes)
	for _, i := range v.Indexes {
		v.List = append(v.List, all[strconv.Itoa(i)])
	}
	return v
}

func (sh *shell) key(array expand.Variable, index syntax.ArithmExpr) string {
	if array.Kind == expand.Associative && index != nil {
		word, isWord := index.(*syntax.Word)
		if !isWord {
			sh.lacks("a key with an operator in it; put the key in quotes")
		}
		return sh.literal(word)
	}
	i := sh.arithmetic(index)
	if i < 0 {
		i = max(0, i+endOf(array))
	}
	return strconv.Itoa(i)
}
