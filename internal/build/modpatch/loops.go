package modpatch

import (
	"cmp"
	"go/ast"
	"go/token"
	"os"
	"slices"

	"github.com/etcdsim/etcdsim/internal/build/overlay"
)

// CountLoops lets the runtime preempt every loop in a user's source files. It adds to files, or changes them further.
func CountLoops(paths []string, files overlay.Files) error {
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		f, err := parse(path, cmp.Or(files[path], string(text)))
		if err != nil {
			return err
		}
		f.countLoops(true)
		if len(f.insertions) > 0 {
			files[path] = f.edited()
		}
	}
	return nil
}

// countLoops tells the runtime of each turn of a loop that may never end. With all, it
// also does so for those that count to an end, which are work and never a spin.
func (f *sourceFile) countLoops(all bool) {
	const open, counting = "simruntime.SimLoop()", "simruntime.SimCount()"
	ast.Inspect(f.File, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ForStmt:
			if !countsToAnEnd(n) {
				f.insert(n.Body.Lbrace+1, open)
			} else if all {
				f.insert(n.Body.Lbrace+1, counting)
			}
		case *ast.RangeStmt:
			if all {
				f.insert(n.Body.Lbrace+1, counting)
			}
		case *ast.BranchStmt:
			if n.Tok == token.GOTO {
				f.insert(n.Pos(), open)
			}
		}
		return true
	})
}

// countsToAnEnd reports whether a loop compares a variable with a bound, and steps it at each turn.
func countsToAnEnd(loop *ast.ForStmt) bool {
	cond, ok := loop.Cond.(*ast.BinaryExpr)
	if !ok || !slices.Contains([]token.Token{token.LSS, token.LEQ, token.GTR, token.GEQ}, cond.Op) {
		return false
	}
	return slices.ContainsFunc(append([]ast.Stmt{loop.Post}, loop.Body.List...), func(s ast.Stmt) bool {
		name := stepped(s)
		return name != "" && (mentions(cond.X, name) || mentions(cond.Y, name))
	})
}

// stepped returns the variable that s changes by an operator such as ++ or /=, or "".
func stepped(s ast.Stmt) string {
	var target ast.Expr
	switch s := s.(type) {
	case *ast.IncDecStmt:
		target = s.X
	case *ast.AssignStmt:
		if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
			target = s.Lhs[0]
		}
	}
	return lastName(target)
}

func mentions(e ast.Expr, name string) bool {
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok && id.Name == name {
			return true
		}
	}
	return false
}

// lastName returns c for expressions such as c, a.b.c, *c and a.c[i], and else "".
func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.StarExpr:
		return lastName(e.X)
	case *ast.IndexExpr:
		return lastName(e.X)
	case *ast.IndexListExpr:
		return lastName(e.X)
	}
	return ""
}
