package fakedns

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseRecord(t *testing.T) {
	for text, want := range map[string]string{
		"N1.test a 10.0.0.1":          "n1.test. 300 IN A 10.0.0.1",
		"  n1.test. IN 1m A 10.0.0.1": "n1.test. 60 IN A 10.0.0.1",
		"_s._tcp.t SRV 0 0 2380 n1.t": "_s._tcp.t. 300 IN SRV 0 0 2380 n1.t.",
		`a TXT "b; c"`:                `a. 300 IN TXT "b; c"`,
	} {
		if got, err := ParseRecord(text); err != nil || got.String() != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"":                           "no type and data",
		"n1.test A":                  "no data",
		"n1.test A 10.0.0":           "not an IPv4 address",
		"n1.test A fd00::1":          "not an IPv4 address",
		"n1.test 10.0.0.1":           "neither a record type nor a TTL",
		"n1.test SRV 2380 n1.test":   "bad SRV",
		"n1.test CH TXT x":           "only IN",
		"a A 10.0.0.1\nb A 10.0.0.2": "not a single record",
	} {
		if _, err := ParseRecord(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

const digOutput = `core@ip-10-0-0-7 ~ $ dig www.example.test

; <<>> DiG 9.18 <<>> www.example.test
;; flags: qr aa rd; QUERY: 1, ANSWER: 2
;; QUESTION SECTION:
;www.example.test.		IN	A

;; ANSWER SECTION:
www.example.test.	300	IN	CNAME	n1.example.test.
n1.example.test.	300	IN	A	10.0.0.1

;; MSG SIZE  rcvd: 76
core@ip-10-0-0-7 ~ $
`

func zoneForms() map[string]string {
	const relative = "www CNAME n1\nn1 A 10.0.0.1"
	return map[string]string{
		"origin":          "$ORIGIN example.test.\n" + relative,
		"windows":         "\ufeff$origin example.test.\r\nWWW cname n1\r\nn1\tin a 10.0.0.1\r\n",
		"complete":        "# a note\nwww.example.test CNAME n1.example.test\nn1.example.test A 10.0.0.1",
		"indented":        "    $ORIGIN example.test.\n    www CNAME n1\n    n1 A 10.0.0.1",
		"soa":             "example.test. IN SOA ns me (\n 1 ; serial\n 2 3 4 5 )\n" + relative,
		"db.example.test": "@ SOA ns me 1 2 3 4 5\n" + relative,
		"dig":             digOutput,
		"short":           "[me@box ~]$ dig @10.0.0.2 +short www.example.test\nn1.example.test.\n10.0.0.1\n",
		"no prompt":       "dig +noall +answer www.example.test\nwww.example.test. 300 IN CNAME n1.example.test.\nn1.example.test. 300 IN A 10.0.0.1",
	}
}

func TestParseZone(t *testing.T) {
	const want = "[www.example.test. 300 IN CNAME n1.example.test. n1.example.test. 300 IN A 10.0.0.1]"
	for name, text := range zoneForms() {
		got, err := ParseZone(name, []byte(text))
		if err != nil || len(got) < 2 || fmt.Sprint(got[len(got)-2:]) != want {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestParseZoneErrors(t *testing.T) {
	for text, want := range map[string]string{
		"a A 10.0.0.1\n\nb A 10.0.0\nc A 10.0.0.3": "z:3: not an IPv4 address",
		"a A 10.0.0.1\nb A\nc A 10.0.0.3":          "z:2: no data",
		"a A 10.0.0.1\nb CH TXT x\nc A 10.0.0.3":   "z:2: class CH",
		"a A 10.0.0.1\nb A":                        "z:2: no data",
		"; note\n@ NS ns":                          `z:2: "@" stands for`,
		"$INCLUDE other.zone":                      "z:1: $INCLUDE directive not allowed",
		";; no servers could be reached":           "z:1: no records",
		"\n$GENERATE 0-60000 h$ A 10.0.0.1":        "z:2: more than 50000",
	} {
		if _, err := ParseZone("z", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParseZone(f *testing.F) {
	for _, text := range zoneForms() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		records, _ := ParseZone("z", []byte(text))
		for _, r := range records {
			if err := New(Options{}).Add(r); err != nil {
				t.Errorf("a parsed record cannot be added: %v", err)
			}
		}
	})
}

func FuzzParseRecord(f *testing.F) {
	f.Add("_s._tcp.t 60 IN SRV 0 0 2380 n1.t")
	f.Add(`*.t TXT "a\"b" c`)
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := ParseRecord(text); err == nil {
			if again, err := ParseRecord(r.String()); err != nil || again != r {
				t.Errorf("%q reads back as %q, %v", r, again, err)
			}
		}
	})
}

func TestReverseZoneNeedsItsOrigin(t *testing.T) {
	const record = "11 PTR n1.example.test."
	for _, text := range []string{"@ SOA ns.test. me.test. 1 2 3 4 5\n" + record, record} {
		if got, err := ParseZone("db.10.0.0", []byte(text)); err == nil || !strings.Contains(err.Error(), "$ORIGIN 0.0.10.in-addr.arpa.") {
			t.Errorf("%s\ngot %v, %v", text, got, err)
		}
	}
	got, err := ParseZone("db.10.0.0", []byte("$ORIGIN 0.0.10.in-addr.arpa.\n"+record))
	if err != nil || !strings.HasPrefix(fmt.Sprint(got), "[11.0.0.10.in-addr.arpa.") {
		t.Errorf("got %v, %v", got, err)
	}
}
