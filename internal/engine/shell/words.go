package shell

import (
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
)

func (sh *shell) config() *expand.Config {
	cfg := &expand.Config{
		Env: sh, CmdSubst: sh.substitute, ProcSubst: sh.substituteProcess, NoUnset: sh.options["nounset"],
		GlobStar: sh.options["globstar"], DotGlob: sh.options["dotglob"], NullGlob: sh.options["nullglob"], ExtGlob: sh.options["extglob"],
	}
	if !sh.options["noglob"] {
		cfg.ReadDir2 = os.ReadDir
	}
	return cfg
}

// check ends the shell after an error that would end a real one, and refuses any other.
func (sh *shell) check(err error) {
	_, unset := errors.AsType[expand.UnsetParameterError](err)
	switch {
	case err == nil:
	case unset || errors.Is(err, errReadOnly) || strings.Contains(err.Error(), "division by zero"):
		sh.complain(err.Error())
		command.Exit(1)
	default:
		command.Refuse(sh.where(), "the shell cannot expand a word: %v", err)
	}
}

func (sh *shell) fields(words ...*syntax.Word) (all []string) {
	size := 0
	for _, word := range words {
		for field, err := range expand.FieldsSeq(sh.config(), sh.prepare(word)) {
			sh.check(err)
			if size += len(field) + 64; size > command.MaxBytes {
				sh.call("shell").CheckSize(size)
			}
			all = append(all, field)
		}
	}
	return all
}

func (sh *shell) expandWith(how func(*expand.Config, *syntax.Word) (string, error), word *syntax.Word) string {
	text, err := how(sh.config(), sh.prepare(word))
	sh.check(err)
	return text
}

// literal expands a word that is neither split nor matched against files.
func (sh *shell) literal(word *syntax.Word) string {
	return sh.expandWith(expand.Literal, withoutBackslashes(word))
}

func (sh *shell) hereDocument(rd *syntax.Redirect) string {
	if rd.Hdoc == nil {
		return ""
	}
	body := &syntax.Word{Parts: slices.Clone(rd.Hdoc.Parts)}
	for i, part := range body.Parts {
		if lit, ok := part.(*syntax.Lit); ok && rd.Op == syntax.DashHdoc {
			lines := strings.Split(lit.Value, "\n")
			for n := min(i, 1); n < len(lines); n++ {
				lines[n] = strings.TrimLeft(lines[n], "\t")
			}
			body.Parts[i] = &syntax.Lit{Value: strings.Join(lines, "\n")}
		}
	}
	if end := rd.Word.Lit(); end == "" || strings.Contains(end, `\`) { // it is quoted
		return body.Lit()
	}
	return sh.expandWith(expand.Document, body)
}

func (sh *shell) arithmetic(expr syntax.ArithmExpr) int {
	if expr == nil {
		return 0
	}
	n, err := expand.Arithm(sh.config(), expr)
	sh.check(err)
	return n
}

func (sh *shell) parseArithmetic(text string) syntax.ArithmExpr {
	expr, err := syntax.NewParser().Arithmetic(strings.NewReader(text))
	sh.check(err)
	return expr
}

func (sh *shell) matches(word *syntax.Word, text string) bool {
	mode := pattern.EntireString | pattern.ExtendedOperators
	if sh.options["nocasematch"] {
		mode |= pattern.NoGlobCase
	}
	expr, err := pattern.Regexp(sh.expandWith(expand.Pattern, word), mode)
	sh.check(err)
	re, err := regexp.Compile(expr)
	sh.check(err)
	return re.MatchString(text)
}

func (sh *shell) substitute(w io.Writer, subst *syntax.CmdSubst) error {
	stmts := subst.Stmts
	if len(stmts) == 1 && stmts[0].Cmd == nil { // $(<FILE)
		cat := *stmts[0]
		cat.Cmd = &syntax.CallExpr{Args: []*syntax.Word{quoted("cat")}}
		stmts = []*syntax.Stmt{&cat}
	}
	out, in := command.Pipe()
	defer out.Close()
	sub, status := sh.copy(), make(chan int)
	sub.files.set(1, &file{File: in})
	sub.options["errexit"] = sh.options["errexit"] && sh.options["inherit_errexit"]
	go func() { status <- sub.finish(func() { sub.stmts(stmts) }) }()
	_, err := io.WriteString(w, sh.call("$(...)").ReadAll(out))
	sh.substituted = <-status
	return err
}

func (sh *shell) substituteProcess(subst *syntax.ProcSubst) (string, error) {
	ours, theirs := command.Pipe()
	end := 1
	if subst.Op == syntax.CmdOut {
		ours, theirs, end = theirs, ours, 0
	}
	child := sh.fork(&syntax.Stmt{Position: subst.Pos(), Cmd: &syntax.Block{Stmts: subst.Stmts}}, map[int]*os.File{end: theirs})
	if theirs.Close(); subst.Op == syntax.CmdOut {
		sh.process.readers = append(sh.process.readers, child)
	}
	fd := sh.files.unused(firstSubstitution)
	sh.replace(fd, &file{File: ours})
	return "/dev/fd/" + strconv.Itoa(fd), nil
}
