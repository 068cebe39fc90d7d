package prompt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/etcdsim/etcdsim/internal/language/script"
	"github.com/etcdsim/etcdsim/internal/run/runner"
	"github.com/etcdsim/etcdsim/reports/format"
)

// Help lists what the prompt takes beside the language.
const Help = `status          how each host stands, and the faults in force
logs HOST [N]   what has happened on a host, or the last N lines of that
undo            take back the last line
save FILE       write the session as a scenario
help [COMMAND]  describe a command of the language
exit            leave, as Ctrl-D does`

func (s *Session) commands() map[string]func(ctx context.Context, rest string) error {
	leave := func(context.Context, string) error { return io.EOF }
	return map[string]func(context.Context, string) error{
		"status": s.status, "logs": s.logs, "undo": s.undo, "save": s.save, "help": s.help, "exit": leave, "quit": leave,
	}
}

// Do takes one line. It returns io.EOF for "exit", and any other error for a line that it could not use.
func (s *Session) Do(ctx context.Context, line string) error {
	line = strings.TrimSpace(line)
	words := strings.Fields(strings.TrimLeft(line, "$>% "))
	if len(words) == 0 || strings.HasPrefix(line, "#") {
		return nil
	}
	if own := s.commands()[strings.ToLower(words[0])]; own != nil {
		_, rest, _ := strings.Cut(line, words[0])
		return own(ctx, strings.TrimSpace(rest))
	}
	if strings.HasPrefix(line, "-- ") {
		return errors.New("a file cannot be added here; write it with \"on HOST sh -c\", or start from a scenario that has it")
	}
	return s.add(ctx, line)
}

func (s *Session) status(context.Context, string) error {
	return format.Hosts(s.Out, s.now().result, s.Style)
}

func (s *Session) logs(_ context.Context, rest string) error {
	words, hosts := append(strings.Fields(rest), "", ""), s.now().script.Hosts
	if !slices.Contains(hosts, words[0]) {
		return fmt.Errorf("want logs HOST [N], with one of the hosts: %s", strings.Join(hosts, ", "))
	}
	var log strings.Builder
	if err := format.Log(&log, s.now().result.Events, words[0]); err != nil {
		return err
	}
	lines := slices.Collect(strings.Lines(log.String()))
	if words[1] != "" {
		n, err := strconv.Atoi(words[1])
		if err != nil || n < 1 {
			return fmt.Errorf("%q is no number of lines; want logs HOST [N]", words[1])
		}
		lines = lines[max(0, len(lines)-n):]
	}
	_, err := io.WriteString(s.Out, strings.Join(lines, ""))
	return err
}

func (s *Session) undo(ctx context.Context, _ string) error {
	if len(s.moments) == 1 {
		return errors.New("there is no line to take back")
	}
	lines := s.now().draft.Lines
	before, err := s.play(ctx, s.moments[len(s.moments)-2].draft)
	if err != nil {
		return err
	}
	s.moments = append(s.moments[:len(s.moments)-2], before)
	_, err = fmt.Fprintf(s.Out, "took back %q\n", lines[len(lines)-1])
	return err
}

// save replaces no file but one of its own.
func (s *Session) save(_ context.Context, rest string) error {
	path, flags, source := strings.Trim(rest, `'"`), os.O_WRONLY|os.O_CREATE|os.O_EXCL, s.now().draft.Bytes()
	if path == "" {
		return errors.New("name the file, as in: save mine.txtar")
	}
	if slices.Contains(s.saved, path) {
		flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	}
	file, err := os.OpenFile(path, flags, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is left as it is; choose another name", path)
	} else if err != nil {
		return err
	}
	s.saved = append(s.saved, path)
	_, err = file.Write(source)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if _, err := runner.ParseIn(s.Dialect, path, source); err != nil {
		fmt.Fprintf(s.Out, "saved, but it will not run as it is:\n%v\n", err)
		return nil
	}
	_, err = fmt.Fprintln(s.Out, "saved; replay:", s.Runner.Replay(path, s.now().result.Seed))
	return err
}

func (s *Session) help(_ context.Context, topic string) error {
	text, ok := script.Help(topic)
	if _, own := s.commands()[topic]; own {
		text, ok = Help, true
	}
	if topic == "" {
		text = Help + "\n\nThe language has: " + strings.Join(script.Names(), ", ")
	} else if !ok {
		return fmt.Errorf("there is no command %q; \"help\" lists them all", topic)
	}
	_, err := fmt.Fprintln(s.Out, strings.TrimRight(text, "\n"))
	return err
}

// Complete returns what may stand for the last word of a line: the next word of a command, or else a host.
func (s *Session) Complete(line string) (start int, choices []string) {
	start = strings.LastIndexAny(line, " ,") + 1
	before := slices.DeleteFunc(strings.Fields(line[:start]), func(word string) bool {
		return strings.HasPrefix(word, "-") || slices.Contains([]string{"!", "try", "eventually", "always", "help"}, word)
	})
	for _, command := range slices.Concat(script.Names(), slices.Collect(maps.Keys(s.commands()))) {
		if words := strings.Fields(command); len(words) > len(before) && slices.Equal(words[:len(before)], before) {
			choices = append(choices, words[len(before)])
		}
	}
	if len(choices) == 0 {
		choices = append(slices.Clone(s.now().script.Hosts), "@leader", "@follower")
	}
	choices = slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, line[start:]) })
	return start, slices.Compact(slices.Sorted(slices.Values(choices)))
}
