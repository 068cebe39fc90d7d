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

// inParallel returns f of each item. The first runs in the caller's goroutine, so
// that a step which a log line fired acts before anything else can.
func inParallel[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	var others sync.WaitGroup
	for i := 1; i < len(items); i++ {
		others.Go(func() { results[i] = f(items[i]) })
	}
	if len(items) > 0 {
		results[0] = f(items[0])
	}
	others.Wait()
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
