// Package twonode is an agent that keeps etcd running on two nodes, and a model of
// the cluster manager that calls it. It is ordinary Go, and only its tests know of
// etcdsim. README.md has the rules, what the model leaves out, and what the fuzzer finds.
package twonode
