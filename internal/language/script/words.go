package script

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote returns word as a script must spell it to get exactly that argument.
// No spelling holds a line break.
func Quote(word string) string {
	special := func(r rune) bool { return isBlank(r) || strings.ContainsRune(`'"#$`+curlyQuotes, r) }
	if word != "" && !isShellOperator(word) && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", "''") + "'"
}

func isShellOperator(word string) bool {
	return slices.Contains([]string{"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1", ">/dev/null", "2>/dev/null"}, word)
}

// curlyQuotes are what word processors and chat programs make of quotes.
const curlyQuotes = "‘’“”"

// isBlank also accepts the spaces that come along when text is copied from a web page.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// splitWords cuts a line into words as they are spelled, with their quotes and
// variables, and drops a comment.
func splitWords(line string) ([]string, error) {
	var words []string
	start, quoted := -1, false
	for i, r := range line {
		switch {
		case quoted:
			quoted = r != '\''
		case r == '#' && start >= 0:
			return nil, fmt.Errorf("the # after %s would start a comment; put the word in single quotes, or a space before the #", show(line[start:i]))
		case r == '#':
			return words, nil
		case isBlank(r):
			if start >= 0 {
				words, start = append(words, line[start:i]), -1
			}
		default:
			quoted = r == '\''
			if start < 0 {
				start = i
			}
		}
	}
	if quoted {
		return nil, errors.New("a single quote is never closed; inside quotes, write '' for one quote")
	}
	if start >= 0 {
		words = append(words, line[start:])
	}
	return words, nil
}

// hasOpenBrace reports a ${ outside quotes that has no }. Expansion would drop
// it in silence, and take quadratic time over many of them.
func hasOpenBrace(spelled string) bool {
	for i, chunk := range strings.Split(spelled, "'") {
		tail := chunk[strings.LastIndex(chunk, "}")+1:]
		if i%2 == 0 && strings.Contains(strings.ReplaceAll(tail, "$$", ""), "${") {
			return true
		}
	}
	return false
}

// A word is an argument after expansion, with what vet needs of its spelling.
type word struct {
	text      string
	quoted    bool // some of it is in single quotes
	misquoted bool // it seems to use other quotes, which stay in the text
}

// expandWord removes the quotes of a word from splitWords, and replaces the
// variables outside them, as testscript does.
func expandWord(spelled string, lookup func(name string) string) word {
	var w word
	var text strings.Builder
	chunks := strings.Split(spelled, "'")
	for i, chunk := range chunks {
		switch {
		case i%2 == 1:
			w.quoted = true
			text.WriteString(chunk)
		case chunk == "" && i > 0 && i < len(chunks)-1:
			text.WriteByte('\'')
		default:
			first, _ := utf8.DecodeRuneInString(chunk)
			opens := i == 0 && strings.ContainsRune(`"`+curlyQuotes, first)
			w.misquoted = w.misquoted || opens || strings.Contains(chunk, `="`)
			text.WriteString(expandText(chunk, lookup))
		}
	}
	w.text = text.String()
	return w
}

// expandText replaces $NAME, ${NAME} and ${NAME@R}, which is the value as a
// regular expression that matches only itself.
func expandText(text string, lookup func(name string) string) string {
	return os.Expand(text, func(name string) string {
		if plain, ok := strings.CutSuffix(name, "@R"); ok {
			return regexp.QuoteMeta(lookup(plain))
		}
		return lookup(name)
	})
}

// spell is the inverse of expansion.
func spell(words []word) string {
	spelled := make([]string, len(words))
	for i, w := range words {
		spelled[i] = Quote(w.text)
	}
	return strings.Join(spelled, " ")
}
