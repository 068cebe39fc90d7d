package world

import "sync"

// together calls f for all the hosts at once, and returns the error of the first that failed.
func (w *World) together(hosts []string, f func(*service) error) error {
	var services []*service
	err := w.eachService(hosts, func(s *service) error {
		services = append(services, s)
		return nil
	})
	if err != nil {
		return err
	}
	for _, err := range inParallel(services, f) {
		if err != nil {
			return err
		}
	}
	return nil
}

// inParallel returns f of each item.
func inParallel[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	var all sync.WaitGroup
	for i, item := range items {
		all.Go(func() { results[i] = f(item) })
	}
	all.Wait()
	return results
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
