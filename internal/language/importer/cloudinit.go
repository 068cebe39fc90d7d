package importer

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A cloudConfig is a #cloud-config of cloud-init, or of CoreOS.
type cloudConfig struct {
	Hostname, FQDN  string
	WriteFiles      []cloudFile `yaml:"write_files"`
	OldWriteFiles   []cloudFile `yaml:"write-files"`
	Bootcmd, Runcmd []cloudCommand
	Packages        []cloudCommand // a name, or a name and a version
	CoreOS          struct {
		Etcd, Etcd2 map[string]string
		Units       []struct {
			Name, Content string
			Mask          bool
			DropIns       []struct{ Name, Content string } `yaml:"drop-ins"`
		}
	}
}

type cloudFile struct {
	Path, Content, Encoding string
	Append                  bool
	Source                  struct{ URI string }
}

// A cloudCommand is a line for the shell. In the file it may be a list of words.
type cloudCommand string

func (c *cloudCommand) UnmarshalYAML(node *yaml.Node) error {
	var words []string
	if node.Kind != yaml.SequenceNode || node.Decode(&words) != nil {
		*c = cloudCommand(node.Value)
		return nil
	}
	if len(words) == 3 && strings.HasSuffix(words[0], "sh") && strings.HasSuffix(words[1], "c") {
		*c = cloudCommand(words[2])
		return nil
	}
	for _, word := range words {
		*c += cloudCommand("'" + strings.ReplaceAll(word, "'", `'\''`) + "' ")
	}
	return nil
}

func (b *bundle) readCloudInit(text string) error {
	var config cloudConfig
	if err := b.decode(text, &config); err != nil {
		return err
	}
	if b.hostname = cmp.Or(config.Hostname, config.FQDN); config.CoreOS.Etcd["peer-addr"] != "" {
		return fmt.Errorf("%s: coreos.etcd configures etcd 0.4, which has nothing in common with etcd 3; import a file for a later one", b.from.path)
	}
	for _, file := range slices.Concat(config.WriteFiles, config.OldWriteFiles) {
		content, err := file.read()
		if err != nil {
			return fmt.Errorf("%s: the content of %s is not in the encoding %s: %w", b.from.path, file.Path, file.Encoding, err)
		}
		if file.Source.URI != "" {
			b.noteElsewhere(file.Path)
		}
		if err := b.write(file.Path, content, file.Append); err != nil {
			return err
		}
	}
	if err := b.readCoreOS(config); err != nil {
		return err
	}
	if err := b.readPackages(config.Packages); err != nil {
		return err
	}
	var script strings.Builder
	for _, command := range slices.Concat(config.Bootcmd, config.Runcmd) {
		script.WriteString(string(command) + "\n")
	}
	return b.readScript("/etc/cloud/runcmd", script.String())
}

func (b *bundle) readCoreOS(config cloudConfig) error {
	for _, unit := range config.CoreOS.Units {
		var dropIns []unitText
		for _, dropIn := range unit.DropIns {
			dropIns = append(dropIns, unitText{Name: dropIn.Name, Contents: dropIn.Content})
		}
		if unit.Mask {
			continue
		}
		if err := b.writeUnit(unitText{Name: unit.Name, Contents: unit.Content}, dropIns); err != nil {
			return err
		}
	}
	if config.CoreOS.Etcd2 == nil {
		return nil
	}
	if b.release = "v2.3"; config.CoreOS.Etcd2["name"] == "" {
		config.CoreOS.Etcd2["name"] = platformName // the machine's ID
	}
	return b.writeSettings("etcd2.service", config.CoreOS.Etcd2)
}

// readPackages notes the release of etcd's package. Unless a file configures it, it starts with its defaults.
func (b *bundle) readPackages(packages []cloudCommand) error {
	for _, entry := range packages {
		words := strings.FieldsFunc(string(entry), func(r rune) bool { return strings.ContainsRune("' =", r) })
		if len(words) == 0 || words[0] != "etcd" && words[0] != "etcd-server" {
			continue
		}
		if len(words) > 1 {
			b.release = parseRelease(words[1])
		}
		if b.release == "" {
			b.notes.guess("the package %s, whose release the files do not name, behaves like the run's etcd; choose one with --etcd", words[0])
		}
		if !slices.ContainsFunc(b.files, func(f bundled) bool { return strings.Contains(f.path, "etcd") }) && !strings.Contains(b.from.text, "ETCD_") {
			return b.write("/etc/default/etcd", "ETCD_NAME="+platformName+"\n", false)
		}
	}
	return nil
}

func (f cloudFile) read() (string, error) {
	data, encoding := []byte(f.Content), strings.ToLower(f.Encoding)
	var err error
	if strings.Contains(encoding, "64") {
		data, err = base64.StdEncoding.DecodeString(strings.Join(strings.Fields(f.Content), ""))
	}
	if err == nil && strings.HasPrefix(encoding, "gz") {
		data, err = gunzip(data)
	}
	return string(data), err
}

func (b *bundle) readScript(name, text string) error { return b.write(name, text, false) }
