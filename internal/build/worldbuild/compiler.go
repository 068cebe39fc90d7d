package worldbuild

// quickFlags returns the compiler's flags for a world or program that no debugger will look into.
// The overlay shares no compiled package with other builds, so other flags cost no second compilation.
func quickFlags() (flags []string) {
	// The compiler collects its own garbage only from 400 MB on.
	const base = "-dwarf=false -d=gcstart=400"
	// No process runs during a collection, so its code needs no write barriers.
	const process = base + " -wb=false"
	add := func(options string, patterns ...string) { // the last pattern that matches a package wins
		for _, pattern := range patterns {
			flags = append(flags, "-gcflags="+pattern+"="+options)
		}
	}
	add(process, "all")
	add(process+" -l", rarelyRun()...)
	add(base, "runtime", "internal/...", "time") // the collector's own goroutines, and timers, run these
	return flags
}

// rarelyRun lists packages in which runs spend next to no time. Without inlining they compile a quarter faster.
func rarelyRun() []string {
	return []string{
		"archive/...", "compress/...", "database/...", "encoding/xml", "go/...", "html/...", "log/slog/...", "mime/...", "testing/...", "text/...",
		"vendor/golang.org/x/text/...", "golang.org/x/text/...", "golang.org/x/sys/...", "golang.org/x/mod/...", "golang.org/x/net/trace",
		"go.yaml.in/...", "sigs.k8s.io/yaml/...", "mvdan.cc/...", "google.golang.org/genproto/...",
		"google.golang.org/protobuf/types/...", "google.golang.org/protobuf/encoding/protojson", "google.golang.org/protobuf/reflect/protodesc",
		"go.opentelemetry.io/auto/...", "go.opentelemetry.io/contrib/...", "go.opentelemetry.io/proto/...",
		"go.opentelemetry.io/otel/exporters/...", "go.opentelemetry.io/otel/sdk/...", "go.opentelemetry.io/otel/semconv/...",
		"github.com/cheggaaa/...", "github.com/go-logr/...", "github.com/golang-jwt/...", "github.com/google/go-cmp/...", "github.com/gorilla/...",
		"github.com/grpc-ecosystem/grpc-gateway/...", "github.com/itchyny/...", "github.com/olekukonko/...", "github.com/prometheus/common/...",
		"github.com/prometheus/procfs/...", "github.com/rogpeppe/...", "github.com/sirupsen/...", "github.com/spf13/...",
		"go.etcd.io/etcd/etcdctl/...", "go.etcd.io/etcd/etcdutl/...", "go.etcd.io/etcd/.../gw",
		"go.etcd.io/etcd/server/v3/proxy/...", "go.etcd.io/etcd/server/v3/etcdmain",
		modulePath + "/harness/...", modulePath + "/internal/language/...", modulePath + "/internal/engine/shell/...", modulePath + "/internal/engine/tools/...",
		modulePath + "/internal/world/chaos", modulePath + "/internal/world/pods", modulePath + "/internal/world/traffic",
	}
}
