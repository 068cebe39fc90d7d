package tools

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/etcdsim/etcdsim/fakedns"
)

type toolCase struct {
	args string
	code int
	want string // part of what it prints
}

func check(t *testing.T, name string, cases []toolCase) {
	t.Helper()
	program, _ := Lookup(name)
	for _, c := range cases {
		var out strings.Builder
		code := program(strings.Fields(c.args), strings.NewReader("from stdin"), &out, &out)
		if code != c.code || !strings.Contains(out.String(), c.want) {
			t.Errorf("%s %s: got code %d and\n%s\nwant code %d and %q", name, c.args, code, &out, c.code, c.want)
		}
	}
}

func TestDig(t *testing.T) {
	server := fakedns.New(fakedns.Options{})
	defer server.Close()
	for _, text := range []string{"_e._tcp.x.test SRV 0 0 2380 n1.x.test", "1.0.0.10.in-addr.arpa PTR n1.x.test", "big.x.test A 10.0.0.7"} {
		record, err := fakedns.ParseRecord(text)
		if err == nil {
			err = server.Add(record)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := server.Inject(fakedns.Fault{Failure: fakedns.Truncate, Name: "big.x.test"}); err != nil {
		t.Fatal(err)
	}
	addr, err := server.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	at := fmt.Sprintf("@%s -p %d ", addr.Addr(), addr.Port())
	check(t, "dig", []toolCase{
		{at + "+short srv _e._tcp.x.test", 0, "0 0 2380 n1.x.test.\n"},
		{at + "+noall +answer -x 10.0.0.1", 0, "PTR\tn1.x.test."},
		{at + "none.x.test", 0, "status: NXDOMAIN"},
		{at + "big.x.test", 0, "10.0.0.7"},
		{at + "+ignore big.x.test", 0, "ANSWER: 0"},
		{at + "+norec +retry=0 +nocmd -q big.x.test", 0, "10.0.0.7"},
		{at + "+trace x.test", 1, "unknown option +trace"},
		{at, 1, "is not a name"},
	})
}

func FuzzParseDig(f *testing.F) {
	f.Add("@10.0.0.2 -t srv x.test +short +tries=1")
	f.Fuzz(func(t *testing.T, line string) {
		if q, err := parseDig(strings.Fields(line)); err == nil && (q.name == "" || q.tries < 1 || q.timeout <= 0) {
			t.Errorf("%q gives %+v", line, q)
		}
	})
}

func TestCurl(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/down" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s [%s] [%s]", r.Method, r.Header.Get("A"), body)
	})
	plain, secure := httptest.NewServer(handler), httptest.NewTLSServer(handler)
	defer plain.Close()
	defer secure.Close()
	port := plain.URL[strings.LastIndex(plain.URL, ":")+1:]
	check(t, "curl", []toolCase{
		{"-sSL " + plain.URL, 0, "GET [] []"},
		{plain.URL + " -H A:b -d @-", 0, "POST [b] [from stdin]"},
		{"-XPUT -d v " + plain.URL, 0, "PUT [] [v]"},
		{"-i " + plain.URL + "/down", 0, "HTTP/1.1 503 Service Unavailable\n"},
		{"-f -w status=%{http_code} " + plain.URL + "/down", 22, "status=503"},
		{secure.URL, 60, "curl: (60)"},
		{"-k " + secure.URL, 0, "GET"},
		{"--http1.1 -4 --url " + plain.URL, 0, "GET"},
		{"-I " + plain.URL, 0, "200 OK"},
		{"-v -o /dev/null " + plain.URL + "/down", 0, "< HTTP/1.1 503"},
		{"--fail-with-body " + plain.URL + "/down", 22, "GET [] []"},
		{"--data-raw @a --data-binary @- " + plain.URL, 0, "POST [] [@a&from stdin]"},
		{"--json {} " + plain.URL, 0, "POST [] [{}]"},
		{"--resolve x.test:" + port + ":127.0.0.1 x.test:" + port, 0, "GET"},
		{"-k --tlsv1.2 --tls-max 1.2 " + secure.URL, 0, "GET"},
		{"-k --tlsv1.3 --tls-max 1.2 " + secure.URL, 56, "curl: (56)"},
		{"-w status=%{http_code} " + secure.URL, 60, "status=000"},
		{"--socks5 x " + plain.URL, 2, "unknown flag"},
	})
}

func TestClientWantsOpenFirst(t *testing.T) {
	check(t, "client", []toolCase{{"", 2, "first request must be open"}})
}
