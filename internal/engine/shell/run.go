package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
)

// maxDepth bounds the nesting of functions, sourced files and evals.
const maxDepth = 200

// A jump is a break, continue or return on its way out.
type jump struct {
	word  string
	loops int // how many it has yet to leave
}

func (sh *shell) stmts(stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		if sh.jump.word != "" {
			return
		}
		sh.stmt(stmt)
	}
}

func (sh *shell) stmt(stmt *syntax.Stmt) {
	sh.process.Step()
	sh.checkSignals()
	sh.line = stmt.Pos().Line()
	switch {
	case stmt.Background:
		sh.background(stmt)
	case stmt.Negated:
		sh.test(func() { sh.redirected(stmt) })
		sh.setStatus(sh.status != 0)
	case sh.redirected(stmt) && sh.status != 0 && !sh.tested && sh.jump.word == "":
		if len(sh.scopes) == 1 || sh.options["errtrace"] {
			sh.runTrap(onError)
		}
		if sh.options["errexit"] {
			sh.checkSignals()
			command.Exit(sh.status)
		}
	}
}

func (sh *shell) setStatus(ok bool) {
	if sh.status = 1; ok {
		sh.status = 0
	}
}

// test runs a condition, and reports whether it holds.
func (sh *shell) test(condition func()) bool {
	defer func(was bool) { sh.tested = was }(sh.tested)
	sh.tested = true
	condition()
	return sh.status == 0
}

// redirected runs a statement with its redirections. It reports whether the status is the
// statement's own. That of a list or a loop is some inner command's, which has answered for it.
func (sh *shell) redirected(stmt *syntax.Stmt) (own bool) {
	replaced := files{}
	defer sh.files.restore(replaced)
	defer func(outer files) { sh.replaced = outer }(sh.replaced)
	sh.replaced = replaced
	call, isSimple := stmt.Cmd.(*syntax.CallExpr)
	if !isSimple {
		return !sh.redirect(stmt.Redirs) || sh.compound(stmt.Cmd)
	}
	sh.substituted = 0
	words := sh.fields(call.Args...)
	if len(words) == 0 { // its values are expanded before its redirections
		sh.simple(call.Assigns, nil, false)
	}
	if sh.redirect(stmt.Redirs) && len(words) > 0 {
		sh.simple(call.Assigns, words, stmt == sh.process.last && !stmt.Negated)
	}
	sh.setPipeStatus(sh.status)
	return true
}

func (sh *shell) compound(cmd syntax.Command) (own bool) {
	switch cmd := cmd.(type) {
	case nil:
		sh.status = 0
	case *syntax.Block:
		sh.stmts(cmd.Stmts)
	case *syntax.Subshell:
		sub := sh.copy()
		sh.status = sub.finish(func() { sub.stmts(cmd.Stmts) })
		return true
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			sh.pipeline(cmd)
			return true
		}
		if sh.test(func() { sh.stmt(cmd.X) }) == (cmd.Op == syntax.AndStmt) {
			sh.stmts([]*syntax.Stmt{cmd.Y})
		}
	case *syntax.IfClause:
		sh.ifClause(cmd)
	case *syntax.WhileClause:
		sh.loop(cmd.Do, func() bool { return sh.test(func() { sh.stmts(cmd.Cond) }) != cmd.Until })
	case *syntax.ForClause:
		sh.forClause(cmd)
	case *syntax.CaseClause:
		sh.caseClause(cmd)
	case *syntax.FuncDecl:
		sh.funcs[cmd.Name.Value], sh.status = function{cmd.Body, sh.frames[len(sh.frames)-1].file}, 0
	case *syntax.ArithmCmd:
		sh.setStatus(sh.arithmetic(cmd.X) != 0)
		return true
	case *syntax.LetClause:
		for _, expr := range cmd.Exprs {
			if word, ok := expr.(*syntax.Word); ok {
				expr = sh.parseArithmetic(sh.literal(word))
			}
			sh.setStatus(sh.arithmetic(expr) != 0)
		}
		return true
	case *syntax.TestClause:
		sh.setStatus(sh.condition(cmd.X))
		return true
	case *syntax.DeclClause:
		sh.declareClause(cmd)
		return true
	case *syntax.TimeClause:
		began := time.Now()
		if cmd.Stmt != nil {
			sh.stmt(cmd.Stmt)
		}
		took := time.Since(began)
		fmt.Fprintf(sh.files[2], "\nreal\t%dm%.3fs\nuser\t0m0.000s\nsys\t0m0.000s\n", took/time.Minute, (took % time.Minute).Seconds())
	default:
		sh.lacks("coproc")
	}
	return false
}

func (sh *shell) ifClause(cmd *syntax.IfClause) {
	for ; cmd != nil; cmd = cmd.Else {
		if len(cmd.Cond) == 0 || sh.test(func() { sh.stmts(cmd.Cond) }) || sh.jump.word != "" {
			sh.stmts(cmd.Then)
			return
		}
	}
	sh.status = 0
}

func (sh *shell) loop(body []*syntax.Stmt, next func() bool) {
	sh.loops++
	status := 0
	for again := true; again && (next() || sh.jump.word != ""); {
		sh.stmts(body)
		status = sh.status
		if again = sh.jump.word == "" || sh.jump == (jump{"continue", 1}); sh.jump.loops == 1 {
			sh.jump = jump{}
		} else if sh.jump.loops > 1 {
			sh.jump.loops--
		}
	}
	sh.loops--
	sh.status = status
}

func (sh *shell) forClause(cmd *syntax.ForClause) {
	if cmd.Select {
		sh.lacks("select")
	}
	switch loop := cmd.Loop.(type) {
	case *syntax.WordIter:
		items := sh.params
		if loop.InPos.IsValid() {
			items = sh.fields(loop.Items...)
		}
		sh.loop(cmd.Do, func() bool {
			if len(items) == 0 {
				return false
			}
			sh.setString(loop.Name.Value, items[0])
			items = items[1:]
			return true
		})
	case *syntax.CStyleLoop:
		step := loop.Init
		sh.loop(cmd.Do, func() bool {
			sh.arithmetic(step)
			step = loop.Post
			return loop.Cond == nil || sh.arithmetic(loop.Cond) != 0
		})
	}
}

func (sh *shell) caseClause(cmd *syntax.CaseClause) {
	word, falls, ran := sh.literal(cmd.Word), false, false
	for _, item := range cmd.Items {
		if !falls && !slices.ContainsFunc(item.Patterns, func(p *syntax.Word) bool { return sh.matches(p, word) }) {
			continue
		}
		sh.stmts(item.Stmts)
		ran = len(item.Stmts) > 0
		if falls = item.Op == syntax.Fallthrough; item.Op == syntax.Break {
			break
		}
	}
	if !ran {
		sh.status = 0
	}
}

// pipeline runs every stage as a subshell.
func (sh *shell) pipeline(cmd *syntax.BinaryCmd) {
	stages, joins := stagesOf(&syntax.Stmt{Cmd: cmd})
	subs, statuses := make([]*shell, len(stages)), make([]int, len(stages))
	for i := range stages {
		if subs[i] = sh.copy(); i > 0 {
			r, w := command.Pipe()
			subs[i].files.set(0, &file{File: r})
			if subs[i-1].files.set(1, &file{File: w}); joins[i-1] == syntax.PipeAll {
				subs[i-1].files.set(2, subs[i-1].files[1])
			}
		}
	}
	var running sync.WaitGroup
	for i, sub := range subs {
		running.Go(func() { statuses[i] = sub.finish(func() { sub.redirected(stages[i]) }) })
	}
	running.Wait()
	sh.status = statuses[len(statuses)-1]
	for _, status := range statuses {
		if status != 0 && sh.options["pipefail"] {
			sh.status = status
		}
	}
	sh.setPipeStatus(statuses...)
}

func stagesOf(stmt *syntax.Stmt) ([]*syntax.Stmt, []syntax.BinCmdOperator) {
	cmd, ok := stmt.Cmd.(*syntax.BinaryCmd)
	if !ok || cmd.Op != syntax.Pipe && cmd.Op != syntax.PipeAll {
		return []*syntax.Stmt{stmt}, nil
	}
	before, joinsBefore := stagesOf(cmd.X)
	after, joinsAfter := stagesOf(cmd.Y)
	return append(before, after...), slices.Concat(joinsBefore, []syntax.BinCmdOperator{cmd.Op}, joinsAfter)
}

func (sh *shell) setPipeStatus(statuses ...int) {
	var list []string
	for _, status := range statuses {
		list = append(list, strconv.Itoa(status))
	}
	sh.setList("PIPESTATUS", list)
}

// simple runs a command. With last, nothing follows it in this process.
func (sh *shell) simple(assigns []*syntax.Assign, words []string, last bool) {
	if len(words) == 0 {
		for _, as := range assigns {
			sh.assign(as)
			sh.trace(as.Name.Value + "=" + sh.Get(as.Name.Value).String())
		}
		sh.status = sh.substituted
		return
	}
	if len(assigns) > 0 {
		defer sh.setForOneCommand(assigns)()
	}
	sh.trace(words...)
	if f, ok := sh.funcs[words[0]]; ok {
		defer func(params []string, loops int) {
			sh.params, sh.loops, sh.scopes = params, loops, sh.scopes[:len(sh.scopes)-1]
		}(sh.params, sh.loops)
		sh.params, sh.loops, sh.scopes = words[1:], 0, append(sh.scopes, scope{})
		sh.enter(frame{words[0], f.file}, []*syntax.Stmt{f.body})
		return
	}
	sh.builtinOrCommand(words, last && len(sh.traps) == 0)
}

func (sh *shell) builtinOrCommand(words []string, last bool) {
	c := sh.call(words...)
	if control := sh.control(c.Name); control != nil {
		control(c)
		sh.status = c.Status
	} else if builtin := sh.builtin(c.Name); builtin != nil {
		if sh.status = c.RunTool(builtin); sh.status == 128+int(syscall.SIGPIPE) && (c.Name == "echo" || c.Name == "printf") {
			command.Exit(sh.status)
		}
	} else {
		c.Env, c.Last = sh.environment(), last && !sh.subshell
		sh.status = c.Run()
	}
}

// enter runs a function or a sourced file.
func (sh *shell) enter(f frame, stmts []*syntax.Stmt) {
	sh.nest(f, stmts)
	if sh.jump.word == "return" {
		sh.jump = jump{}
	}
}

func (sh *shell) nest(f frame, stmts []*syntax.Stmt) {
	if len(sh.frames) > maxDepth {
		command.Refuse(sh.where(), "functions and sourced files nest more than %d deep, which is the limit", maxDepth)
	}
	defer func(line uint) { sh.frames, sh.line = sh.frames[:len(sh.frames)-1], line }(sh.line)
	sh.frames = append(sh.frames, f)
	sh.stmts(stmts)
}

// call returns a call without an environment, which builtins do not need.
func (sh *shell) call(words ...string) *command.Call {
	return &command.Call{Name: words[0], Args: words[1:], Dir: sh.dir, Umask: sh.umask, Files: sh.files.plain(), Where: sh.where(), Process: sh.process.Process}
}

func (sh *shell) where() string {
	if file := sh.frames[len(sh.frames)-1].file; file != "" {
		return fmt.Sprintf("%s:%d", file, sh.line)
	}
	return fmt.Sprintf("line %d of the script", sh.line)
}

func (sh *shell) lacks(format string, args ...any) { sh.call("shell").Lacks(format, args...) }

// complain prints an error of the shell's own, and makes the status 1.
func (sh *shell) complain(text string) {
	fmt.Fprintf(sh.files[2], "%s: line %d: %s\n", sh.name, sh.line, text)
	sh.status = 1
}

func (sh *shell) trace(words ...string) {
	if sh.options["xtrace"] {
		fmt.Fprintln(sh.files[2], "+", strings.Join(words, " "))
	}
}
