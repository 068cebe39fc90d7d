package points

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const maxSuggestions = 5

// Find returns the number of the one point that a user's name stands for. That is a point's
// name, an end of it that follows a dot, or a file and line. Letter case matters only if it must.
func (t Table) Find(name string) (int, error) {
	// A stack trace writes a method as mvcc.(*store).Compact.
	plain := strings.NewReplacer("(*", "", "(", "", ")", "").Replace(name)
	if file, line, ok := strings.Cut(plain, ".go:"); ok {
		return t.findLine(name, file+".go", line)
	}
	lower := strings.ToLower(plain)
	for _, fits := range []func(Point) bool{
		func(p Point) bool { return p.Name == plain },
		func(p Point) bool { return strings.HasSuffix(p.Name, "."+plain) },
		func(p Point) bool { return strings.HasSuffix("."+strings.ToLower(p.Name), "."+lower) },
	} {
		if found := t.where(fits); len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return 0, fmt.Errorf("%q names %d points; use one such as %s", name, len(found), t.list(found, nameOf))
		}
	}
	return 0, fmt.Errorf("this etcd has no point %q; the closest are %s; \"etcdsim points\" lists all",
		name, t.list(t.closest(lower), nameOf))
}

func (t Table) findLine(name, file, lineText string) (int, error) {
	line, err := strconv.Atoi(lineText)
	if err != nil {
		return 0, fmt.Errorf("%q has no number after its file; write it as in kvstore.go:120", name)
	}
	// A checkout's directories lack the /v3 of import paths.
	path := func(p Point) string { return p.Package + "/" + p.File }
	inFile := t.where(func(p Point) bool {
		return strings.HasSuffix(path(p), "/"+file) || strings.HasSuffix(strings.Replace(path(p), "/v3/", "/", 1), "/"+file)
	})
	if len(inFile) == 0 {
		return 0, fmt.Errorf("this etcd has no point in a file %q; \"etcdsim points\" lists all", file)
	}
	distance := func(i int) int { return max(t[i].Line-line, line-t[i].Line) }
	slices.SortStableFunc(inFile, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
	if distance(inFile[0]) > 0 {
		return 0, fmt.Errorf("this etcd has no point at %s; the closest are %s", name, t.list(inFile, Point.Place))
	}
	for _, other := range inFile {
		if distance(other) == 0 && path(t[other]) != path(t[inFile[0]]) {
			return 0, fmt.Errorf("%q is in two packages; use %s", name, t.list([]int{inFile[0], other}, Point.Place))
		}
	}
	return inFile[0], nil
}

func (t Table) where(fits func(Point) bool) (found []int) {
	for i, p := range t {
		if fits(p) {
			found = append(found, i)
		}
	}
	return found
}

// closest orders all points by the share of runs of three letters that their names have in common with name.
func (t Table) closest(name string) []int {
	name = name[:min(len(name), 200)]
	likeness := make([]float64, len(t))
	for i, p := range t {
		own := strings.ToLower(p.Name)
		for at := 0; at+3 <= len(name); at++ {
			if strings.Contains(own, name[at:at+3]) {
				likeness[i] += 1 / float64(2*len(name)+len(own))
			}
		}
	}
	all := t.where(func(Point) bool { return true })
	slices.SortStableFunc(all, func(a, b int) int { return cmp.Compare(likeness[b], likeness[a]) })
	return all
}

func nameOf(p Point) string { return p.Name }

func (t Table) list(numbers []int, text func(Point) string) string {
	var texts []string
	for _, i := range numbers[:min(len(numbers), maxSuggestions)] {
		texts = append(texts, text(t[i]))
	}
	return strings.Join(slices.Compact(texts), ", ")
}
