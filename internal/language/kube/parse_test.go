package kube

import (
	"strings"
	"testing"
)

const set = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: kv}
spec:
  serviceName: kv
  replicas: 3
  selector: {matchLabels: {app: kv}}
  template:
    metadata: {labels: {app: kv}}
    spec:
      containers:
      - name: etcd
        image: etcd
        env: [{name: A, value: a}, {name: B, value: "$(A) $$(A) $(C)"}, {name: C, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
`

func TestAVariableSeesOnlyThoseBeforeIt(t *testing.T) {
	m, err := Parse("f", []byte("\ufeff"+strings.ReplaceAll(set, "\n", "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	w := m.Where(m.AllPods()[2])
	if env, err := w.Env(w.Member()); err != nil || strings.Join(env, ",") != "A=a,B=a $(A) $(C),C=kv-2" {
		t.Errorf("got %q, %v", env, err)
	}
}

func TestMistakesHaveTheirPlace(t *testing.T) {
	for _, c := range [][3]string{
		{"replicas: 3", "replicas: 51", "f:1: "},
		{"replicas: 3", "replicas: many", "f:6: this value has the wrong type"},
		{"value: a}", "value: 1}", "f:14: Kubernetes wants a string"},
		{"{name: kv}", "{name: ../kv}", "f:1: "},
		{"replicas: 3", "replicas: {{ .Values.n }}", "f:6: this is a template"},
	} {
		if _, err := Parse("f", []byte(strings.Replace(set, c[0], c[1], 1))); err == nil || !strings.HasPrefix(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestVariablesHaveLimits(t *testing.T) {
	with := func(variables string) (*Manifest, error) {
		return Parse("f", []byte(strings.Replace(set, "env: [", "env: ["+variables, 1)))
	}
	if _, err := with(strings.Repeat("{name: X, value: x}, ", maxVariables)); err == nil || !strings.Contains(err.Error(), "limit of 1000 variables") {
		t.Errorf("too many variables: got %v", err)
	}
	m, err := with("{name: X, value: x}, " + strings.Repeat(`{name: X, value: "$(X)$(X)"}, `, 64))
	if err == nil {
		w := m.Where(m.AllPods()[0])
		_, err = w.Env(w.Member())
	}
	if err == nil || !strings.Contains(err.Error(), "limit of 128 KiB") {
		t.Errorf("a variable that doubles: got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(set + "        volumeMounts: [{name: v, mountPath: /v}]\n      volumes: [{name: v, secret: {secretName: s}}]\n---\nkind: Secret\nmetadata: {name: s}\ndata: {k: eA==}\n")
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Parse("f", []byte(text))
		if err != nil {
			return
		}
		m.Gaps()
		m.KeepEtcd()
		if pods := m.AllPods(); len(pods) > MaxPods {
			t.Errorf("there are %d pods", len(pods))
		}
	})
}
