package systemd

import (
	"fmt"
	"strings"

	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

// ParseEnvFile reads a file as EnvironmentFile= does: no variable is expanded, and
// a comment has a line to itself. It also returns the assignments that systemd
// would ignore, without their values.
func ParseEnvFile(file, text string) (env cmdline.Env, ignored []*Error, err error) {
	for line := 1; text != ""; {
		at := Position{file, line}
		first, rest, _ := strings.Cut(text, "\n")
		if isComment(strings.TrimSpace(first)) {
			// Before systemd 254, a backslash continues a comment too.
			for n := line + 1; continues(first) && rest != ""; n++ {
				first, rest, _ = strings.Cut(rest, "\n")
				if strings.Contains(first, "=") && !isComment(strings.TrimSpace(first)) {
					ignored = append(ignored, Position{file, n}.errorf("systemd ignores this line, because the comment before it ends in a backslash"))
				}
			}
		} else if key, _, ok := strings.Cut(first, "="); ok {
			var value string
			if value, rest, err = envValue(text[len(key)+1:]); err != nil {
				return nil, nil, at.errorf("%v", err)
			}
			if key = strings.TrimSpace(key); cmdline.IsName(key) {
				env.Set(key + "=" + value)
			} else {
				ignored = append(ignored, at.errorf("systemd ignores this line, because %q is not the name of a variable", key))
			}
			if len(env) > maxVariables {
				return nil, nil, at.errorf("more than %d variables", maxVariables)
			}
		}
		line, text = line+strings.Count(text[:len(text)-len(rest)], "\n"), rest
	}
	return env, ignored, nil
}

// envValue reads one value. Quotes count only before the first unquoted character.
func envValue(text string) (value, rest string, err error) {
	var b []byte
	for text = strings.TrimLeft(text, " \t"); strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'"); {
		quote, i := text[0], 1
		for ; i < len(text) && text[i] != quote; i++ {
			if quote == '"' && text[i] == '\\' && i+1 < len(text) && strings.IndexByte("\"\\`$\n", text[i+1]) >= 0 {
				if i++; text[i] == '\n' {
					continue
				}
			}
			b = append(b, text[i])
		}
		if i == len(text) {
			return "", "", fmt.Errorf("the quote %c is never closed", quote)
		}
		text = strings.TrimLeft(text[i+1:], " \t")
	}
	keep, i := len(b), 0
	for ; i < len(text) && text[i] != '\n'; i++ {
		escaped := text[i] == '\\'
		if escaped {
			if i++; i == len(text) || text[i] == '\n' {
				continue
			}
		}
		if b = append(b, text[i]); escaped || text[i] != ' ' && text[i] != '\t' {
			keep = len(b)
		}
	}
	return string(b[:keep]), text[min(i+1, len(text)):], nil
}
