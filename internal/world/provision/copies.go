package provision

import (
	"slices"

	"github.com/etcdsim/etcdsim/internal/world/pki"
	"github.com/etcdsim/etcdsim/internal/world/supervise"
)

// A part is one of the things that a host needs for TLS. A file with several has them in this order.
type part int

const (
	certPart part = iota
	keyPart
	trustPart
)

// copies are a host's latest PEM text of each part, and the files that hold it.
type copies [3]struct {
	pem   []byte
	files []string // in the work directory
}

// write puts a part into its usual file, into those of earlier calls, and into more.
func (p *Provisioner) write(h *supervise.Host, which part, pem []byte, more []string) error {
	usual := [...]string{certPart: pki.CertFile, keyPart: pki.KeyFile, trustPart: pki.CAFile}
	var all copies
	p.copies.Update(h, func(held *copies) {
		own := &held[which]
		own.pem = pem
		for _, name := range append([]string{usual[which]}, more...) {
			if file := h.File("/", name); !slices.Contains(own.files, file) {
				own.files = append(own.files, file)
			}
		}
		all = *held
	})
	for _, file := range all[which].files {
		var text []byte
		for _, other := range all {
			if slices.Contains(other.files, file) {
				text = append(text, other.pem...)
			}
		}
		if err := p.sv.Files.Generate(file, text); err != nil {
			return err
		}
	}
	return nil
}
