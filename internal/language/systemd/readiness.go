package systemd

import (
	"cmp"
	"path"
	"slices"

	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

// settleReadiness works out what Type= makes systemd wait for, and whether that can come.
func (l *loader) settleReadiness(etcd cmdline.Etcd) error {
	var obstacle string
	switch l.serviceType {
	case "notify", "notify-reload":
		if etcd.Container.Runtime == "podman" && etcd.Container.Notify == "conmon" {
			return nil // podman reports the container's start by itself
		}
		l.Rules.Readiness, obstacle = ReadyOnNotice, l.obstacleToNotice(etcd.Container)
	case "forking":
		if etcd.Container.Detached || l.inBackground {
			return nil
		}
		obstacle = "etcd does not fork"
	case "dbus":
		obstacle = "etcd takes no name on D-Bus"
	case "oneshot":
		if l.Restart == "always" || l.Restart == "on-success" {
			return l.typeAt.errorf("systemd refuses Type=oneshot with Restart=%s; use Type=notify or Type=simple", l.Restart)
		}
		if etcd.Container.Detached || l.inBackground {
			return nil
		}
		if !l.hasStartTimeout {
			l.Rules.StartTimeout = Forever
		}
		obstacle = "etcd does not exit"
	}
	if obstacle == "" {
		return nil
	}
	l.Rules.Readiness = NeverReady
	if l.Rules.StartTimeout != Forever {
		l.warn(Doomed, l.typeAt, "with Type=%s systemd stops etcd %v after each start, because %s",
			l.serviceType, l.Rules.StartTimeout, obstacle)
	}
	return nil
}

// obstacleToNotice says why etcd's notice would not reach systemd, or returns "".
func (l *loader) obstacleToNotice(c cmdline.Container) string {
	launcher := path.Base(l.program)
	forks := slices.Contains([]string{"runuser", "flock", "timeout", "time", "tini", "dumb-init"}, launcher)
	switch {
	case slices.Contains(l.unsetEnv, "NOTIFY_SOCKET"):
		return "UnsetEnvironment= drops NOTIFY_SOCKET"
	case c.Runtime == "docker" || c.Runtime == "nerdctl" || c.Runtime == "podman" && c.Notify == "ignore":
		return c.Runtime + " does not pass on etcd's notice that it is ready"
	case launcher == "sudo" || launcher == "doas":
		return launcher + " drops NOTIFY_SOCKET"
	case forks && l.notifyAccess != "all":
		return "etcd is a child of " + launcher + ", and NotifyAccess= is " + cmp.Or(l.notifyAccess, "main")
	}
	return ""
}
