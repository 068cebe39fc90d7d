package importer

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
)

// An imageKind says whose image it is, and so what it does before etcd starts.
type imageKind int

const (
	otherImage   imageKind = iota // nothing says that it holds etcd
	namedImage                    // it is called etcd, but somebody else built it
	etcdsImage                    // etcd's own, or that of Kubernetes: no entrypoint
	bitnamiImage                  // see bitnami.go
)

// An image is what a reference such as quay.io/coreos/etcd:v3.5.17 tells.
type image struct {
	ref     string
	kind    imageKind
	release release
	noShell bool // it holds only etcd, etcdctl and etcdutl
}

var (
	etcdsRepository = regexp.MustCompile(`(coreos|etcd-development|etcd-io)[/_.-]etcd$`)
	k8sRepository   = regexp.MustCompile(`(k8s\.io|k8s\.gcr\.io|google[_-]containers)/etcd$`)
	bitnamiTag      = regexp.MustCompile(`-(debian-\d+|ol-\d+|r\d+$)`)
)

func parseImage(ref string) image {
	name, _, _ := strings.Cut(strings.ToLower(strings.TrimPrefix(ref, "docker://")), "@")
	tag := ""
	if i := strings.LastIndex(name, ":"); i > strings.LastIndex(name, "/") {
		name, tag = name[:i], name[i+1:]
	}
	name = strings.TrimSuffix(strings.TrimSuffix(name, "-amd64"), "-arm64")
	img, base := image{ref: ref}, path.Base(name)
	if base != "etcd" && !strings.HasSuffix(base, "-etcd") && !strings.HasSuffix(base, "_etcd") && !strings.HasSuffix(base, ".etcd") {
		return img
	}
	img.kind, img.release = namedImage, parseRelease(tag)
	switch floats := tag == "" || tag == "latest" || tag == "3"; {
	case strings.Contains(name, "bitnami") || strings.HasPrefix(name, "milvusdb/") && bitnamiTag.MatchString(tag):
		if img.kind = bitnamiImage; floats && !strings.Contains(ref, "@") {
			img.release = "v3.6" // the last that Bitnami gave away
		}
	case etcdsRepository.MatchString(name):
		if img.kind = etcdsImage; floats && name == "quay.io/coreos/etcd" && !strings.Contains(ref, "@") {
			img.release = "v3.3" // that tag stopped moving in 2018
		}
		img.noShell = img.release != "" && !img.release.before("v3.5.7")
	case k8sRepository.MatchString(name):
		img.kind = etcdsImage
	}
	return img
}

// entrypoint returns the image's ENTRYPOINT, as far as it is known.
func (img image) entrypoint() []string {
	switch {
	case img.kind == bitnamiImage:
		return []string{bitnamiDir + "/entrypoint.sh"}
	case img.kind == etcdsImage && img.release.before("v3.0.0"):
		return []string{"/etcd"}
	}
	return nil
}

// commandLine returns what a container runs. entrypoint is nil unless it replaces the
// image's, which then drops the image's command too. The result is empty if nothing says what runs.
// If it begins with a flag, no runtime can start it.
func (img image) commandLine(entrypoint, command []string, n *notes) []string {
	if entrypoint != nil {
		return slices.Concat(entrypoint, command)
	}
	switch img.kind {
	case bitnamiImage:
		if len(command) == 0 {
			command = []string{bitnamiDir + "/run.sh"}
		}
	case etcdsImage:
		if len(command) == 0 && img.entrypoint() == nil {
			command = []string{"/usr/local/bin/etcd"}
		}
	case namedImage, otherImage:
		if img.kind == namedImage && (len(command) == 0 || strings.HasPrefix(command[0], "-")) {
			command = append([]string{"etcd"}, command...)
		}
		if img.ref != "" {
			n.guess("the entrypoint of the image %s, which is unknown, only starts etcd; it may add flags or variables, so add those here", img.ref)
		}
	}
	return slices.Concat(img.entrypoint(), command)
}

// A release is a version of etcd such as v3.5.17, or a line of them such as v3.5. It is
// empty if the files do not say.
type release string

var releaseInText = regexp.MustCompile(`^v?([23]\.\d{1,2}(\.\d{1,3})?)($|[-+~_])`)

// parseRelease reads an image's tag or a package's version.
func parseRelease(text string) release {
	if m := releaseInText.FindStringSubmatch(text); m != nil && semver.IsValid("v"+m[1]) {
		return release("v" + m[1])
	}
	return ""
}

// before is false for a release that is unknown. A line counts as its newest release.
func (r release) before(other string) bool {
	return r != "" && semver.Compare(r.newest(), other) < 0
}

func (r release) isExact() bool { return strings.Count(string(r), ".") == 2 }

// newest returns the release itself, or the one that stands for a line.
func (r release) newest() string {
	if r.isExact() {
		return string(r)
	}
	for _, known := range etcdmod.Newest() {
		if semver.MajorMinor(known) == string(r) {
			return known
		}
	}
	return string(r) + ".0"
}

// simulated returns the release that the simulator runs for r, or "" for the run's own.
func (r release) simulated() release {
	switch {
	case r == "":
		return ""
	case r.before(etcdmod.Oldest):
		return release(release("v3.5").newest())
	}
	return release(r.newest())
}

// version writes the lines that make some hosts run a release.
func (p *page) version(hosts string, r release) {
	switch runs := string(r.simulated()); {
	case r == "":
	case r.before(etcdmod.Oldest):
		p.guess(hosts, fmt.Sprintf("etcd %s behaves like %s; the simulator runs nothing before %s", r, runs, etcdmod.Oldest))
		if !r.isExact() {
			p.command("version", hosts, runs)
			return
		}
		p.command("[sim]", "version", hosts, runs)
		p.command("[real]", "version", hosts, string(r))
	case !r.isExact():
		p.guess(hosts, fmt.Sprintf("the release is %s; the files name no exact one", runs))
		fallthrough
	default:
		p.command("version", hosts, runs)
	}
}
