package etcddata

import "encoding/json"

// Versions are what a database says of releases. Each is such as "3.6.0", or "" if it is not set.
type Versions struct {
	Cluster   string
	Storage   string // from 3.6 on
	Downgrade string // the target of one that is under way
}

// read takes in a pair of the bucket "cluster".
func (v *Versions) read(key, value []byte) {
	switch string(key) {
	case "clusterVersion":
		v.Cluster = string(value)
	case "downgrade":
		var downgrade struct {
			Target  string `json:"target-version"`
			Enabled bool   `json:"enabled"`
		}
		if json.Unmarshal(value, &downgrade) == nil && downgrade.Enabled {
			v.Downgrade = downgrade.Target
		}
	}
}
