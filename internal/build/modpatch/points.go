package modpatch

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/etcdsim/etcdsim/internal/build/overlay"
	"github.com/etcdsim/etcdsim/internal/etcd/points"
)

// addPoints puts points into a package's functions, and lets the runtime preempt its loops. A point
// counts its hits, and calls the runtime only while the simulator keeps that count negative. Points
// are numbered within their package, so a patch to etcd rebuilds no more than it otherwise would.
type addPoints struct{}

func (addPoints) files(_ Build, pkg source) (overlay.Files, error) {
	files := overlay.Files{}
	var table []points.Point
	var pkgName string
	for _, path := range slices.Sorted(maps.Keys(pkg.files)) {
		f, err := parse(path, pkg.files[path])
		if err != nil {
			return nil, err
		}
		if ast.IsGenerated(f.File) {
			continue
		}
		pkgName = f.Name.Name
		f.countLoops(false)
		for _, site := range f.sites() {
			site.File, site.Line = filepath.Base(path), f.positions.PositionFor(site.at, false).Line
			f.insert(site.at, fmt.Sprintf("if simHits[%d]++;simHits[%[1]d]<0{simruntime.SimHit(&simHits[%[1]d])}", len(table)))
			table = append(table, site.Point)
		}
		if len(f.insertions) > 0 {
			files[path] = f.edited()
		}
	}
	if len(table) == 0 {
		return nil, fmt.Errorf("%w, as it has no statements", errAbsent)
	}
	files[filepath.Join(pkg.dir, "sim_points.go")] = fmt.Sprintf(
		"package %s\n\nimport simruntime \"runtime\"\n\nvar simHits [%d]int64\n\nfunc init() { simruntime.SimAddPoints(%q, %q, simHits[:]) }\n",
		pkgName, len(table), pkg.importPath, points.Encode(table))
	return files, nil
}

// A site is a point, and where it goes.
type site struct {
	points.Point
	at token.Pos
}

func (f *sourceFile) sites() (all []site) {
	for _, decl := range f.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		// Those that print or sort are called by libraries, and wait for nothing.
		if !ok || fn.Body == nil || slices.Contains([]string{"init", "_", "String", "Error", "Len", "Less", "Swap"}, fn.Name.Name) {
			continue
		}
		name := f.Name.Name + "." + fn.Name.Name
		if fn.Recv != nil {
			name = f.Name.Name + "." + cmp.Or(lastName(fn.Recv.List[0].Type), "_") + "." + fn.Name.Name
		}
		sites := append(statementSites(fn.Body), f.gofailSites(fn.Body)...)
		slices.SortFunc(sites, func(a, b site) int { return cmp.Compare(a.at, b.at) })
		seen := map[string]int{}
		for _, s := range sites {
			s.Function = name
			switch {
			case s.Kind == points.Gofail:
			case s.at == fn.Body.List[0].Pos():
				s.Label = ""
			default:
				seen[s.Label]++
				if nth := seen[s.Label]; nth > 1 {
					s.Label += ":" + strconv.Itoa(nth)
				}
			}
			all = append(all, s)
		}
	}
	return all
}

// gofailSites finds the comments "// gofail: var NAME TYPE".
func (f *sourceFile) gofailSites(body *ast.BlockStmt) (sites []site) {
	for _, group := range f.Comments {
		if group.Pos() < body.Lbrace || group.Pos() > body.Rbrace {
			continue
		}
		for _, comment := range group.List {
			rest, ok := strings.CutPrefix(comment.Text, "// gofail: var ")
			if name, _, _ := strings.Cut(rest, " "); ok && token.IsIdentifier(name) {
				sites = append(sites, site{points.Point{Label: name, Kind: points.Gofail}, comment.Pos()})
			}
		}
	}
	return sites
}

// statementSites picks the statements that begin a block, and those that act or follow one
// that does. Between the others no goroutine could tell that another has run.
func statementSites(body *ast.BlockStmt) (sites []site) {
	var filling *ast.BlockStmt
	for n := range ast.Preorder(body) {
		var list []ast.Stmt
		switch n := n.(type) {
		case *ast.RangeStmt:
			if fills(n) {
				filling = n.Body
			}
		case *ast.BlockStmt:
			if n != filling {
				list = n.List
			}
		case *ast.CaseClause:
			list = n.Body
		case *ast.CommClause:
			list = n.Body
		}
		_, woken := n.(*ast.CommClause)
		before := effect{acts: true, syncs: woken}
		for i, s := range list {
			switch s.(type) {
			case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
				continue
			case *ast.DeferStmt:
				if i > 0 {
					continue
				}
			}
			own := effectOf(s)
			if own.acts || before.acts {
				kind := points.Plain
				if own.syncs || before.syncs {
					kind = points.Sync
				}
				sites = append(sites, site{points.Point{Label: cmp.Or(own.label, keyword(s)), Kind: kind}, s.Pos()})
			}
			before = own
			before.acts = own.acts || hasBlock(s)
		}
	}
	return sites
}

// fills reports whether a loop is like "for i := range buf { buf[i] = 0 }". A point in it
// would be hit for each byte, and keep the compiler from clearing the memory at once.
func fills(loop *ast.RangeStmt) bool {
	if len(loop.Body.List) != 1 {
		return false
	}
	assign, ok := loop.Body.List[0].(*ast.AssignStmt)
	if !ok {
		return false
	}
	_, indexes := assign.Lhs[0].(*ast.IndexExpr)
	_, constant := assign.Rhs[0].(*ast.BasicLit)
	return indexes && constant && assign.Tok == token.ASSIGN && !effectOf(assign).acts
}

// An effect is what a statement does, apart from the blocks in it.
type effect struct {
	acts  bool   // it calls, sends or receives
	syncs bool   // it meets other goroutines or the disk
	label string // its outermost callee, or its operation
}

func effectOf(s ast.Stmt) (e effect) {
	note := func(label string, syncs bool) { e = effect{true, e.syncs || syncs, cmp.Or(e.label, label)} }
	ast.Inspect(s, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			return false
		case *ast.DeferStmt:
			return false
		case *ast.SelectStmt:
			note("select", true)
		case *ast.GoStmt:
			note("go", true)
		case *ast.SendStmt:
			note("send", true)
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				note("receive", true)
			}
		case *ast.CallExpr:
			if callee := lastName(n.Fun); !onlyComputes(callee) {
				note(callee, synchronizes(callee))
			}
		}
		return true
	})
	return e
}

func onlyComputes(callee string) bool {
	switch callee {
	case "len", "cap", "append", "make", "new", "copy", "min", "max", "string",
		"int", "int32", "int64", "uint", "uint16", "uint32", "uint64", "uintptr", "float64":
		return true
	}
	return false
}

func synchronizes(callee string) bool {
	callee = strings.ToLower(callee)
	return slices.ContainsFunc([]string{
		"lock", "rlock", "unlock", "runlock", "wait", "close", "load", "store", "compareandswap", "notify", "trigger",
		"sync", "fsync", "fdatasync", "commit", "forcecommit", "rename", "remove", "truncate", "flush", "save",
	}, func(prefix string) bool { return strings.HasPrefix(callee, prefix) })
}

func hasBlock(s ast.Stmt) bool {
	for n := range ast.Preorder(s) {
		if _, ok := n.(*ast.BlockStmt); ok {
			return true
		}
	}
	return false
}

// keyword names a statement that calls nothing.
func keyword(s ast.Stmt) string {
	switch s := s.(type) {
	case *ast.AssignStmt:
		return "set-" + lastName(s.Lhs[0])
	case *ast.IncDecStmt:
		return "set-" + lastName(s.X)
	case *ast.LabeledStmt:
		return keyword(s.Stmt)
	case *ast.BranchStmt:
		return s.Tok.String()
	case *ast.ReturnStmt:
		return "return"
	case *ast.IfStmt:
		return "if"
	case *ast.ForStmt, *ast.RangeStmt:
		return "for"
	case *ast.SwitchStmt, *ast.TypeSwitchStmt:
		return "switch"
	case *ast.DeferStmt:
		return "defer"
	case *ast.DeclStmt:
		return "var"
	}
	return "do"
}
