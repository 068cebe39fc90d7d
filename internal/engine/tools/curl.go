package tools

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
)

// The exit codes of the real curl.
const (
	curlUsage      = 2
	curlBadURL     = 3
	curlNoHost     = 6
	curlNoConnect  = 7
	curlHTTPError  = 22
	curlWriteError = 23
	curlReadError  = 26
	curlTimeout    = 28
	curlReceive    = 56
	curlBadCert    = 58
	curlUntrusted  = 60
)

// curl makes one HTTP request, with the options that etcd's manual and bug reports use.
func curl(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	o, err := parseCurl(args)
	if err != nil {
		fmt.Fprintf(stderr, "curl: %v\n", err)
		return curlUsage
	}
	code, err := o.fetch(stdin, stdout, stderr)
	if err != nil {
		fmt.Fprintf(stderr, "curl: (%d) %v\n", code, err)
	}
	return code
}

func (o *curlOptions) fetch(stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	status := 0
	defer func() { fmt.Fprint(stdout, o.writeOutFor(status)) }()
	body, err := o.body(stdin)
	if err != nil {
		return curlReadError, err
	}
	req, err := o.request(body)
	if err != nil {
		return curlBadURL, err
	}
	client, err := o.client()
	if err != nil {
		return curlBadCert, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return curlCode(err), err
	}
	defer resp.Body.Close()
	status = resp.StatusCode
	if o.verbose {
		fmt.Fprintf(stderr, "> %s %s HTTP/1.1\n", req.Method, req.URL.RequestURI())
		for line := range strings.Lines(head(resp)) {
			fmt.Fprint(stderr, "< ", line)
		}
	}
	refused := status >= http.StatusBadRequest
	if !refused || !o.fail {
		if code, err := o.save(resp, stdout); err != nil {
			return code, err
		}
	}
	if refused && (o.fail || o.failWithBody) {
		return curlHTTPError, errors.New("The requested URL returned error: " + strconv.Itoa(status))
	}
	return 0, nil
}

// head returns the status line and the headers, with the empty line after them.
func head(resp *http.Response) string {
	var headers strings.Builder
	_ = resp.Header.Write(&headers) // a Builder does not fail
	return fmt.Sprintf("%s %s\n%s\n", resp.Proto, resp.Status, strings.ReplaceAll(headers.String(), "\r", ""))
}

func (o *curlOptions) save(resp *http.Response, out io.Writer) (int, error) {
	switch o.output {
	case "", "-":
	case "/dev/null":
		out = io.Discard
	default:
		file, err := os.Create(o.output)
		if err != nil {
			return curlWriteError, err
		}
		defer file.Close()
		out = file
	}
	if o.include || o.head {
		fmt.Fprint(out, head(resp))
	}
	if _, err := io.Copy(out, resp.Body); err != nil {
		return curlCode(err), err
	}
	return 0, nil
}

func (o *curlOptions) body(stdin io.Reader) (string, error) {
	var parts []string
	for _, part := range o.data {
		data, err := []byte(part.text), error(nil)
		switch name, isFile := strings.CutPrefix(part.text, "@"); {
		case !isFile || part.raw:
		case name == "-":
			data, err = io.ReadAll(stdin)
		default:
			data, err = os.ReadFile(name)
		}
		if err != nil {
			return "", err
		}
		parts = append(parts, string(data))
	}
	return strings.Join(parts, "&"), nil
}

func (o *curlOptions) request(body string) (*http.Request, error) {
	method := o.method
	if method == "" && o.data != nil {
		method = http.MethodPost
	}
	if method == "" && o.head {
		method = http.MethodHead
	}
	req, err := http.NewRequest(method, o.url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	if o.data != nil {
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if o.json {
		req.Header.Set("Content-Type", "application/json")
		req.Header.Set("Accept", "application/json")
	}
	if o.agent != "" {
		req.Header.Set("User-Agent", o.agent)
	}
	if o.user != "" {
		user, password, _ := strings.Cut(o.user, ":")
		req.SetBasicAuth(user, password)
	}
	for _, header := range o.headers {
		name, value, _ := strings.Cut(header, ":")
		req.Header.Set(name, strings.TrimSpace(value))
	}
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	return req, nil
}

func (o *curlOptions) client() (*http.Client, error) {
	config := &tls.Config{InsecureSkipVerify: o.insecure, MinVersion: o.minTLS, MaxVersion: o.maxTLS}
	if o.cacert != "" {
		roots, err := os.ReadFile(o.cacert)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(roots) {
			return nil, fmt.Errorf("%s holds no certificate", o.cacert)
		}
	}
	if o.cert != "" {
		key := o.key
		if key == "" {
			key = o.cert
		}
		pair, err := tls.LoadX509KeyPair(o.cert, key)
		if err != nil {
			return nil, err
		}
		// Like curl, present it even if the server asks for another authority's.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	dialer := &net.Dialer{Timeout: seconds(o.connectTimeout)}
	dial := func(ctx context.Context, network, addr string) (net.Conn, error) {
		return dialer.DialContext(ctx, network+o.family, cmp.Or(o.resolve[addr], addr))
	}
	client := &http.Client{
		Timeout:   seconds(o.maxTime),
		Transport: &http.Transport{DialContext: dial, TLSClientConfig: config, DisableKeepAlives: true, DisableCompression: true},
	}
	if !o.follow {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	return client, nil
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func curlCode(err error) int {
	var (
		lookup    *net.DNSError
		untrusted *tls.CertificateVerificationError
		op        *net.OpError
	)
	switch {
	case errors.As(err, &lookup):
		return curlNoHost
	case os.IsTimeout(err):
		return curlTimeout
	case errors.As(err, &untrusted):
		return curlUntrusted
	case errors.As(err, &op) && op.Op == "dial":
		return curlNoConnect
	}
	return curlReceive
}
