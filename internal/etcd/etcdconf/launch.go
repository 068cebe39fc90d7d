package etcdconf

import "strings"

// A Launch is what a program is started with.
type Launch struct {
	Flags, Env Words
	Dir        string // the working directory; "" for the root
}

// LaunchOf returns the launch of a process that has been started. Unlike [ParseFlags] it
// passes over what is no flag. The last of a repeated flag or variable counts.
func LaunchOf(args, env []string) Launch {
	flags, _ := scanFlags(args, noSwitch)
	return Launch{Flags: Words{}.With(flags...), Env: Words{}.With(env...)}
}

const envPrefix = "ETCD_"

// IsEnvName reports whether etcd takes a variable for one of its settings.
func IsEnvName(variable string) bool { return strings.HasPrefix(variable, envPrefix) }

// FlagName is the inverse of [EnvName].
func FlagName(variable string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(variable, envPrefix), "_", "-"))
}

// EnvName returns the variable that stands for a flag, which is named without dashes.
func EnvName(flag string) string {
	return envPrefix + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// Set gives a flag a value, through its variable if that is in use: etcd refuses both at once.
func (l *Launch) Set(flag, value string) {
	if l.Env.Has(EnvName(flag)) {
		l.Env = l.Env.With(EnvName(flag) + "=" + value)
		return
	}
	l.Flags = l.Flags.With("--" + flag + "=" + value)
}

// SetDefault gives a flag a value unless it has one.
func (l *Launch) SetDefault(flag, value string) {
	if !l.Flags.Has("--"+flag) && !l.Env.Has(EnvName(flag)) {
		l.Set(flag, value)
	}
}

// Unset drops a flag and its variable.
func (l *Launch) Unset(flag string) {
	l.Flags, l.Env = l.Flags.Without("--"+flag), l.Env.Without(EnvName(flag))
}
