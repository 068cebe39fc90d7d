package importer

import (
	"fmt"
	"regexp"
	"strings"
)

// A foreign format is one that people bring and that import cannot read.
type foreign struct {
	name, text *regexp.Regexp // either may tell; nil tells nothing
	what       string         // what it is, and what to import instead
}

// foreignFormats are tried in order.
var foreignFormats = func() []foreign {
	format := func(name, text, what string) foreign {
		f := foreign{what: what}
		if name != "" {
			f.name = regexp.MustCompile(`(?i)(^|/|\.)(` + name + `)$`)
		}
		if text != "" {
			f.text = regexp.MustCompile(`(?m)` + text)
		}
		return f
	}
	const (
		onHost = "the unit and the files that it writes on a member, as `systemctl cat etcd` shows them"
		helm   = "import the output of `helm template`"
	)
	return []foreign{
		format("", `^(cluster-init|etcd-arg|etcd-expose-metrics|etcd-snapshot-[a-z-]+|datastore-endpoint|write-kubeconfig-mode):`,
			"the configuration of k3s or RKE2, which makes etcd's own from it; import /var/lib/rancher/k3s/server/db/etcd/config "+
				"of each server, with rke2 in place of k3s for RKE2"),
		format("", `^apiVersion: *["']?kubeadm\.k8s\.io/`, "kubeadm's configuration; import /etc/kubernetes/manifests/etcd.yaml of each control-plane node"),
		format("", `^apiVersion: *["']?kops[./]`, "a kOps cluster, whose etcd-manager starts etcd; import etcd's line of `ps` and its ETCD_ variables from each node"),
		format(`kustomization\.ya?ml`, `^kind: *Kustomization\b`, "a kustomization; import the output of `kubectl kustomize`"),
		format("", `\A(.*\n){0,12}kind: *["']?(EtcdCluster|Etcd)["']? *$`, "the resource of an etcd operator; import the output of `kubectl get statefulset,pod,service,configmap -o yaml`"),
		format(`Chart\.yaml`, `\{\{[^}\n]*\.(Values|Release)\b`, "part of a Helm chart; "+helm),
		format(`values[\w.-]*\.ya?ml`, `^(replicaCount|fullnameOverride|nameOverride):`, "the values of a Helm chart; "+helm),
		format("", `^machine:\n(?s:.*)^cluster:`, "the configuration of Talos; import etcd's line of `talosctl processes` from each control-plane node"),
		format("", `^nodes:\n(?s:.*?)^\s+(- )?role:(?s:.*?)\betcd\b`, "the cluster.yml of RKE; import etcd's line of `ps` from each node"),
		format("", `^scope:(?s:.*)^postgresql:`, "Patroni's configuration, which only names the etcd that it uses; import that etcd's own files"),
		format(`tf|tfvars`, `^resource +"\w+" +"`, "Terraform; import what it renders, such as the cloud-init, Ignition or unit file"),
		format(`nomad|nomad\.hcl`, `^job +"[^"]+" *\{`, "a Nomad job; import etcd's line of `ps` and its ETCD_ variables from each allocation"),
		format("", `^\s*"?AWSTemplateFormatVersion"? *:`, "a CloudFormation template; import the user data that it renders"),
		format("", `"containerDefinitions" *:`, "an ECS task definition; import the same container as a `docker run` command"),
		format(`nix`, `^\s*services\.etcd\b`, "a NixOS module; import "+onHost),
		format(`pp|sls|rb|Vagrantfile`, `^Vagrant\.configure\b`, "code for Puppet, Salt, Chef or Vagrant; import "+onHost),
		format("", `^(- |  )(hosts|become|gather_facts): |^ *(- )?ansible\.builtin\.\w+:|^- name: .*\n +(template|copy|shell|command|service|systemd|file|apt|yum|get_url):`,
			"an Ansible playbook; import "+onHost),
		format(`(Docker|Container)file[\w.-]*`, `^FROM +\S+(?s:.*)^(CMD|ENTRYPOINT|RUN|COPY|ADD) `, "a Dockerfile; import the Compose file, manifest or `docker run` command that starts the image"),
		format(`j2|jinja2?|erb|tftpl|tpl|tmpl`, `^[^#\n]*(ETCD_|--|-urls?:|^name:)[^#\n]*(\{\{-? *[a-z_]|<%=)|^\{%-? *(if|for|set) `,
			"a template that has not been filled in; import the file that is made from it"),
	}
}()

// foreignFormat says what a file is and what to import instead, or returns "".
func foreignFormat(s *source) string {
	for _, f := range foreignFormats {
		// A manifest may hold such a file, or have such a name.
		isManifest := strings.Contains(s.text, "\nkind: StatefulSet") || strings.Contains(s.text, "\nkind: Pod")
		if isManifest && !strings.Contains(f.what, "chart;") || isManifest && strings.Contains(s.text, "# Source: ") {
			continue
		}
		if f.name != nil && f.name.MatchString(s.path) && !isManifest || f.text != nil && f.text.MatchString(s.text) {
			return "it is " + f.what
		}
	}
	return ""
}

// rejectForeign is an error for a file that was named, and a line for one that was found and bears on etcd.
func (c *cluster) rejectForeign(s *source, why string) error {
	if s.named || !strings.Contains(strings.ToLower(s.path+s.text), "etcd") {
		return c.reject(s, why)
	}
	c.foreign = append(c.foreign, fmt.Sprintf("%s: %s", s.path, why))
	what, _, _ := strings.Cut(why, ";")
	c.notes.leftOut("%s, as %s", s.path, what)
	return nil
}
