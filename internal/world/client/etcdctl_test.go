package client

import (
	"strings"
	"testing"
)

func TestEtcdctlDefaults(t *testing.T) {
	secure := access{"https://h:2379", "C", "K", "A"}
	for _, c := range []struct {
		access          access
		args, env, want string
	}{
		{secure, "get k", "", "--endpoints=https://h:2379 --cert=C --key=K --cacert=A"},
		{secure, "get k --endpoints x", "", "--cert=C --key=K --cacert=A"},
		{secure, "--discovery-srv=d --cacert=B get k", "", "--cert=C --key=K"},
		{secure, "get k", "ETCDCTL_ENDPOINTS=x ETCDCTL_CERT=c", "--cacert=A"},
		{secure, "get k", "ETCDCTL_DISCOVERY_SRV=d", "--cert=C --key=K --cacert=A"},
		{access{"http://h:2379", "C", "K", "A"}, "put -- k --endpoints", "", "--endpoints=http://h:2379"},
	} {
		got := etcdctlDefaults(Command{Args: strings.Fields(c.args), Env: strings.Fields(c.env)}, c.access, false)
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s etcdctl %s: got %q, want %q", c.env, c.args, got, c.want)
		}
	}
}
