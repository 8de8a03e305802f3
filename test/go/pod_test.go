package compatibility

import (
	"context"
	"fmt"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	core "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// dial connects to a service directly, and bounds the calls that the test makes on it.
func dial(t *testing.T, s service) (context.Context, *grpc.ClientConn) {
	t.Helper()
	conn, err := grpc.NewClient(fmt.Sprintf("passthrough:///127.0.0.1:%d", s.port), grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	t.Cleanup(func() {
		cancel()
		conn.Close()
	})
	return ctx, conn
}

func TestThePodThatKatibComposesIsOursAndHealthy(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, algorithm string) {
		c := deploy(t, algorithm, newExperiment(algorithm), "--memory", "300Mi")
		container := c.deployment.Spec.Template.Spec.Containers[0]
		if want := fmt.Sprintf("%s/dowser-%s:%s", imageRegistry, algorithm, imageTag); container.Image != want {
			t.Errorf("want image %s, got %s", want, container.Image)
		}
		// Katib ignores keys that it does not know, so a misplaced one would otherwise go unnoticed.
		if limit := container.Resources.Limits.Memory().String(); limit != "300Mi" {
			t.Errorf("want a memory limit of 300Mi, got %s", limit)
		}
		if security := container.SecurityContext; security == nil || !ptr.Deref(security.ReadOnlyRootFilesystem, false) {
			t.Errorf("want a read-only root, got %v", security)
		}

		ctx, conn := dial(t, c.pod)
		checker := health.NewHealthClient(conn)
		for _, probe := range []*core.Probe{container.ReadinessProbe, container.LivenessProbe} {
			reply, err := checker.Check(ctx, &health.HealthCheckRequest{Service: *probe.GRPC.Service})
			if reply.GetStatus() != health.HealthCheckResponse_SERVING {
				t.Errorf("%s: want SERVING, got %v (error: %v)", *probe.GRPC.Service, reply.GetStatus(), err)
			}
		}
		if _, err := checker.Check(ctx, &health.HealthCheckRequest{Service: "no.such.Service"}); status.Code(err) != codes.NotFound {
			t.Errorf("for an unknown service, want NOT_FOUND, got %v", err)
		}
	})
}
