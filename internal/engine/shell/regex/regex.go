// Package regex compiles the regular expressions of grep, sed and awk with package regexp.
package regex

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// A Dialect is a syntax of regular expressions. The first three have GNU's additions.
type Dialect int

// The dialects.
const (
	Basic Dialect = iota
	Extended
	Awk // extended, with escapes inside brackets too
)

// Compile returns an expression that prefers the longest match, and whose dot matches a newline.
func Compile(expr string, dialect Dialect, ignoreCase bool) (*regexp.Regexp, error) {
	source, err := Translate(expr, dialect)
	if err != nil {
		return nil, err
	}
	if ignoreCase {
		source = "(?i)" + source
	}
	re, err := regexp.Compile("(?s)" + source)
	if err != nil {
		return nil, fmt.Errorf("the pattern %q: %w", expr, err)
	}
	re.Longest()
	return re, nil
}

// Translate returns the expression in the syntax of package regexp.
func Translate(expr string, dialect Dialect) (string, error) {
	var out strings.Builder
	atStart := true // nothing before this could be repeated
	for rest := expr; rest != ""; {
		token := rest[:1]
		if token == `\` && len(rest) > 1 {
			token = rest[:2]
		}
		rest = rest[len(token):]
		if last := token[len(token)-1:]; dialect == Basic && strings.ContainsAny(last, "(){}|+?") {
			token = `\`[:2-len(token)] + last // there, the backslash makes these special
		}
		switch {
		case token == "[":
			var ok bool
			if token, rest, ok = bracket(rest, dialect); !ok {
				return "", fmt.Errorf("the pattern %q: %w", expr, errors.New("a [ is never closed"))
			}
		case token == `\<` || token == `\>` || token == `\y`:
			token = `\b`
		case token == `\`:
			token = `\\`
		case token[0] == '\\' && token[1] >= '1' && token[1] <= '9':
			return "", fmt.Errorf("the back-reference %s in the pattern %q", token, expr)
		case token[0] == '\\' && !strings.ContainsAny(token[1:], "wWsSbBntrfvx"):
			token = regexp.QuoteMeta(token[1:])
		case token == "{" && strings.HasPrefix(rest, ","):
			token = "{0"
		case atStart && (token == "*" || token == "+" || token == "?"),
			dialect == Basic && token == "^" && !atStart,
			dialect == Basic && token == "$" && rest != "" && !strings.HasPrefix(rest, `\)`) && !strings.HasPrefix(rest, `\|`):
			token = `\` + token
		}
		out.WriteString(token)
		atStart = token == "(" || token == "|" || token == "^"
	}
	return out.String(), nil
}

// bracket translates what follows a "[".
func bracket(text string, dialect Dialect) (class, rest string, ok bool) {
	class = "["
	if text, ok = strings.CutPrefix(text, "^"); ok {
		class = "[^"
	}
	for i := 0; i < len(text); i++ {
		switch c, end := text[i], strings.Index(text[i:], ":]"); {
		case c == ']' && i > 0:
			return class + "]", text[i+1:], true
		case strings.HasPrefix(text[i:], "[:") && end > 0:
			class += text[i : i+end+2]
			i += end + 1
		case c == '\\' && i+1 < len(text) && (dialect == Awk || text[i+1] == 'n' || text[i+1] == 't'):
			class += text[i : i+2]
			i++
		case c == '\\' || c == '[' || c == ']':
			class += `\` + text[i:i+1]
		default:
			class += text[i : i+1]
		}
	}
	return "", "", false
}
