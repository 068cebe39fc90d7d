package chaos

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/world/worldtest"
)

func TestOnlyNamedHostsAndProgramsAreStruck(t *testing.T) {
	const (
		paused  = "pause -program=gateway app; sleep 10ms; resume -program=gateway app"
		killed  = "crash -program=gateway app; sleep 10ms; start -program=gateway app"
		cutOff  = "net isolate app; sleep 10ms; heal 'net isolate app'"
		powered = "poweroff app; sleep 10ms; poweron app; start -program=gateway app"
	)
	var intents []schedule.Intent
	for who := range uint32(12) {
		for _, act := range []schedule.Act{schedule.Pause, schedule.Crash, schedule.Isolate, schedule.PowerLoss} {
			intents = append(intents, schedule.Intent{Act: act, Who: who, Lasts: 10 * time.Millisecond})
		}
	}
	for name, c := range map[string]struct {
		given World
		want  string
	}{
		"neither":  {},
		"hosts":    {World{ClientHosts: []string{"app"}}, paused + killed + cutOff + powered},
		"programs": {World{Programs: []string{"gateway"}}, paused + killed + cutOff},
	} {
		worldtest.Run(t, func(t *testing.T, fx worldtest.Fixture) {
			worldtest.OK(t, fx.AddHost("app", []netip.Addr{netip.MustParseAddr("10.0.0.20")}))
			worldtest.OK(t, fx.Start("app/gateway"))
			lines, err := playIn(t, fx, c.given, intents...)
			worldtest.OK(t, err)
			text := strings.Join(lines, "; ")
			for _, fault := range []string{paused, killed, cutOff, powered} {
				if got := strings.Contains(text, fault); got != strings.Contains(c.want, fault) {
					t.Errorf("%s: %q is %v in\n%s", name, fault, got, text)
				}
			}
			worldtest.OK(t, fx.Running("app/gateway"))
		})
	}
}
