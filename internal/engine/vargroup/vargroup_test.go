package vargroup

import "testing"

func TestAnUnknownGroupIsLoud(t *testing.T) {
	for _, g := range []Group{0, end} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("group %d has a name", g)
				}
			}()
			g.Name()
		}()
	}
}
