package utils

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A sortKey is a range of fields, counted from 1, and the letters that say how to compare it.
type sortKey struct {
	first, last int // last is 0 for the end of the line
	letters     string
}

func sort(c *call) {
	o := c.Options("n|numeric-sort|g r|reverse V|version-sort f|ignore-case b u|unique s|stable t|field-separator= k|key= o|output=")
	global := ""
	for _, option := range o.Given {
		global += strings.Trim(option.Name, "ustko")
	}
	var keys []sortKey
	for _, text := range o.All("k") {
		parts := regexp.MustCompile(`^([1-9]\d*)([nrVfb]*)(?:,(\d+)([nrVfb]*))?$`).FindStringSubmatch(text)
		if parts == nil {
			c.Lacks("the key %q; it takes FIELD[,FIELD] and the letters n r V f b", text)
		}
		first, _ := strconv.Atoi(parts[1])
		last, _ := strconv.Atoi(parts[3])
		keys = append(keys, sortKey{first, last, cmp.Or(parts[2]+parts[4], global)})
	}
	if len(keys) == 0 {
		keys = []sortKey{{1, 0, global}}
	}
	s := sorter{
		o.Get("t", ""), regexp.MustCompile(`[ \t]*[^ \t]+`), regexp.MustCompile(`^-?\d*\.?\d+`), regexp.MustCompile(`\d+`),
	}
	lines := allLines(c, o.Args)
	order := func(keys []sortKey) func(a, b string) int {
		return func(a, b string) (order int) {
			for _, key := range keys {
				order = cmp.Or(order, s.compare(key, a, b))
			}
			return order
		}
	}
	if !o.Has("s", "u") {
		keys = append(keys, sortKey{1, 0, map[bool]string{true: "r"}[o.Has("r")]})
	}
	if slices.SortStableFunc(lines, order(keys)); o.Has("u") {
		lines = slices.CompactFunc(lines, func(a, b string) bool { return order(keys)(a, b) == 0 })
	}
	c.WriteFile(o.Get("o", "/dev/stdout"), strings.Join(append(lines, ""), "\n"))
}

type sorter struct {
	separator             string
	field, number, digits *regexp.Regexp
}

func (s sorter) compare(key sortKey, a, b string) int {
	a, b = s.text(key, a), s.text(key, b)
	if strings.Contains(key.letters, "r") {
		a, b = b, a
	}
	if strings.Contains(key.letters, "n") {
		x, _ := strconv.ParseFloat(s.number.FindString(a), 64)
		y, _ := strconv.ParseFloat(s.number.FindString(b), 64)
		return cmp.Compare(x, y)
	}
	return strings.Compare(a, b)
}

func (s sorter) text(key sortKey, line string) string {
	fields := s.field.FindAllString(line, -1)
	if s.separator != "" {
		fields = strings.Split(line, s.separator)
	}
	if key.first > 1 || key.last > 0 {
		end := min(cmp.Or(key.last, len(fields)), len(fields))
		line = strings.Join(fields[min(key.first-1, end):end], s.separator)
	}
	if strings.ContainsAny(key.letters, "bn") {
		line = strings.TrimLeft(line, " \t")
	}
	if strings.Contains(key.letters, "f") {
		line = strings.ToUpper(line)
	}
	if strings.Contains(key.letters, "V") {
		line = s.digits.ReplaceAllStringFunc(line, func(n string) string { return strings.Repeat("0", max(0, 24-len(n))) + n })
	}
	return line
}
