package utils

import (
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
)

func cat(c *call) {
	for _, r := range c.Inputs(c.Options("u").Args) {
		_, err := io.Copy(c, r)
		c.OK(err)
	}
}

// countOptions parses those of head and tail, of which -5 is short for -n 5.
func countOptions(c *call, more string) command.Options {
	if len(c.Args) > 0 && len(c.Args[0]) > 1 && strings.Trim(c.Args[0][1:], "0123456789") == "" && c.Args[0][0] == '-' {
		c.Args[0] = "-n" + c.Args[0][1:]
	}
	return c.Options("n|lines= c|bytes= q|quiet " + more)
}

func count(c *call, o command.Options) (n int, sign byte) {
	text := o.Get("c", o.Get("n", "10"))
	n, err := strconv.Atoi(text)
	if err != nil {
		c.Lacks("the count %q; it takes a plain number", text)
	}
	return max(n, -n), text[0]
}

// eachTitled calls f for each input, under a heading if there are several.
func eachTitled(c *call, o command.Options, f func(io.Reader)) {
	gap := ""
	for name, r := range c.Inputs(o.Args) {
		if len(o.Args) > 1 && !o.Has("q") {
			c.Printf("%s==> %s <==\n", gap, name)
		}
		gap = "\n"
		f(r)
	}
}

// units returns the lines of r or, with -c, its bytes.
func units(c *call, o command.Options, r io.Reader) (size int, slice func(from, to int) string) {
	text := c.ReadAll(r)
	if o.Has("c") {
		return len(text), func(from, to int) string { return text[from:to] }
	}
	lines := slices.Collect(strings.Lines(text))
	return len(lines), func(from, to int) string { return strings.Join(lines[from:to], "") }
}

func head(c *call) {
	o := countOptions(c, "")
	n, sign := count(c, o)
	eachTitled(c, o, func(r io.Reader) {
		switch {
		case sign == '-':
			size, slice := units(c, o, r)
			c.Print(slice(0, max(0, size-n)))
		case o.Has("c"):
			_, err := io.Copy(c, io.LimitReader(r, int64(n)))
			c.OK(err)
		case n > 0:
			left := n
			for line := range c.Scan(r) {
				c.Print(line)
				if left--; left == 0 {
					break
				}
			}
		}
	})
}

func tail(c *call) {
	o := countOptions(c, "f|follow|F")
	n, sign := count(c, o)
	if o.Has("f") {
		o.AtMost(1)
	}
	eachTitled(c, o, func(r io.Reader) {
		size, slice := units(c, o, r)
		if sign == '+' {
			c.Print(slice(min(max(n-1, 0), size), size))
		} else {
			c.Print(slice(max(0, size-n), size))
		}
		for o.Has("f") && len(o.Args) > 0 {
			time.Sleep(time.Second)
			c.Print(c.ReadAll(r))
		}
	})
}

func tee(c *call) {
	o, flag := c.Options("a|append i"), os.O_TRUNC
	if o.Has("a") {
		flag = os.O_APPEND
	}
	var files []io.Writer
	defer func() {
		for _, f := range files {
			f.(io.Closer).Close()
		}
	}()
	for _, name := range o.Args {
		if f, err := c.Create(name, flag); c.OK(err) {
			files = append(files, f)
		}
	}
	_, err := io.Copy(io.MultiWriter(io.MultiWriter(files...), c), c.Files[0])
	c.OK(err)
}

func wc(c *call) {
	o := c.Options("l|lines w|words c|bytes|m")
	var rows [][3]int
	var names []string
	var total [3]int
	for name, r := range c.Inputs(o.Args) {
		text := c.ReadAll(r)
		row := [3]int{strings.Count(text, "\n"), len(strings.Fields(text)), len(text)}
		rows, names, total = append(rows, row), append(names, name), [3]int{total[0] + row[0], total[1] + row[1], total[2] + row[2]}
	}
	width := len(strconv.Itoa(total[2]))
	switch {
	case len(o.Args) > 1:
		rows, names = append(rows, total), append(names, "total")
	case len(o.Given) == 1:
		width = 1
	case len(o.Args) == 0:
		width = 7
	}
	for i, row := range rows {
		var words []string
		for column, option := range []string{"l", "w", "c"} {
			if number := strconv.Itoa(row[column]); o.Has(option) || len(o.Given) == 0 {
				words = append(words, strings.Repeat(" ", max(0, width-len(number)))+number)
			}
		}
		if len(o.Args) > 0 {
			words = append(words, names[i])
		}
		c.Println(words...)
	}
}

func cut(c *call) {
	o := c.Options("d|delimiter= f|fields= c|characters|b|bytes= s|only-delimited complement output-delimiter=")
	var ranges [][2]int
	for item := range strings.SplitSeq(o.Get("f", o.Get("c", "")), ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		if strings.Trim(from+to, "0123456789") != "" || strings.Trim(from+to, "0") == "" {
			c.Fail(1, "invalid field value '%s'", item)
		}
		first, _ := strconv.Atoi(from)
		last, open := strconv.Atoi(to)
		if open != nil {
			last = command.MaxBytes
		}
		ranges = append(ranges, [2]int{first, last})
	}
	separator := ""
	if o.Has("f") {
		if separator = o.Get("d", "\t"); len(separator) != 1 {
			c.Fail(1, "the delimiter must be a single character")
		}
	}
	for line := range c.Lines(o.Args) {
		var kept []string
		for i, field := range strings.Split(line, separator) {
			if slices.ContainsFunc(ranges, func(r [2]int) bool { return r[0] <= i+1 && i+1 <= r[1] }) != o.Has("complement") {
				kept = append(kept, field)
			}
		}
		if strings.Contains(line, separator) {
			c.Println(strings.Join(kept, o.Get("output-delimiter", separator)))
		} else if !o.Has("s") {
			c.Println(line)
		}
	}
}

func tr(c *call) {
	o := c.Options("+c|C|complement d|delete s|squeeze-repeats")
	o.Need(1)
	sets := o.AtMost(2)
	from, to := byteSet(c, sets[0]), byteSet(c, sets[len(sets)-1])
	if o.Has("c") {
		from = slices.DeleteFunc(byteSet(c, `\000-\377`), func(b byte) bool { return slices.Contains(from, b) })
	}
	if len(sets) == 1 {
		to = from
	}
	if len(to) == 0 && len(from) > 0 || len(sets) == 1 && !o.Has("d", "s") {
		c.Fail(1, "missing operand")
	}
	becomes := map[byte]byte{}
	for i, b := range from {
		becomes[b] = to[min(i, len(to)-1)]
	}
	last := -1
	for in, ended := make([]byte, 4096), false; !ended; {
		n, err := c.Files[0].Read(in)
		var out []byte
		for _, b := range in[:n] {
			if other, ok := becomes[b]; ok && o.Has("d") {
				continue
			} else if ok {
				b = other
			}
			if int(b) != last || !o.Has("s") || !slices.Contains(to, b) {
				out, last = append(out, b), int(b)
			}
		}
		c.Print(string(out))
		ended = err != nil
	}
}

// byteSet expands the classes, escapes and ranges in an operand of tr.
func byteSet(c *call, text string) (set []byte) {
	text = regexp.MustCompile(`\[:[a-z]+:\]`).ReplaceAllStringFunc(text, func(class string) (members string) {
		re, err := regexp.Compile("[" + class + "]")
		if err != nil {
			c.Lacks("the class %s", class)
		}
		for b := range byte(128) {
			if re.Match([]byte{b}) {
				members += `\` + strconv.FormatInt(int64(b)+0o1000, 8)[1:]
			}
		}
		return members
	})
	items := regexp.MustCompile(`(?s)\\[0-7]{1,3}|\\.|.`).FindAllString(text, -1)
	value := func(i int) byte {
		text := unescape(items[i])
		return text[len(text)-1]
	}
	for i := 0; i < len(items); i++ {
		if items[i][0] > 127 {
			c.Lacks("characters beyond ASCII")
		}
		if i+2 >= len(items) || items[i+1] != "-" {
			set = append(set, value(i))
			continue
		}
		for b := int(value(i)); b <= int(value(i+2)); b++ {
			set = append(set, byte(b))
		}
		i += 2
	}
	return set
}

func uniq(c *call) {
	o := c.Options("c|count d|repeated u|unique")
	lines := allLines(c, o.AtMost(1))
	for len(lines) > 0 {
		n := 1
		for n < len(lines) && lines[n] == lines[0] {
			n++
		}
		if n == 1 && !o.Has("d") || n > 1 && !o.Has("u") {
			if o.Has("c") {
				c.Printf("%7d ", n)
			}
			c.Println(lines[0])
		}
		lines = lines[n:]
	}
}

func allLines(c *call, names []string) (lines []string) {
	size := 0
	for line := range c.Lines(names) {
		size += len(line) + 16
		c.CheckSize(size)
		lines = append(lines, line)
	}
	return lines
}

func paste(c *call) {
	o := c.Options("s|serial d|delimiters=")
	separators := strings.Split(unescape(o.Get("d", "\t")), "")
	join := func(fields []string) {
		for i := range len(fields) - 1 {
			if len(separators) > 0 {
				fields[i] += separators[i%len(separators)]
			}
		}
		c.Println(strings.Join(fields, ""))
	}
	if len(o.Args) == 0 {
		o.Args = []string{"-"}
	}
	columns := map[string][]string{}
	for _, name := range o.Args {
		if lines := allLines(c, []string{name}); o.Has("s") {
			join(lines)
		} else {
			columns[name] = append(columns[name], lines...)
		}
	}
	for slices.ContainsFunc(o.Args, func(name string) bool { return len(columns[name]) > 0 }) {
		row := make([]string, len(o.Args))
		for i, name := range o.Args {
			if left := columns[name]; len(left) > 0 {
				row[i], columns[name] = left[0], left[1:]
			}
		}
		join(row)
	}
}

func tac(c *call) {
	for _, line := range slices.Backward(allLines(c, c.Options("").AtMost(1))) {
		c.Println(line)
	}
}

func rev(c *call) {
	for line := range c.Lines(c.Options("").Args) {
		runes := []rune(line)
		slices.Reverse(runes)
		c.Println(string(runes))
	}
}

func envsubst(c *call) {
	reference := regexp.MustCompile(`\$([A-Za-z_]\w*|\{[A-Za-z_]\w*\})`)
	nameOf := func(match string) string { return strings.Trim(match, "${}") }
	only := c.Options("").AtMost(1)
	c.Print(reference.ReplaceAllStringFunc(c.ReadFile("-"), func(match string) string {
		if len(only) > 0 && !slices.ContainsFunc(reference.FindAllString(only[0], -1), func(m string) bool { return nameOf(m) == nameOf(match) }) {
			return match
		}
		return c.Getenv(nameOf(match))
	}))
}
