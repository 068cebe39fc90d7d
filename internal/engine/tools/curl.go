package tools

import (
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

	"github.com/spf13/pflag"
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

type curlOptions struct {
	method, user, output, writeOut  string
	cert, key, cacert               string
	data, headers                   []string
	insecure, fail, include, follow bool
	maxTime, connectTimeout         float64
}

func (o *curlOptions) flags() *pflag.FlagSet {
	fs := pflag.NewFlagSet("curl", pflag.ContinueOnError)
	fs.SetOutput(io.Discard)
	fs.StringVarP(&o.method, "request", "X", "", "the method")
	fs.StringVarP(&o.user, "user", "u", "", "USER:PASSWORD")
	fs.StringVarP(&o.output, "output", "o", "", "write the body to this file")
	fs.StringVarP(&o.writeOut, "write-out", "w", "", "print this at the end; knows %{http_code}")
	fs.StringVarP(&o.cert, "cert", "E", "", "the client's certificate")
	fs.StringVar(&o.key, "key", "", "its key")
	fs.StringVar(&o.cacert, "cacert", "", "the authorities to trust")
	fs.StringArrayVarP(&o.data, "data", "d", nil, "the body, @FILE or @-")
	fs.StringArrayVarP(&o.headers, "header", "H", nil, "NAME: VALUE")
	fs.BoolVarP(&o.insecure, "insecure", "k", false, "do not verify the server")
	fs.BoolVarP(&o.fail, "fail", "f", false, "exit with 22 on a status of 400 or more")
	fs.BoolVarP(&o.include, "include", "i", false, "print the headers too")
	fs.BoolVarP(&o.follow, "location", "L", false, "follow redirects")
	fs.Float64VarP(&o.maxTime, "max-time", "m", 0, "seconds for the whole request")
	fs.Float64Var(&o.connectTimeout, "connect-timeout", 0, "seconds to connect")
	fs.BoolP("silent", "s", false, "ignored")
	fs.BoolP("show-error", "S", false, "ignored")
	fs.BoolP("verbose", "v", false, "ignored")
	fs.BoolP("globoff", "g", false, "ignored")
	return fs
}

// curl makes one HTTP request, with the options that etcd's manual and bug reports use.
func curl(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var o curlOptions
	fs := o.flags()
	err := fs.Parse(args)
	if err == nil && fs.NArg() != 1 {
		err = fmt.Errorf("want one URL, got %d", fs.NArg())
	}
	if err != nil {
		fmt.Fprintf(stderr, "curl: %v\nThis small curl knows:\n%s", err, fs.FlagUsages())
		return curlUsage
	}
	code, err := o.fetch(fs.Arg(0), stdin, stdout)
	if err != nil {
		fmt.Fprintf(stderr, "curl: (%d) %v\n", code, err)
	}
	return code
}

func (o *curlOptions) fetch(url string, stdin io.Reader, stdout io.Writer) (int, error) {
	body, err := o.body(stdin)
	if err != nil {
		return curlReadError, err
	}
	req, err := o.request(url, body)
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
	defer fmt.Fprint(stdout, strings.NewReplacer("%{http_code}", strconv.Itoa(resp.StatusCode), `\n`, "\n").Replace(o.writeOut))
	if o.fail && resp.StatusCode >= http.StatusBadRequest {
		return curlHTTPError, errors.New("The requested URL returned error: " + strconv.Itoa(resp.StatusCode))
	}
	out := stdout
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
	if o.include {
		var head strings.Builder
		_ = resp.Header.Write(&head) // a Builder does not fail
		fmt.Fprintf(out, "%s %s\n%s\n", resp.Proto, resp.Status, strings.ReplaceAll(head.String(), "\r", ""))
	}
	if _, err := io.Copy(out, resp.Body); err != nil {
		return curlCode(err), err
	}
	return 0, nil
}

func (o *curlOptions) body(stdin io.Reader) (string, error) {
	var parts []string
	for _, part := range o.data {
		data, err := []byte(part), error(nil)
		if part == "@-" {
			data, err = io.ReadAll(stdin)
		} else if name, ok := strings.CutPrefix(part, "@"); ok {
			data, err = os.ReadFile(name)
		}
		if err != nil {
			return "", err
		}
		parts = append(parts, string(data))
	}
	return strings.Join(parts, "&"), nil
}

func (o *curlOptions) request(url, body string) (*http.Request, error) {
	if !strings.Contains(url, "://") {
		url = "http://" + url
	}
	method := o.method
	if method == "" && o.data != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	if o.data != nil {
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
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
	config := &tls.Config{InsecureSkipVerify: o.insecure}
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
	client := &http.Client{
		Timeout:   seconds(o.maxTime),
		Transport: &http.Transport{DialContext: dialer.DialContext, TLSClientConfig: config, DisableKeepAlives: true, DisableCompression: true},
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
