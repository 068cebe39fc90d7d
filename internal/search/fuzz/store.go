package fuzz

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/etcdsim/etcdsim/faults"
	"github.com/etcdsim/etcdsim/internal/search/schedule"
	"github.com/etcdsim/etcdsim/internal/textfile"
)

const (
	storeFormat  = "etcdsim corpus"
	storeVersion = 1
)

// A Store is the file that keeps a corpus between campaigns. It holds inputs, and nothing of
// what they reached: a campaign runs each again, so a store serves any etcd.
type Store struct {
	Path string
	// Outdated says that the file was made for another text of the scenario, and will be replaced.
	Outdated bool

	scenario uint32 // a checksum; zero for a hunt
	inputs   []input
}

type storeFile struct {
	Format   string          `json:"format"`
	Version  int             `json:"version"`
	Scenario uint32          `json:"scenario,omitempty"`
	Checksum uint32          `json:"checksum"` // of Entries
	Entries  json.RawMessage `json:"entries"`  // a list of storedInput
}

type storedInput struct {
	Setup    json.RawMessage   `json:"setup,omitempty"`
	Schedule schedule.Schedule `json:"schedule"`
}

// OpenStore reads the file in dir that belongs to the campaign's scenario and shard, if there is one.
func OpenStore(dir string, opts Options) (*Store, error) {
	s, name := &Store{}, HuntName
	if opts.Setups == nil {
		name = "fuzz-" + opts.Scenario.Name()
		s.scenario = crc32.ChecksumIEEE([]byte(textfile.Clean(opts.Scenario.Source)))
	}
	if opts.Shards > 1 {
		name += fmt.Sprint("-shard", opts.Shard)
	}
	s.Path = filepath.Join(dir, name+".json")
	data, err := os.ReadFile(s.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err != nil {
		return nil, err
	}
	if err := s.decode(data, opts); err != nil {
		return nil, fmt.Errorf("%s %w; remove it, or name another directory", s.Path, err)
	}
	return s, nil
}

func (s *Store) decode(data []byte, opts Options) error {
	var file storeFile
	switch err := json.Unmarshal([]byte(textfile.Clean(data)), &file); {
	case err != nil:
		return fmt.Errorf("is damaged, or no corpus of etcdsim: %w", err)
	case file.Format != storeFormat:
		return errors.New("is no corpus of etcdsim")
	case file.Version != storeVersion:
		return fmt.Errorf("is a corpus of version %d, and this etcdsim reads version %d", file.Version, storeVersion)
	case file.Checksum != crc32.ChecksumIEEE(file.Entries):
		return errors.New("is damaged: its checksum is wrong")
	case file.Scenario != s.scenario:
		s.Outdated = true
		return nil
	}
	var entries []storedInput
	if err := json.Unmarshal(file.Entries, &entries); err != nil {
		return fmt.Errorf("is damaged: %w", err)
	}
	for i, e := range entries {
		in, err := e.input(opts)
		if err != nil {
			return fmt.Errorf("has an entry, number %d, that this etcdsim cannot run: %w", i+1, err)
		}
		s.inputs = append(s.inputs, in)
	}
	return nil
}

func (e storedInput) input(opts Options) (input, error) {
	acts := schedule.Acts()
	for _, p := range e.Schedule.Plans {
		if len(p.Kinds) == 0 || slices.ContainsFunc(p.Kinds, func(k faults.Kind) bool { return !slices.Contains(faults.EveryKind(), k) }) {
			return input{}, fmt.Errorf("its kinds of fault are %q", p.Kinds)
		}
		for _, intent := range p.Intents {
			if !slices.Contains(acts, intent.Act) {
				return input{}, fmt.Errorf("it has the act %q", intent.Act)
			}
		}
	}
	if opts.Setups == nil {
		return input{scenario: opts.Scenario, given: e.Schedule}, nil
	}
	setup, err := opts.Setups.Decode(e.Setup)
	if err != nil {
		return input{}, err
	}
	in, err := inputOf(setup, e.Schedule)
	if err == nil {
		in.aimPlans() // another etcd may need other lines before it
	}
	return in, err
}

// save replaces the file in one step.
func (s *Store) save(inputs []input) (err error) {
	entries := make([]storedInput, len(inputs))
	for i, in := range inputs {
		entries[i].Schedule = in.given
		if in.setup == nil {
			continue
		}
		if entries[i].Setup, err = json.Marshal(in.setup); err != nil {
			return err
		}
	}
	list, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	data, err := json.Marshal(storeFile{storeFormat, storeVersion, s.scenario, crc32.ChecksumIEEE(list), list})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(s.Path), 0o777); err != nil {
		return err
	}
	draft := fmt.Sprint(s.Path, ".", os.Getpid())
	defer os.Remove(draft)
	if err := os.WriteFile(draft, append(data, '\n'), 0o666); err != nil {
		return err
	}
	return os.Rename(draft, s.Path)
}
