package compatibility

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	repository   = "../.."
	startTimeout = 30 * time.Second
)

// algorithmNames reads the entry points, so that a new algorithm is tested without being listed here.
func algorithmNames(t *testing.T) []string {
	t.Helper()
	entries, err := filepath.Glob(filepath.Join(repository, "services", "entries", "*.ts"))
	if err != nil || len(entries) == 0 {
		t.Fatalf("found no entry points in services/entries (error: %v)", err)
	}
	var names []string
	for _, entry := range entries {
		// medianstop serves EarlyStopping, and suggests nothing.
		if name := strings.TrimSuffix(filepath.Base(entry), ".ts"); name != "medianstop" {
			names = append(names, name)
		}
	}
	return names
}

func forEachAlgorithm(t *testing.T, check func(t *testing.T, algorithm string)) {
	for _, algorithm := range algorithmNames(t) {
		t.Run(algorithm, func(t *testing.T) {
			t.Parallel()
			check(t, algorithm)
		})
	}
}

// service is one built bundle, running on a free loopback port.
type service struct {
	port int
	// kill gives the process no chance to save anything, like a pod that runs out of memory.
	kill func()
}

func startService(t *testing.T, algorithm string) service {
	t.Helper()
	bundle := filepath.Join(repository, "dist", "services", algorithm, "index.js")
	log := &serviceLog{port: make(chan int, 1)}
	process := exec.Command("node", bundle, "--host", "127.0.0.1", "--port", "0", "--workers", "1", "--volume", t.TempDir())
	process.Stderr = log
	if err := process.Start(); err != nil {
		t.Fatalf("starting %s: %v", bundle, err)
	}
	exited := make(chan struct{})
	go func() {
		_ = process.Wait() // Being killed is the expected end.
		close(exited)
	}()
	kill := sync.OnceFunc(func() {
		_ = process.Process.Kill()
		<-exited
	})
	t.Cleanup(func() {
		kill()
		if t.Failed() {
			t.Logf("log of %s:\n%s", algorithm, log.text.String())
		}
	})

	select {
	case port := <-log.port:
		return service{port: port, kill: kill}
	case <-exited:
		t.Fatalf("%s ended before it listened; has `npm run build` been run?", bundle)
	case <-time.After(startTimeout):
		t.Fatalf("%s did not listen within %v", bundle, startTimeout)
	}
	return service{}
}

// serviceLog keeps a service's standard error, and reports the port from its "listening" line.
type serviceLog struct {
	text      bytes.Buffer
	port      chan int
	listening bool
}

func (log *serviceLog) Write(chunk []byte) (int, error) {
	log.text.Write(chunk)
	if log.listening {
		return len(chunk), nil
	}
	for line := range bytes.Lines(log.text.Bytes()) {
		var record struct {
			Msg  string
			Port int
		}
		if json.Unmarshal(line, &record) == nil && record.Msg == "listening" {
			log.listening = true
			log.port <- record.Port
			break
		}
	}
	return len(chunk), nil
}
