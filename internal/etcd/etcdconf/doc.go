// Package etcdconf is the one model of how an etcd is configured.
//
// A setting has one name here, that of its flag without dashes, and reaches etcd in one
// of three ways:
//
//	--peer-cert-file=a.crt                        a flag
//	ETCD_PEER_CERT_FILE=a.crt                     a variable, see [EnvName]
//	peer-transport-security: {cert-file: a.crt}   a key of the YAML file, see [ParseFile]
//
// etcd takes a setting from its flag or from its variable, and refuses both at once. With
// --config-file it ignores all other flags and variables, and reads only the file.
//
// A [Launch] is what a process is started with, and [Read] turns that into the [Config]
// that etcd will see. Config.Get returns a setting as it was given; the other methods
// add etcd's defaults. To change a setting, use Launch.Set, or [SetInFile] if the
// Config is FromFile. A [Version] knows which release has which flag, and [EmbedFlags]
// describes the configuration of an embedded etcd in the same terms.
//
// The package does not know whether a launch came from a scenario, a unit, a manifest
// or a log, and it opens no file by itself. It does not judge a configuration: etcd says
// what is wrong with one. It imports nothing of etcd, so it serves every release.
package etcdconf
