package script

import (
	"testing"
	"time"
)

func TestDatesAreReadAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"2027-03-14":                "2027-03-14T00:00:00Z",
		"2027-03-14 15:09":          "2027-03-14T15:09:00Z",
		"2027-03-14t15:09:26z":      "2027-03-14T15:09:26Z",
		"2027-03-14T15:09:26+01:00": "2027-03-14T14:09:26Z",
		"today":                     "", "2027-02-30": "", "14.03.2027": "", "1970-01-01": "", "2100-01-01": "",
	} {
		if date, ok := parseDate(text); ok != (want != "") || ok && date.UTC().Format(time.RFC3339) != want {
			t.Errorf("%q: got %v, %v; want %q", text, date, ok, want)
		}
	}
}

func TestDateAndSeedComeInEitherOrder(t *testing.T) {
	for _, head := range []string{"date 2027-03-14\nseed 7\n", "seed 7\ndate 2027-03-14\n"} {
		if s, err := Parse("x", []byte(head+"cluster n1\nhealthy n1\n")); err != nil || s.Seed != 7 {
			t.Errorf("%q: %v", head, err)
		}
	}
}

func FuzzParseDate(f *testing.F) {
	f.Add("2027-03-14 15:09")
	f.Add("2099-12-31T23:59:59.5-12:00")
	f.Fuzz(func(t *testing.T, text string) {
		if date, ok := parseDate(text); ok {
			if again, ok := parseDate(date.Format(time.RFC3339Nano)); !ok || !again.Equal(date) {
				t.Errorf("%q is %v, which reads back as %v", text, date, again)
			}
		}
	})
}
