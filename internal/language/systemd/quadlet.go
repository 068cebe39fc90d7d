package systemd

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

var sectionHeader = regexp.MustCompile(`^\[[\w-]+\]$`)

// quadletOptions are the keys of [Container] that stand for one option of "podman run".
func quadletOptions() map[string]string {
	return map[string]string{
		"AddHost": "--add-host", "DNS": "--dns", "Entrypoint": "--entrypoint", "EnvironmentFile": "--env-file",
		"HostName": "--hostname", "IP": "--ip", "IP6": "--ip6", "Memory": "--memory", "Mount": "--mount", "Network": "--network",
		"NetworkAlias": "--network-alias", "Pod": "--pod", "PublishPort": "--publish", "ReadOnly": "--read-only", "Secret": "--secret",
		"Tmpfs": "--tmpfs", "User": "--user", "Volume": "--volume", "WorkingDir": "--workdir", "HealthOnFailure": "--health-on-failure",
		"Ulimit": "--ulimit", "Sysctl": "--sysctl", "StopTimeout": "--stop-timeout", "PidsLimit": "--pids-limit",
	}
}

// FromQuadlet returns the service that podman generates from a .container file. Lines
// outside [Container] keep their numbers. Errors are of type [*Error].
func FromQuadlet(file, text string) (string, error) {
	lines, inside := strings.Split(text, "\n"), false
	own := make([]string, len(lines))
	for i, line := range lines {
		if header := strings.TrimSpace(line); sectionHeader.MatchString(header) {
			inside, line = header == "[Container]", "[Service]" // where the parser wants Environment=
		}
		if inside {
			lines[i], own[i] = "", line
		}
	}
	settings, err := parseUnit(file, strings.Join(own, "\n"))
	if err != nil {
		return "", err
	}
	single, options, known := map[string]string{}, "", quadletOptions()
	for _, s := range settings {
		switch single[s.key] = s.value; {
		case s.key == "Environment":
			words, err := splitWords(s.value)
			if err != nil {
				return "", s.errorf("Environment=: %v", err)
			}
			for _, word := range words {
				options += " --env " + strconv.Quote(word)
			}
		case s.key == "PodmanArgs":
			options += " " + s.value
		case known[s.key] != "" && s.value != "":
			options += " " + strconv.Quote(known[s.key]+"="+s.value)
		}
	}
	if single["Image"] == "" {
		return "", Position{File: file}.errorf("[Container] has no Image=")
	}
	notify := "conmon"
	if value := strings.ToLower(single["Notify"]); value == "true" || value == "yes" || value == "on" || value == "1" {
		notify = "container"
	}
	command := []string{
		"/usr/bin/podman run --detach --sdnotify=" + notify, "--name=" + cmp.Or(single["ContainerName"], "systemd-%N") + options,
		single["Image"], single["Exec"],
	}
	return strings.Join(lines, "\n") + "\n\n[Service]\nType=notify\nNotifyAccess=all\nExecStart=" + strings.Join(command, " ") + "\n", nil
}
