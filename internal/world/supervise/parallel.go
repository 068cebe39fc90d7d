package supervise

import "sync"

// together calls f for all the hosts at once, and returns the error of the first that failed.
func (sv *Supervisor) together(hosts []string, f func(*Service) error) error {
	var services []*Service
	err := sv.EachService(hosts, func(s *Service) error {
		services = append(services, s)
		return nil
	})
	if err != nil {
		return err
	}
	for _, err := range InParallel(services, f) {
		if err != nil {
			return err
		}
	}
	return nil
}

// InParallel calls f for all the items at once, and returns the results in their order.
func InParallel[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	var all sync.WaitGroup
	for i, item := range items {
		all.Go(func() { results[i] = f(item) })
	}
	all.Wait()
	return results
}

// IsClosed reports whether done is closed, without waiting.
func IsClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
