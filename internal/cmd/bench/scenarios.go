package main

import (
	"fmt"
	"strings"
)

// booted is a cluster that has formed by SRV discovery.
func booted(members int) string {
	var hosts string
	for i := range members {
		hosts += fmt.Sprint(" n", i+1)
	}
	return "cluster -srv" + hosts + "\nstart" + hosts + "\neventually healthy n1\nfill n1 1\n"
}

func idle(members int, d string) string { return booted(members) + "sleep " + d + "\nhealthy n1\n" }

func restarts(n int) string {
	return booted(3) + strings.Repeat("crash n1\nstart n1\neventually healthy n1\n", n)
}
