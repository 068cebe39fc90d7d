package importer

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"

	"go.yaml.in/yaml/v3"
)

// An ignition is a configuration of Ignition, or the Butane or Container Linux Config that
// one is made from. They differ in little but how a file's content is given.
type ignition struct {
	Ignition struct {
		Config struct {
			Merge, Append []resource
			Replace       resource
		}
	}
	Storage struct {
		Files []struct {
			Path     string
			Contents resource
			Append   appended
		}
		Trees []struct{ Local string }
	}
	Systemd struct {
		Units []struct {
			unitText        `yaml:",inline"`
			Enabled, Enable bool
			Mask            bool
			Dropins         []unitText
		}
	}
	Etcd map[string]string // of a Container Linux Config
}

type unitText struct {
	Name, Contents string
	Local          string `yaml:"contents_local"`
}

// A resource is where a file's content comes from.
type resource struct {
	Inline, Source, Local, Compression string
	Remote                             struct{ URL string }
}

// appended are the resources that follow a file's content. Old versions have a switch in their place.
type appended []resource

func (a *appended) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return nil
	}
	return node.Decode((*[]resource)(a))
}

func (b *bundle) readIgnition(text string) error {
	var config ignition
	if err := b.decode(text, &config); err != nil {
		return err
	}
	if more := config.Ignition.Config; len(more.Merge)+len(more.Append) > 0 || more.Replace.Source != "" || len(config.Storage.Trees) > 0 {
		b.notes.leftOut("the further configurations and trees that %s names; import those too", b.from.path)
	}
	for _, file := range config.Storage.Files {
		for i, r := range append([]resource{file.Contents}, file.Append...) {
			content, err := r.read()
			if err != nil {
				return fmt.Errorf("%s: the content of %s is damaged: %w", b.from.path, file.Path, err)
			}
			if isElsewhere := r.Local+r.Remote.URL != "" || r.Source != "" && !strings.HasPrefix(r.Source, "data:"); isElsewhere {
				b.noteElsewhere(file.Path)
			} else if err := b.write(file.Path, content, i > 0); err != nil {
				return err
			}
		}
	}
	for _, unit := range config.Systemd.Units {
		if unit.Mask {
			continue
		}
		if isWanted := strings.Count(text, unit.Name) > 1; strings.Contains(unit.Name, "etcd") && unit.Contents != "" && !unit.Enabled && !unit.Enable && !isWanted {
			b.notes.guess("something starts %s, which %s does not enable", unit.Name, b.from.path)
		}
		if err := b.writeUnit(unit.unitText, unit.Dropins); err != nil {
			return err
		}
	}
	if config.Etcd == nil {
		return nil
	}
	if version := config.Etcd["version"]; version != "" {
		config.Etcd["image_tag"] = "v" + version
		delete(config.Etcd, "version")
	}
	return b.writeSettings("etcd-member.service", config.Etcd)
}

func (b *bundle) writeUnit(unit unitText, dropIns []unitText) error {
	for i, part := range append([]unitText{unit}, dropIns...) {
		name := unitDir + unit.Name
		if i > 0 {
			name += ".d/" + part.Name
		}
		if part.Local != "" {
			b.noteElsewhere(name)
		}
		if part.Contents != "" {
			if err := b.write(name, part.Contents, false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bundle) noteElsewhere(name string) {
	if strings.Contains(name, "etcd") && !keyName.MatchString(name) && !certName.MatchString(name) && !strings.HasSuffix(name, ".pem") {
		b.notes.leftOut("the content of %s, which %s takes from elsewhere; import that file too if it configures etcd", name, b.from.path)
	}
}

// read returns the content that is in the resource itself.
func (r resource) read() (string, error) {
	rest, isData := strings.CutPrefix(r.Source, "data:")
	if !isData {
		return r.Inline, nil
	}
	mediaType, encoded, _ := strings.Cut(rest, ",")
	text, err := url.PathUnescape(encoded)
	data := []byte(text)
	if err == nil && strings.HasSuffix(mediaType, ";base64") {
		data, err = base64.StdEncoding.DecodeString(text)
	}
	if err == nil && r.Compression == "gzip" {
		data, err = gunzip(data)
	}
	return string(data), err
}
