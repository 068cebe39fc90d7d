// Package compose loads a Compose project with the library that Compose itself uses. It
// reads only the files that it is handed, and knows nothing of etcd.
package compose

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/types"
	"github.com/sirupsen/logrus"
	"go.yaml.in/yaml/v3"
)

// A File is a Compose file or an environment file.
type File struct{ Path, Text string }

// A Finder returns the file at a path, if it may be read.
type Finder func(path string) (File, bool)

// A Project is what "docker compose up" would be given.
type Project struct {
	Dir      string                         // that of its first file; relative paths start here
	Services map[string]types.ServiceConfig // in any profile
	Networks types.Networks
	Volumes  types.Volumes
	Configs  types.Configs
	Secrets  types.Secrets
	Profiles []string // those of COMPOSE_PROFILES
	Legacy   bool     // it has the first format, without "services"
	Absent   []string // included files that could not be found

	env   types.Mapping
	gaps  gaps
	texts map[string]string // each service before its variables were replaced
}

// maxIncludes bounds the depth of "include", and so ends a cycle.
const maxIncludes = 5

// Load merges files in order, with the variables of the .env beside the first.
func Load(files []File, find Finder) (*Project, error) {
	logrus.SetOutput(io.Discard) // the library's warnings quote values, which may be secrets
	return load(files, find, types.Mapping{}, 0)
}

func load(files []File, find Finder, outer types.Mapping, depth int) (*Project, error) {
	p := &Project{Dir: path.Dir(files[0].Path), env: types.Mapping{}, texts: map[string]string{}}
	if dotEnv, ok := find(path.Join(p.Dir, ".env")); ok {
		env, err := p.ReadEnv(dotEnv, "")
		if err != nil {
			return nil, err
		}
		p.env = env
	}
	maps.Copy(p.env, outer)
	p.Profiles = strings.FieldsFunc(p.env["COMPOSE_PROFILES"], func(r rune) bool { return r == ',' || r == ' ' })
	var configs []types.ConfigFile
	var includes [][]string
	for _, f := range files {
		config, included, err := p.survey(f)
		if err != nil {
			return nil, err
		}
		configs, includes = append(configs, config), append(includes, included...)
	}
	// A service may depend on one of an included file, which the library does not see.
	if err := p.merge(configs, find, len(includes) == 0 && depth == 0); err != nil {
		return nil, p.explain(files[0].Path, err)
	}
	for _, paths := range includes {
		if depth == maxIncludes || len(includes) > 20 {
			return nil, fmt.Errorf("%s: include goes in a circle, more than %d deep, or to more than 20 files", files[0].Path, maxIncludes)
		}
		if err := p.include(paths, find, depth); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// survey reads what the library does not report: the services as written, and the includes.
func (p *Project) survey(f File) (_ types.ConfigFile, includes [][]string, _ error) {
	config := types.ConfigFile{Filename: f.Path, Content: []byte(f.Text)}
	var doc map[string]any
	if err := yaml.Unmarshal(config.Content, &doc); err != nil {
		return config, nil, &YAMLError{f.Path, err}
	}
	services, hasServices := doc["services"].(map[string]any)
	items, hasIncludes := doc["include"].([]any)
	if _, hasVersion := doc["version"]; !hasServices && !hasIncludes && !hasVersion {
		p.Legacy, services = true, modernize(doc)
		config.Config = map[string]any{"services": services}
	}
	for name, service := range services {
		p.texts[name] += fmt.Sprintln(service)
	}
	for _, item := range items {
		if long, ok := item.(map[string]any); ok {
			item = long["path"]
		}
		list, isList := item.([]any)
		if !isList {
			list = []any{item}
		}
		var paths []string
		for _, name := range list {
			expanded, _ := p.substitute(fmt.Sprint(name), p.lookup) // a bad path is reported as absent
			paths = append(paths, path.Join(p.Dir, expanded))
		}
		includes = append(includes, paths)
	}
	return config, includes, nil
}

// modernize gives the services of the first format today's keys.
func modernize(services map[string]any) map[string]any {
	for _, value := range services {
		service, ok := value.(map[string]any)
		if !ok {
			continue
		}
		if service["network_mode"] = service["net"]; service["net"] == nil {
			service["network_mode"] = "bridge"
		}
		for _, key := range []string{"net", "log_driver", "log_opt", "dockerfile", "volume_driver"} {
			delete(service, key)
		}
	}
	return services
}

func (p *Project) merge(configs []types.ConfigFile, find Finder, whole bool) (err error) {
	scratch, err := os.MkdirTemp("", "etcdsim-compose-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	defer func() {
		// The library asserts types in files that it has not validated, such as those of "extends".
		if recover() != nil {
			err = errors.New("a key has a value of the wrong type; \"docker compose config\" may say which")
		}
	}()
	details := types.ConfigDetails{WorkingDir: scratch, ConfigFiles: configs, Environment: p.env}
	project, err := loader.LoadWithContext(context.Background(), details, func(o *loader.Options) {
		o.SetProjectName("project", false)
		o.Interpolate.Substitute = p.substitute
		o.ResourceLoaders = []loader.ResourceLoader{handedFiles{p.Dir, scratch, find}}
		o.Profiles = []string{"*"}
		o.ResolvePaths, o.SkipInclude, o.SkipResolveEnvironment, o.SkipResolveLabels = false, true, true, true
		o.SkipConsistencyCheck = !whole || p.Legacy // the first format declares no volumes
	})
	if err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), scratch, ""))
	}
	p.Services, p.Networks, p.Volumes = project.Services, project.Networks, project.Volumes
	p.Configs, p.Secrets = project.Configs, project.Secrets
	return nil
}

func (p *Project) include(paths []string, find Finder, depth int) error {
	var files []File
	for _, name := range paths {
		f, ok := find(name)
		if !ok {
			p.Absent = append(p.Absent, name)
			return nil
		}
		files = append(files, f)
	}
	if len(files) == 0 {
		return nil
	}
	part, err := load(files, find, p.env, depth+1)
	if err != nil {
		return err
	}
	from, err := filepath.Rel(p.Dir, part.Dir)
	if err != nil {
		return err
	}
	for name, service := range part.Services {
		for i, file := range service.EnvFiles {
			service.EnvFiles[i].Path = path.Join(from, file.Path)
		}
		for i, volume := range service.Volumes {
			if volume.Type == types.VolumeTypeBind && !path.IsAbs(volume.Source) {
				service.Volumes[i].Source = path.Join(from, volume.Source)
			}
		}
		p.texts[name] = part.texts[name]
	}
	p.Services, p.Networks, p.Volumes = union(part.Services, p.Services), union(part.Networks, p.Networks), union(part.Volumes, p.Volumes)
	p.Configs, p.Secrets = union(part.Configs, p.Configs), union(part.Secrets, p.Secrets)
	p.gaps, p.Absent = union(part.gaps, p.gaps), slices.Concat(p.Absent, part.Absent)
	return nil
}

func union[M ~map[string]V, V any](under, over M) M {
	all := M{}
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

// A YAMLError is a file that is not YAML, or no mapping.
type YAMLError struct {
	Path string
	Err  error // the YAML library's
}

// Error returns "PATH: REASON".
func (e *YAMLError) Error() string { return e.Path + ": " + e.Err.Error() }

// handedFiles serves "extends" from copies of the files that may be read.
type handedFiles struct {
	dir, scratch string
	find         Finder
}

func (handedFiles) Accept(string) bool { return true }

func (handedFiles) Dir(name string) string { return path.Dir(name) }

func (h handedFiles) Load(_ context.Context, name string) (string, error) {
	f, ok := h.find(path.Join(h.dir, name))
	if !ok {
		return "", fmt.Errorf("a service extends one in %s; import that file too", name)
	}
	local := filepath.Join(h.scratch, strings.ReplaceAll(f.Path, "/", "_"))
	return local, os.WriteFile(local, []byte(f.Text), 0o600)
}
