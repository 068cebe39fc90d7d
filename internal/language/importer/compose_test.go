package importer

import (
	"strings"
	"testing"
)

func TestCompose(t *testing.T) {
	const (
		file = "-- compose.yml --\nservices:\n"
		etcd = file + " e:\n  image: etcd\n"
	)
	for name, c := range map[string]struct{ archive, has, lacks string }{
		"passed in a list":    {etcd + "  environment: [ETCD_NAME]\n-- .env --\nETCD_NAME=a", "ETCD_NAME=a\n", "nothing sets"},
		"passed in a mapping": {etcd + "  environment:\n   ETCD_NAME:\n-- .env --\nETCD_NAME=a", "ETCD_NAME=a\n", "nothing sets"},
		"nothing to pass":     {etcd + "  environment: [ETCD_NAME]", "nothing sets $ETCD_NAME", "setenv"},
		"comment in .env":     {etcd + "  command: --name=${N}x\n-- .env --\nN=a # mine", "--name=ax\n", "Left out"},
		"comment in env_file": {etcd + "  env_file: e\n-- e --\nETCD_NAME=a # b\nETCD_DATA_DIR=\"/${ETCD_NAME}\" # c", "ETCD_DATA_DIR=/a ETCD_NAME=a\n", "Left out"},
		"dollar in a secret":  {etcd + "  env_file: e\n-- e --\nETCD_ROOT_PASSWORD=a$HUNTER2", "=omitted", "HUNTER2"},
		"nested default":      {etcd + "  command: --cors=${A:-http://${H:-h}:2379}/$$${B:+x}", "--cors=http://h:2379/$'", "nothing sets"},
		"long env_file":       {etcd + "  env_file: [{path: ./e, required: false}]\n-- e --\nETCD_NAME=a", "ETCD_NAME=a\n", "From e."},
		"override": {etcd + "  environment: [ETCD_NAME=a, ETCD_LOG_LEVEL=warn]\n-- compose.override.yaml --\nservices:\n e:\n  environment: {ETCD_LOG_LEVEL: debug}",
			"ETCD_LOG_LEVEL=debug ETCD_NAME=a\n", "Left out"},
		"override that replaces": {etcd + "  environment: [ETCD_NAME=a]\n-- compose.override.yml --\nservices:\n e:\n  environment: !override {ETCD_LOG_LEVEL: debug}",
			"ETCD_LOG_LEVEL=debug\n", "ETCD_NAME"},
		"proxy":             {etcd + " proxy:\n  image: etcd\n  command: etcd grpc-proxy start", "host e ", "host proxy"},
		"built helper":      {etcd + " etcd-backup:\n  build: .", "Left out: the services that are no members: etcd-backup", "host etcd-backup"},
		"built member":      {file + " etcd-a:\n  build: .\n  command: --name=a", "this service, which has no image, runs etcd", "Left out"},
		"the image's start": {file + " e:\n  image: bitnami/etcd\n  command: /opt/bitnami/scripts/etcd/run.sh", "host e ", "Left out"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := mustImport(t, filesIn(c.archive, true)); !strings.Contains(got, c.has) || strings.Contains(got, c.lacks) {
				t.Errorf("want %q and no %q in\n%s", c.has, c.lacks, got)
			}
		})
	}
}
