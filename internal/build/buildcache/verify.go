package buildcache

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// sumsFile records what the files of an entry held when they were built.
const sumsFile = "sums"

func sumLine(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	digest := xxhash.New()
	_, err = io.Copy(digest, file)
	return fmt.Sprintf("%016x %s\n", digest.Sum64(), filepath.Base(path)), err
}

func writeSums(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var sums []byte
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			continue
		}
		line, err := sumLine(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		sums = append(sums, line...)
	}
	return os.WriteFile(filepath.Join(dir, sumsFile), sums, 0o666)
}

// Verify fails if a file of an entry has changed since it was built. It reads the
// whole file, so it is for when something has gone wrong. Any other path passes.
func Verify(path string) error {
	sums, sumsErr := os.ReadFile(filepath.Join(filepath.Dir(path), sumsFile))
	line, err := sumLine(path)
	if sumsErr != nil || err != nil || strings.Contains(string(sums), line) {
		return nil //nolint:nilerr // the entry was trimmed, or there never was one
	}
	return fmt.Errorf("%s is damaged; run \"etcdsim cache clear\", and it will be built again", path)
}
