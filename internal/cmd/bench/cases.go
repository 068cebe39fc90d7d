package main

import (
	"fmt"
	"strings"
)

// booted is a cluster that has formed by SRV discovery.
func booted(options string, members int) string {
	var hosts string
	for i := range members {
		hosts += fmt.Sprint(" n", i+1)
	}
	return "cluster -srv " + options + hosts + "\nstart" + hosts + "\neventually healthy n1\nfill n1 1\n"
}

func idle(members int, d string) string { return booted("", members) + "sleep " + d + "\nhealthy n1\n" }

func restarts(n int) string {
	return booted("", 3) + strings.Repeat("crash n1\nstart n1\neventually healthy n1\n", n)
}

type benchCase struct{ name, scenario string }

// smallCases go by the names that the prototype has for them.
func smallCases() []benchCase {
	return []benchCase{
		{"boot", booted("", 3) + "members\n"},
		{"spread", "cluster -srv n1 n2 n3\nanytime start n1\nanytime start n2\nanytime start n3\nsettle\neventually members -voters=n1,n2,n3\n"},
		{"tls", booted("-tls", 6) + "members\n"},
		{"learner", `cluster n1
host n2 10.0.0.12
start n1
eventually member add -learner n2
when n2 'starting an etcd server' shutdown n1
start n2
settle
eventually exited n2
start n1
eventually members -count=2
`},
		{"promote", `cluster n1
host n2 10.0.0.12
host n3 10.0.0.13
start n1
eventually healthy n1
join n2 n3
eventually member remove n2
shutdown n1
start n1
eventually members -voters=n1,n3
`},
		{"chaos", booted("", 3) + strings.Repeat(`crash n1
sleep 2s
start n1
eventually healthy n1
shutdown n2
sleep 2s
start n2
eventually healthy n2
pause n3
sleep 3s
resume n3
`, 2)},
	}
}
