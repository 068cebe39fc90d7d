package http

import "runtime"

func init() { runtime.SimPartition("process", &DefaultTransport, &envProxyOnce, &envProxyFuncValue) }
