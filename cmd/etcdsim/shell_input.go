package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/etcdsim/etcdsim/internal/run/prompt"
)

// keys reads a terminal, and makes Ctrl-C clear the line. Package term would take it for the end of input.
type keys struct {
	terminal io.Reader
	pending  bytes.Buffer
}

func (k *keys) Read(p []byte) (int, error) {
	const ctrlC, toEndAndErase = "\x03", "\x05\x15"
	if k.pending.Len() == 0 {
		n, err := k.terminal.Read(p)
		if n == 0 {
			return 0, err
		}
		k.pending.WriteString(strings.ReplaceAll(string(p[:n]), ctrlC, toEndAndErase))
	}
	return k.pending.Read(p)
}

// lineReader gives a terminal a prompt, history and completion.
func lineReader(in io.Reader, out io.Writer, session *prompt.Session) (read func() (string, error), typed bool) {
	file, ok := in.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		lines := bufio.NewScanner(in)
		return func() (string, error) {
			if !lines.Scan() {
				return "", cmp.Or(lines.Err(), io.EOF)
			}
			return lines.Text(), nil
		}, false
	}
	fmt.Fprintln(out, `"help" lists the commands, and Ctrl-D leaves.`)
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{&keys{terminal: in}, out}, "")
	editor.AutoCompleteCallback = func(line string, at int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		start, choices := session.Complete(line[:at])
		word := sharedStart(choices, line[start:at])
		if len(choices) > 1 && word == line[start:at] {
			fmt.Fprintln(editor, strings.Join(choices, "  "))
		}
		return line[:start] + word + line[at:], start + len(word), true
	}
	return func() (line string, err error) {
		fd := int(file.Fd())
		cooked, err := term.MakeRaw(fd)
		if err != nil {
			return "", err
		}
		if width, height, err := term.GetSize(fd); err == nil && width > 0 {
			_ = editor.SetSize(width, height) // ReadLine meets the same trouble
		}
		editor.SetPrompt(fmt.Sprintf("%.3fs> ", session.Seconds()))
		line, err = editor.ReadLine()
		return line, cmp.Or(err, term.Restore(fd, cooked))
	}, true
}

// sharedStart returns what can be typed for sure.
func sharedStart(choices []string, typed string) string {
	if len(choices) == 0 {
		return typed
	}
	shared := choices[0] + " "
	for _, choice := range choices[1:] {
		for !strings.HasPrefix(choice, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	return shared
}
