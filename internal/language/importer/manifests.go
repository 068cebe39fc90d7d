package importer

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/etcdsim/etcdsim/internal/language/cmdline"
)

// kubeletBackoff is the first wait before a container starts again.
const kubeletBackoff = 10 * time.Second

// A manifest is a Kubernetes object.
type manifest struct {
	Kind  string
	Items []manifest
	Spec  struct {
		NodeName   string `yaml:"nodeName"`
		Containers []struct {
			Image         string
			Command, Args []string
			Env           []struct{ Name, Value string }
		}
	}
}

func (c *cluster) readManifests() error {
	for _, s := range c.ofKind(kindManifest) {
		before := len(c.members)
		docs, err := decodeManifests(s)
		if err != nil {
			return err
		}
		for _, doc := range docs {
			for _, pod := range append(doc.Items, doc) {
				if err := c.readPod(s, pod); err != nil {
					return err
				}
			}
		}
		if len(c.members) == before {
			if err := c.reject(s, "no Pod in it runs etcd"); err != nil {
				return err
			}
		}
	}
	return nil
}

func decodeManifests(s *source) (docs []manifest, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(yamlText(s))); ; {
		var doc manifest
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) || err != nil && !s.named && !strings.Contains(s.text, "etcd") {
			return docs, nil
		} else if err != nil {
			return nil, yamlError(s, err)
		}
		docs = append(docs, doc)
	}
}

// memberIn finds the member that a container runs. A proxy is none.
func memberIn(image string, command []string, env cmdline.Env) (cmdline.Etcd, error) {
	etcd, err := cmdline.InImage(image, withoutImageScripts(command), env)
	if err == nil && len(etcd.Args) > 0 && (etcd.Args[0] == "grpc-proxy" || etcd.Args[0] == "gateway") {
		return etcd, cmdline.ErrNotEtcd
	}
	return etcd, err
}

// withoutImageScripts puts etcd in place of the scripts that start it in Bitnami's image.
func withoutImageScripts(command []string) []string {
	const scripts = "/opt/bitnami/scripts/etcd/"
	command = slices.DeleteFunc(slices.Clone(command), func(word string) bool { return word == scripts+"entrypoint.sh" })
	for i := range command {
		command[i] = strings.ReplaceAll(command[i], scripts+"run.sh", "etcd")
	}
	return command
}

func (c *cluster) readPod(s *source, pod manifest) error {
	for _, container := range pod.Spec.Containers {
		var env cmdline.Env
		var references []string
		for _, v := range container.Env {
			env.Set(v.Name + "=" + v.Value)
			if v.Value != "" && len(v.Value) < 4096 {
				references = append(references, "$("+v.Name+")", v.Value)
			}
		}
		command := slices.Concat(container.Command, container.Args)
		expand := strings.NewReplacer(references...)
		for i := range command[:min(len(command), 1000)] {
			command[i] = expand.Replace(command[i])
		}
		etcd, err := memberIn(container.Image, command, env)
		if errors.Is(err, cmdline.ErrNotEtcd) {
			continue
		} else if err != nil {
			return fmt.Errorf("%s: %w", s.path, err)
		}
		m, err := c.newContainer(s, s.path, etcd, readEnv)
		if err != nil {
			return err
		}
		if m.restart, m.restartDelay = "always", kubeletBackoff; isHostName(pod.Spec.NodeName) {
			m.host = pod.Spec.NodeName
		}
	}
	return nil
}
