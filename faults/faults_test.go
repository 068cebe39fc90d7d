package faults

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestScriptLines(t *testing.T) {
	a, bc := []string{"a"}, []string{"b", "c"}
	for want, fault := range map[string]Fault{
		"net partition a b,c": Partition{From: a, To: bc},
		"net partition -oneway -port=2380 -reject -loss=0.25 a b,c": Partition{a, bc, true, 2380, true, 0.25},
		"net isolate b,c":                  Isolate{bc},
		"net lag a b,c 1m30s":              Lag{a, bc, 90 * time.Second},
		"net reset a b,c":                  Reset{a, bc},
		"net heal":                         NetHeal{},
		"disk slow a 500us":                DiskSlow{a, 500 * time.Microsecond},
		"disk full a":                      DiskFull{a},
		"disk error a":                     DiskError{a},
		"disk heal b,c":                    DiskHeal{bc},
		"clock a +2h":                      Clock{a, 2 * time.Hour},
		"clock a -10m":                     Clock{a, -10 * time.Minute},
		"dns fail drop":                    DNSFail{Mode: Drop},
		"dns fail -for=a refused *.x.test": DNSFail{a, Refused, "*.x.test"},
		"dns delay -for=b,c 10s":           DNSDelay{For: bc, Delay: 10 * time.Second},
		"dns heal":                         DNSHeal{},
	} {
		if got, err := fault.String(), fault.Validate(); got != want || err != nil || !strings.HasPrefix(got, string(fault.Area())+" ") {
			t.Errorf("%#v: got %q in area %s, %v; want %q", fault, got, fault.Area(), err, want)
		}
	}
}

func TestValidate(t *testing.T) {
	a, b := []string{"a"}, []string{"b"}
	for _, fault := range []Fault{
		Partition{From: a}, Partition{From: a, To: a}, Partition{From: a, To: b, Loss: 30}, Partition{From: a, To: b, Loss: math.NaN()},
		Isolate{}, Lag{From: a, To: b}, Reset{To: b}, DiskSlow{a, -1}, DiskFull{}, Clock{}, DNSFail{Mode: "slow"}, DNSDelay{},
	} {
		if fault.Validate() == nil {
			t.Errorf("%#v is accepted", fault)
		}
	}
}
