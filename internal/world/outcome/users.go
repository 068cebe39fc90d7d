package outcome

// InUsersWords gives a cause to the failure of a user's command. The user tells failures
// apart by their first line, also where it stands before a failure of the world. Any
// other error, and a panic, which its stack tells apart, stay as they are.
func InUsersWords(command string, err error) error {
	if err == nil || Fatal(err) {
		return err
	}
	cause, ok := CauseOf(err)
	switch {
	case !ok:
		cause = Cause{Kind: LineFailed, Subject: command}
	case cause.Kind == Panicked, cause.Title == firstLine(err):
		return err
	}
	cause.Quote = firstLine(err)
	return cause.Failf("%w", err)
}
