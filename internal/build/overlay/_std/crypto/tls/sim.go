package tls

// The choice of cipher shows in every packet, so it may not depend on the CPU.
func init() { hasAESGCMHardwareSupport = true }
