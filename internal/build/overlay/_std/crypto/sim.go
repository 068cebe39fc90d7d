package crypto

// A SimMemo remembers the results of a pure function for all the processes of a world. It
// needs no lock, as nothing preempts a map's operations there.
type SimMemo[V any] struct{ results map[string]V }

const simMemoSize = 1024

// SimKey joins the arguments of a function, so that no two lists give the same key.
func SimKey(arguments ...[]byte) string {
	size := 0
	for _, a := range arguments {
		size += 4 + len(a)
	}
	key := make([]byte, 0, size)
	for _, a := range arguments {
		key = append(append(key, byte(len(a)), byte(len(a)>>8), byte(len(a)>>16), byte(len(a)>>24)), a...)
	}
	return string(key)
}

// Get returns what compute returned for key. It does not remember an error.
func (m *SimMemo[V]) Get(key string, compute func() (V, error)) (V, error) {
	if result, ok := m.results[key]; ok {
		return result, nil
	}
	result, err := compute()
	if err == nil {
		if m.results == nil || len(m.results) == simMemoSize {
			m.results = map[string]V{}
		}
		m.results[key] = result
	}
	return result, err
}
