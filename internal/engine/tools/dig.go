package tools

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/miekg/dns"
)

// The exit codes of the real dig. Any answer, NXDOMAIN too, is a success.
const (
	digUsage   = 1
	digNoReply = 9
)

type digQuery struct {
	server, port string
	name         string
	qtype        uint16
	tries        int
	timeout      time.Duration

	short, answerOnly, tcp, ignoreTruncation, noEDNS, noRecursion bool
}

// dig asks the host's name server one question. Like the real one, it reads
// neither /etc/hosts nor the search list.
func dig(args []string, _ io.Reader, stdout, stderr io.Writer) int {
	q, err := parseDig(args)
	if err == nil && q.server == "" {
		q.server, err = nameServer()
	}
	if err != nil {
		fmt.Fprintf(stderr, "dig: %v\n", err)
		return digUsage
	}
	for range q.tries {
		var reply *dns.Msg
		if reply, err = q.ask(); err == nil {
			q.print(stdout, reply)
			return 0
		}
	}
	fmt.Fprintf(stderr, ";; communications error to %s#%s: %v\n;; no servers could be reached\n", q.server, q.port, err)
	return digNoReply
}

const digSynopsis = "[@SERVER] [-p PORT] [-t TYPE] [-x ADDR] [-q] NAME [TYPE] [+short] [+noall +answer] [+tcp] [+notcp] " +
	"[+ignore] [+noedns] [+norecurse] [+nocmd] [+nostats] [+nosearch] [+time=S] [+tries=N] [+retry=N]"

func parseDig(args []string) (digQuery, error) {
	q, err := readDigArgs(args)
	if err != nil {
		return q, fmt.Errorf("%w; this small dig knows %s", err, digSynopsis)
	}
	return q, nil
}

func readDigArgs(args []string) (digQuery, error) {
	q := digQuery{port: "53", qtype: dns.TypeA, tries: 3, timeout: 5 * time.Second}
	for i := 0; i < len(args); i++ {
		var err error
		arg := args[i]
		qtype, isType := dns.StringToType[strings.ToUpper(arg)]
		switch {
		case strings.HasPrefix(arg, "@"):
			q.server = arg[1:]
		case strings.HasPrefix(arg, "+"):
			err = q.setSwitch(arg)
		case strings.HasPrefix(arg, "-"):
			if i++; i == len(args) {
				return q, fmt.Errorf("%s is unknown or lacks its value", arg)
			}
			err = q.setOption(arg, args[i])
		case isType:
			q.qtype = qtype
		case strings.EqualFold(arg, "IN"):
		case q.name != "":
			err = fmt.Errorf("%q is not a record type, and the name is already %q", arg, q.name)
		default:
			q.name = arg
		}
		if err != nil {
			return q, err
		}
	}
	if q.qtype == dns.TypeAXFR || q.qtype == dns.TypeIXFR {
		return q, errors.New("there are no zone transfers")
	}
	if _, ok := dns.IsDomainName(q.name); !ok {
		return q, fmt.Errorf("%q is not a name", q.name)
	}
	return q, nil
}

func (q *digQuery) setOption(option, value string) (err error) {
	switch option {
	case "-p":
		q.port = value
		if _, err := strconv.ParseUint(value, 10, 16); err != nil {
			return fmt.Errorf("%q is not a port", value)
		}
	case "-q":
		q.name = value
	case "-x":
		q.qtype = dns.TypePTR
		q.name, err = dns.ReverseAddr(value)
	case "-t":
		if q.qtype = dns.StringToType[strings.ToUpper(value)]; q.qtype == dns.TypeNone {
			err = fmt.Errorf("%q is not a record type", value)
		}
	default:
		err = fmt.Errorf("unknown option %s", option)
	}
	return err
}

func (q *digQuery) setSwitch(arg string) error {
	name, value, _ := strings.Cut(arg[1:], "=")
	switch name {
	case "short":
		q.short = true
	case "noall":
		q.answerOnly = true
	case "answer", "nocmd", "nostats", "nosearch": // so it is anyway
	case "notcp", "novc":
		q.tcp = false
	case "norecurse", "norec":
		q.noRecursion = true
	case "retry":
		n, err := strconv.ParseUint(value, 10, 16)
		if err != nil {
			return errors.New("+retry needs a number, such as +retry=0")
		}
		q.tries = int(n) + 1
	case "tcp", "vc":
		q.tcp = true
	case "ignore":
		q.ignoreTruncation = true
	case "noedns":
		q.noEDNS = true
	case "time", "timeout", "tries":
		n, err := strconv.ParseUint(value, 10, 16)
		if err != nil || n == 0 {
			return fmt.Errorf("+%s needs a number above zero, such as +%[1]s=2", name)
		}
		if name == "tries" {
			q.tries = int(n)
		} else {
			q.timeout = time.Duration(n) * time.Second
		}
	default:
		return fmt.Errorf("unknown option %s", arg)
	}
	return nil
}

func nameServer() (string, error) {
	conf, err := os.ReadFile("/etc/resolv.conf")
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(conf)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "nameserver" {
			if addr, err := netip.ParseAddr(fields[1]); err == nil {
				return addr.String(), nil
			}
		}
	}
	return "", errors.New("/etc/resolv.conf names no server")
}

func (q *digQuery) ask() (*dns.Msg, error) {
	question := &dns.Msg{Question: []dns.Question{{Name: dns.Fqdn(q.name), Qtype: q.qtype, Qclass: dns.ClassINET}}}
	question.Id, question.RecursionDesired = uint16(rand.Uint32()), !q.noRecursion
	if !q.noEDNS {
		question.SetEdns0(1232, false)
	}
	packet, err := question.Pack()
	if err != nil {
		return nil, err
	}
	if !q.tcp {
		reply, err := q.exchange("udp", packet)
		if err != nil || !reply.Truncated || q.ignoreTruncation {
			return reply, err
		}
	}
	return q.exchange("tcp", append(binary.BigEndian.AppendUint16(nil, uint16(len(packet))), packet...))
}

func (q *digQuery) exchange(network string, packet []byte) (*dns.Msg, error) {
	conn, err := net.DialTimeout(network, net.JoinHostPort(q.server, q.port), q.timeout)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(q.timeout)); err != nil {
		return nil, err
	}
	if _, err := conn.Write(packet); err != nil {
		return nil, err
	}
	var n int
	buf := make([]byte, dns.MaxMsgSize)
	if network == "udp" {
		n, err = conn.Read(buf)
	} else if _, err = io.ReadFull(conn, buf[:2]); err == nil {
		n, err = io.ReadFull(conn, buf[:binary.BigEndian.Uint16(buf)])
	}
	if err != nil {
		return nil, err
	}
	reply := new(dns.Msg)
	return reply, reply.Unpack(buf[:n])
}

func (q *digQuery) print(out io.Writer, reply *dns.Msg) {
	if !q.short && !q.answerOnly {
		fmt.Fprintf(out, "%v\n;; SERVER: %s#%s\n", reply, q.server, q.port)
		return
	}
	for _, record := range reply.Answer {
		text := record.String()
		if q.short {
			text = strings.TrimPrefix(text, record.Header().String())
		}
		fmt.Fprintln(out, text)
	}
}
