// Package utils holds the tools of a host's shell. Each does what GNU's does in the C locale,
// for the options that it declares, and refuses the rest.
package utils

import (
	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/shell/awk"
	"github.com/etcdsim/etcdsim/internal/engine/shell/command"
	"github.com/etcdsim/etcdsim/internal/engine/shell/sed"
	"github.com/etcdsim/etcdsim/internal/engine/shell/ssh"
)

type call = command.Call

// Tools returns them by name.
func Tools() map[string]command.Tool {
	return map[string]command.Tool{
		"true": func(*call) {}, "false": func(c *call) { c.Status = 1 }, "test": test, "[": test, "expr": expr,
		"echo": echo, "printf": func(c *call) { c.Print(Format(c, c.Options("+").Need(1))) }, "seq": seq, "yes": yes,

		"cat": cat, "head": head, "tail": tail, "tee": tee, "wc": wc, "cut": cut, "tr": tr, "sort": sort, "uniq": uniq,
		"paste": paste, "tac": tac, "rev": rev, "grep": grep, "egrep": grep, "fgrep": grep, "envsubst": envsubst,
		"sed": sed.Main, "awk": awk.Main, "gawk": awk.Main, "jq": jq,
		"base64": base64Tool, "md5sum": checksum, "sha1sum": checksum, "sha256sum": checksum, "sha512sum": checksum, "cmp": compare, "diff": compare,

		"ls": ls, "find": find, "stat": stat, "du": du, "mkdir": mkdir, "rmdir": rmdir, "rm": rm, "cp": cp, "mv": mv, "install": install,
		"touch": touch, "mktemp": mktemp, "chmod": chmod, "chown": chown, "chgrp": chown, "sync": syncFiles,
		"pwd": pwd, "basename": basename, "dirname": dirname, "realpath": realpath, "readlink": realpath,

		"env": env, "printenv": printenv, "xargs": xargs, "timeout": timeout, "kill": kill, "which": which, "sleep": sleep, "date": date,
		"sudo": sudo, "nohup": launcher("", 0), "setsid": launcher("", 0), "nice": launcher("n|adjustment=", 0),
		"ionice": launcher("c|class= n|classdata= t", 0), "taskset": launcher("c|cpu-list", 1), "stdbuf": launcher("i= o= e=", 0),
		"tini": launcher("s g", 0), "dumb-init": launcher("c|single-child", 0), "gosu": launcher("", 1), "su-exec": launcher("", 1),
		"id": id, "whoami": func(c *call) { c.Println("root") }, "uname": uname, "logger": logger,

		"hostname": hostname, "getent": getent, "nslookup": nslookup, "host": host, "nc": netcat,
		"ping": ping, "wget": wget, "ip": ip, "ssh": ssh.Client, "scp": ssh.Copy, engine.Sshd: ssh.Server,

		"systemctl": systemctl, "service": service, "journalctl": journalctl, "pkill": killByName, "killall": killByName,
	}
}
