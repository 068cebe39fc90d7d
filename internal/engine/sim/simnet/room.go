package simnet

// Room returns how many bytes can be written without a wait. Only a write makes it less.
func (c *Conn) Room() int {
	c.host.net.mu.Lock()
	defer c.host.net.mu.Unlock()
	if c.closed || c.writeClosed || c.lost {
		return 0
	}
	return bufferSize - c.peer.unread
}
