package bisect

import (
	"cmp"
	"fmt"

	"github.com/etcdsim/etcdsim/internal/build/etcdmod"
)

// A Release is a final release of etcd 3, whether or not it exists.
type Release struct{ Minor, Patch int }

// ParseRelease reads a name such as "v3.6.3" or "3.6.3".
func ParseRelease(text string) (Release, error) {
	var r Release
	name, _ := etcdmod.ParseRelease(text)
	if _, err := fmt.Sscanf(name, "v3.%d.%d", &r.Minor, &r.Patch); err != nil || r.String() != name {
		return Release{}, fmt.Errorf("%q is not a final release of etcd 3 with three numbers, such as v3.6.3", text)
	}
	return r, nil
}

func (r Release) String() string { return fmt.Sprintf("v3.%d.%d", r.Minor, r.Patch) }

// MarshalText makes the release's name its JSON form.
func (r Release) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// Compare orders releases by number, which is not the order of their dates.
func (r Release) Compare(other Release) int {
	return cmp.Or(cmp.Compare(r.Minor, other.Minor), cmp.Compare(r.Patch, other.Patch))
}
