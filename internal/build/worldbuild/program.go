package worldbuild

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/etcdsim/etcdsim"
	"github.com/etcdsim/etcdsim/internal/build/buildcache"
	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
	"github.com/etcdsim/etcdsim/internal/build/gotool"
	"github.com/etcdsim/etcdsim/internal/build/modpatch"
	"github.com/etcdsim/etcdsim/internal/build/overlay"
	"github.com/etcdsim/etcdsim/internal/engine/machine"
)

// A Program is a user's main package. It is built in its own module, which need not know of
// etcdsim and is not written to.
type Program struct {
	Name, Dir string
	Options
}

// An InputError says that what the user asked to have built cannot be.
type InputError string

func (e InputError) Error() string { return string(e) }

// Check refuses a directory that holds no Go, without a build.
func (p Program) Check() error {
	entries, err := os.ReadDir(p.Dir)
	if err != nil {
		return InputError(fmt.Sprintf("the program %s: %v; name the directory of its package main", p.Name, err))
	}
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) == ".go" }) {
		return InputError(fmt.Sprintf("the program %s: %s holds no Go file; name the directory of its package main, "+
			"such as cmd/%[1]s in its module", p.Name, p.Dir))
	}
	return nil
}

// GetProgram returns the path of the program's binary, which it builds unless that is cached.
func GetProgram(ctx context.Context, p Program, progress func(string)) (string, error) {
	if err := p.Check(); err != nil {
		return "", err
	}
	cache, err := buildcache.Open()
	if err != nil {
		return "", err
	}
	tools, err := findToolchain(ctx)
	if err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp("", "etcdsim-program-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	w, err := emptyWorkspace(Spec{Options: p.Options}, tools, scratch, gotool.NewMeter(progress))
	if err != nil {
		return "", err
	}
	b := programBuild{workspace: w}
	name, err := b.survey(ctx, p.Dir)
	if err == nil {
		_, err = cache.Fill(ctx, name, func(_, out string) error {
			progress("building the program " + p.Name + " from " + p.Dir)
			return b.build(ctx, filepath.Join(out, "program"))
		})
	}
	if failed, ok := errors.AsType[*gotool.Error](err); ok && machine.AdviceIn(failed.Stderr) == "" {
		err = InputError(b.blameCgo(ctx) + strings.TrimSpace(failed.Stderr))
	}
	if err != nil {
		return "", fmt.Errorf("building the program %s from %s: %w", p.Name, p.Dir, err)
	}
	return filepath.Join(cache.Path(name), "program"), nil
}

type programBuild struct {
	*workspace
	packages    []listedPackage // the program's own is last
	moduleCache string
}

// survey lists the program's packages, and returns a name that changes with any of them.
func (b *programBuild) survey(ctx context.Context, dir string) (name string, err error) {
	if b.dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	// Without -mod=mod, the go command heeds a vendor directory and leaves go.mod alone.
	b.pkg, b.flags, b.env = ".", []string{"-tags=" + worldTags}, []string{"GOFLAGS=-trimpath -buildvcs=false", "GOWORK=" + os.Getenv("GOWORK")}
	if b.packages, err = b.list(ctx, b.pkg); err != nil {
		return "", err
	}
	main := b.packages[len(b.packages)-1]
	if main.Name != "main" {
		return "", InputError(fmt.Sprintf("it is package %s; name the directory of a package main", main.Name))
	}
	moduleCache, err := b.tool().Run(ctx, "env", "GOMODCACHE")
	if err != nil {
		return "", err
	}
	b.moduleCache = strings.TrimSpace(moduleCache) + string(filepath.Separator)
	sources, err := etcdmod.HashSources(etcdsim.Sources())
	digest := xxhash.New()
	fmt.Fprintln(digest, sources, b.target.GoVersion, b.spec.Options)
	for _, pkg := range b.packages {
		err = errors.Join(err, b.hashPackage(digest, pkg))
	}
	return fmt.Sprintf("program-%016x", digest.Sum64()), err
}

func (b *programBuild) hashPackage(digest io.Writer, pkg listedPackage) error {
	if pkg.Standard {
		return nil
	}
	if rest, released := strings.CutPrefix(pkg.Dir, b.moduleCache); released {
		fmt.Fprintln(digest, rest)
		return nil
	}
	for _, name := range slices.Concat(pkg.GoFiles, pkg.SFiles, pkg.EmbedFiles) {
		data, err := os.ReadFile(filepath.Join(pkg.Dir, name))
		if err != nil {
			return err
		}
		fmt.Fprintln(digest, pkg.ImportPath, name, xxhash.Sum64(data))
	}
	goMod, _ := os.ReadFile(pkg.Module.GoMod) // a vendored module has none
	_, err := digest.Write(goMod)
	return err
}

// The import paths of the copies of etcdsim's packages that a program gets. They lie in Go's
// own tree, so that the program's module needs no new requirement.
const (
	guestCopy = "etcdsim/lockstep"
	flagsCopy = "etcdsim/etcdconf"
)

func (b *programBuild) build(ctx context.Context, binary string) error {
	files, err := overlay.Std(b.target)
	if err != nil {
		return err
	}
	b.guestPackage = guestCopy
	files[filepath.Join(b.packages[len(b.packages)-1].Dir, "etcdsim_guest.go")] = fmt.Sprintf("package main\n\nimport _ %q\n", guestCopy)
	err = errors.Join(b.copyOwn(files, lockstepDir+"/*.go", guestCopy), b.patchUsersCode(ctx, files), b.watchEmbed(files))
	if err != nil {
		return err
	}
	if err := b.useOverlay(files); err != nil {
		return err
	}
	return b.compile(ctx, binary)
}

func (b *programBuild) copyOwn(files overlay.Files, pattern, importPath string) error {
	names, err := fs.Glob(etcdsim.Sources(), pattern)
	for _, name := range names {
		if data, readErr := fs.ReadFile(etcdsim.Sources(), name); !strings.HasSuffix(name, "_test.go") {
			files[filepath.Join(b.target.GOROOT, "src", importPath, filepath.Base(name))], err = string(data), errors.Join(err, readErr)
		}
	}
	return err
}

// watchEmbed lets the harness hear of an etcd that the program starts inside itself.
func (b *programBuild) watchEmbed(files overlay.Files) (err error) {
	at := slices.IndexFunc(b.packages, func(pkg listedPackage) bool {
		return pkg.Name == "embed" && strings.HasPrefix(pkg.ImportPath, "go.etcd.io/etcd/")
	})
	if at < 0 {
		return nil
	}
	pkg := b.packages[at]
	if strings.HasPrefix(pkg.Dir, b.moduleCache) {
		if pkg.Dir, err = b.linkModule(pkg); err != nil {
			return err
		}
	}
	changed, err := modpatch.WatchEmbedder(b.target, pkg.Dir, files, guestCopy, flagsCopy)
	maps.Copy(files, changed)
	return errors.Join(err, b.copyOwn(files, "internal/etcd/etcdconf/embed.go", flagsCopy))
}

// linkModule has the build find a package's module through a link, and returns where the package then is.
func (b *programBuild) linkModule(pkg listedPackage) (dir string, err error) {
	link, err := b.link(pkg.Module.Dir, "linked")
	if err != nil {
		return "", err
	}
	goMod := b.packages[len(b.packages)-1].Module.GoMod
	sums, _ := os.ReadFile(strings.TrimSuffix(goMod, ".mod") + ".sum") // the go command says if one is missing
	// No other go.mod can be used within a go.work.
	b.flags, b.env = append(b.flags, "-modfile="+b.goModPath(), "-mod=mod"), append(b.env, "GOWORK=off")
	return link + strings.TrimPrefix(pkg.Dir, pkg.Module.Dir), errors.Join(
		b.replaceModules(goMod, map[string]string{pkg.Module.Path: link}), writeFile(strings.TrimSuffix(b.goModPath(), ".mod")+".sum", sums))
}

// blameCgo names the packages that would use cgo, for a build that has failed.
func (b *programBuild) blameCgo(ctx context.Context) string {
	b.env = append(b.env, "CGO_ENABLED=1")
	packages, _ := b.list(ctx, "-e", b.pkg) // the build's own error follows anyway
	var users []string
	for _, pkg := range packages {
		if !pkg.Standard && len(pkg.CgoFiles) > 0 {
			users = append(users, pkg.ImportPath)
		}
	}
	if len(users) == 0 {
		return ""
	}
	return fmt.Sprintf("%s uses cgo, which cannot be simulated; leave that code out with a build constraint such as \"//go:build cgo\"\n",
		strings.Join(users, ", "))
}
