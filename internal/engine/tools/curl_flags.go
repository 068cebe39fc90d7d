package tools

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
)

type curlOptions struct {
	url, method, user, agent string
	output, writeOut         string
	cert, key, cacert        string
	data                     []curlData
	headers                  []string
	resolve                  map[string]string // from HOST:PORT to ADDR:PORT
	family                   string            // "4", "6" or ""
	minTLS, maxTLS           uint16
	maxTime, connectTimeout  float64

	insecure, fail, failWithBody, include, head, follow, json, verbose, globOff bool
}

// curlData is one part of a request's body.
type curlData struct {
	text string // or @FILE, or @-
	raw  bool   // an @ is text
}

func (o *curlOptions) flags() *pflag.FlagSet {
	fs := pflag.NewFlagSet("curl", pflag.ContinueOnError)
	fs.SetOutput(io.Discard)
	fs.StringVar(&o.url, "url", "", "")
	fs.StringVarP(&o.method, "request", "X", "", "")
	fs.StringVarP(&o.user, "user", "u", "", "")
	fs.StringVarP(&o.agent, "user-agent", "A", "", "")
	fs.StringVarP(&o.output, "output", "o", "", "")
	fs.StringVarP(&o.writeOut, "write-out", "w", "", "")
	fs.StringVarP(&o.cert, "cert", "E", "", "")
	fs.StringVar(&o.key, "key", "", "")
	fs.StringVar(&o.cacert, "cacert", "", "")
	fs.StringArrayVarP(&o.headers, "header", "H", nil, "")
	fs.BoolVarP(&o.insecure, "insecure", "k", false, "")
	fs.BoolVarP(&o.fail, "fail", "f", false, "")
	fs.BoolVar(&o.failWithBody, "fail-with-body", false, "")
	fs.BoolVarP(&o.include, "include", "i", false, "")
	fs.BoolVarP(&o.head, "head", "I", false, "")
	fs.BoolVarP(&o.follow, "location", "L", false, "")
	fs.BoolVarP(&o.verbose, "verbose", "v", false, "")
	fs.BoolVarP(&o.globOff, "globoff", "g", false, "")
	fs.Float64VarP(&o.maxTime, "max-time", "m", 0, "")
	fs.Float64Var(&o.connectTimeout, "connect-timeout", 0, "")
	// The values of these are read in their order, by setOrdered.
	fs.StringP("data", "d", "", "")
	for _, name := range []string{"data-binary", "data-raw", "json", "resolve", "tls-max"} {
		fs.String(name, "", "")
	}
	fs.BoolP("ipv4", "4", false, "")
	fs.BoolP("ipv6", "6", false, "")
	fs.Bool("tlsv1.2", false, "")
	fs.Bool("tlsv1.3", false, "")
	// These ask for what it does anyway.
	fs.BoolP("silent", "s", false, "")
	fs.BoolP("show-error", "S", false, "")
	fs.BoolP("no-buffer", "N", false, "")
	fs.Bool("no-progress-meter", false, "")
	fs.Bool("http1.1", false, "")
	fs.String("noproxy", "", "")
	return fs
}

func (o *curlOptions) setOrdered(name, value string) error {
	versions := map[string]uint16{"1.2": tls.VersionTLS12, "1.3": tls.VersionTLS13}
	switch name {
	case "data", "data-binary", "data-raw", "json":
		o.data = append(o.data, curlData{value, name == "data-raw"})
		o.json = o.json || name == "json"
	case "ipv4", "ipv6":
		o.family = strings.TrimPrefix(name, "ipv")
	case "tlsv1.2", "tlsv1.3":
		o.minTLS = versions[strings.TrimPrefix(name, "tlsv")]
	case "tls-max":
		if o.maxTLS = versions[value]; o.maxTLS == 0 {
			return fmt.Errorf("--tls-max is %q, but this small curl has only 1.2 and 1.3", value)
		}
	case "resolve":
		parts := strings.SplitN(value, ":", 3)
		if len(parts) < 3 || strings.ContainsAny(value, "*,+") {
			return fmt.Errorf("--resolve is %q, but this small curl takes only one HOST:PORT:ADDR", value)
		}
		o.resolve[net.JoinHostPort(parts[0], parts[1])] = net.JoinHostPort(strings.Trim(parts[2], "[]"), parts[1])
	}
	return nil
}

// parseCurl refuses all that the small curl would not do as the real one does.
func parseCurl(args []string) (*curlOptions, error) {
	o := &curlOptions{resolve: map[string]string{}}
	fs := o.flags()
	var badValue error
	err := fs.ParseAll(args, func(flag *pflag.Flag, value string) error {
		badValue = errors.Join(badValue, o.setOrdered(flag.Name, value))
		return fs.Set(flag.Name, value)
	})
	if err != nil {
		var known []string
		fs.VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
		return nil, fmt.Errorf("%w; this small curl knows %s, and their short forms", err, strings.Join(known, " "))
	}
	urls := fs.Args()
	if o.url != "" {
		urls = append(urls, o.url)
	}
	if len(urls) != 1 {
		return nil, fmt.Errorf("this small curl wants one URL, and got %d; give each a line of its own", len(urls))
	}
	o.url = urls[0]
	if !strings.Contains(o.url, "://") {
		o.url = "http://" + o.url
	}
	return o, errors.Join(badValue, o.checkFeatures())
}

func (o *curlOptions) checkFeatures() error {
	scheme, _, _ := strings.Cut(strings.ToLower(o.url), "://")
	// An IPv6 address in brackets is no range.
	glob := regexp.MustCompile(`\{.*\}|\[\w+-\w+(:\d+)?\]`).FindString(o.url)
	switch {
	case scheme != "http" && scheme != "https":
		return fmt.Errorf("this small curl speaks only http and https, not %q", scheme)
	case glob != "" && !o.globOff:
		return fmt.Errorf("this small curl does not expand %q in a URL; give each URL a line, or add -g if it is text", glob)
	case strings.Contains(o.writeOutFor(0), "%{") || strings.HasPrefix(o.writeOut, "@"):
		return fmt.Errorf("--write-out is %q, but this small curl knows only %%{http_code} and %%{response_code}", o.writeOut)
	}
	for _, header := range o.headers {
		if !strings.Contains(header, ":") {
			return fmt.Errorf("the header is %q, but this small curl takes only NAME: VALUE", header)
		}
	}
	return nil
}

// writeOutFor returns the text of --write-out. A status of zero stands for no answer.
func (o *curlOptions) writeOutFor(status int) string {
	code := fmt.Sprintf("%03d", status)
	return strings.NewReplacer("%{http_code}", code, "%{response_code}", code, `\n`, "\n", `\t`, "\t").Replace(o.writeOut)
}
