package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/etcdsim/etcdsim/internal/etcd/etcdconf"
)

// This file hides secrets in what must be copied to be of use: scripts, and the variables that they read.

const scriptsWarning = "Scripts are copied, with a stand-in for what looks like a password. Read them before you share this file."

// literal is a value that is written out, and not taken from a variable or a command.
const literal = `("[^"$` + "`" + `]+"|'[^']+'|[^\s"'$` + "`" + `\\;&|)=-][^\s"'\\;&|)]*)`

var (
	secretValue = regexp.MustCompile(`(?i)(\w*(?:pass(?:word|wd)?|pwd|secret|credentials?|access_key|api_?key|_token)["']?(?:=|:-|: +)|--[\w-]*password +)` + literal)
	userValue   = regexp.MustCompile(`((?:--user[= ]+|user add +|-u +|ETCDCTL_USER=)["']?[\w.-]+:)[^\s"'$]+`)
	urlUser     = regexp.MustCompile(`://[^\s/@:]+:[^\s/@$]+@`)
	pemBlock    = regexp.MustCompile(`(?s)-----BEGIN [^-]*-----.*?(-----END [^-]*-----|$)`)
)

func scrub(text string) string {
	text = secretValue.ReplaceAllStringFunc(text, func(found string) string {
		name := secretValue.FindStringSubmatch(found)[1]
		if strings.Contains(strings.ToLower(name), "cluster_token") {
			return found
		}
		return name + omitted
	})
	text = userValue.ReplaceAllString(text, "${1}"+omitted)
	return pemBlock.ReplaceAllString(urlUser.ReplaceAllString(text, "://"), omitted)
}

func scrubWords(words []string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		switch words[i] = scrub(word); {
		case i == 0 || strings.Contains(word, "$"):
		case words[i-1] == "--user" && strings.Contains(word, ":"):
			words[i] = word[:strings.Index(word, ":")+1] + omitted
		case strings.HasPrefix(words[i-1], "--") && !strings.Contains(words[i-1], "=") && isSecret(words[i-1]):
			words[i] = omitted
		}
	}
	return words
}

// publicValue returns what a scenario may say of a variable. It is false for one that neither etcd nor the scripts read.
func publicValue(key, value, scripts string) (_ string, needed bool) {
	name, lower := etcdconf.FlagName(key), strings.ToLower(key)
	isRead := regexp.MustCompile(`\b` + regexp.QuoteMeta(key) + `\b`).MatchString(scripts)
	switch {
	case !isRead && !strings.HasPrefix(key, "ETCD") && !isBitnamiSetting(key):
		return "", false
	case value == "" || isPath(value) && strings.HasPrefix(value, "/") && (standIn(name) != "" || strings.HasSuffix(key, "_FILE")):
		return value, true
	case key == "ETCDCTL_USER":
		return strings.TrimPrefix(scrub(key+"="+value), key+"="), true
	case isHarmless(name) || isBitnamiSetting(key) || name == "auth-token" && value == "simple":
	case isSecret(lower) || strings.Contains(lower, "token") || strings.Contains(lower, "key") && !isPath(value):
		return omitted, true
	case !isRead && !strings.HasPrefix(key, "ETCDCTL_"):
		return omitted, true
	}
	return scrub(value), true
}
