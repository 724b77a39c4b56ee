package harness

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/node"
)

// binary is the path of the troupe command, built from this checkout.
var binary string

// BuildBinary must come before the specs: in one, the compiler would hold up whatever it has under way.
func BuildBinary() {
	binary = filepath.Join(GinkgoT().TempDir(), "troupe")
	build := exec.Command("go", "build", "-o", binary, "./cmd/node")
	build.Dir, build.Env = Checkout(), append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
}

// Binary is the path of the troupe command.
func Binary() string { return binary }

// Result is what a finished command left.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs the troupe command to its end.
func Run(args ...string) Result {
	GinkgoHelper()
	return RunWithInput("", args...)
}

// RunWithInput is Run with text on standard input.
func RunWithInput(input string, args ...string) Result {
	GinkgoHelper()
	path := Binary()
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	defer cancel()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, path, args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &stdout, &stderr
	Expect(command.Start()).To(Succeed())
	_ = command.Wait() // The exit code tells.
	Expect(ctx.Err()).NotTo(HaveOccurred(), "troupe %v should end", args)
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: command.ProcessState.ExitCode()}
}

// PeakMemory is the most bytes that the node's process has had in memory.
func (n *Node) PeakMemory() (bytes int64) {
	GinkgoHelper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.current().pid))
	if err != nil {
		Lacking("only Linux tells a process's peak memory")
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	Expect(fmt.Sscan(peak, &bytes)).To(Equal(1))
	return bytes << 10
}

func startProcess(config node.Config) *run {
	GinkgoHelper()
	var log bytes.Buffer
	command := exec.Command(Binary(), startArguments(config)...)
	command.Stderr = io.MultiWriter(&log, GinkgoWriter)
	stdout, err := command.StdoutPipe()
	Expect(err).NotTo(HaveOccurred())
	Expect(command.Start()).To(Succeed())

	r := newRun()
	r.pid = command.Process.Pid
	r.signal = func(signal syscall.Signal) { _ = command.Process.Signal(signal) }
	go func() {
		defer close(r.exited)
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			if strings.HasPrefix(lines.Text(), "ready") {
				close(r.ready)
			}
		}
		if err := command.Wait(); err != nil {
			r.err = fmt.Errorf("%w: %s", err, &log)
		}
	}()
	return r
}

func startArguments(config node.Config) []string {
	args := []string{"start", "--listen", config.Listen, "--advertise", config.Advertise, "--mysql", config.MySQL, "--http", config.HTTP}
	add := func(wanted bool, flag string, value any) {
		if wanted {
			args = append(args, fmt.Sprintf("--%s=%v", flag, value))
		}
	}
	add(config.Security != "", "security", config.Security)
	add(config.InMemory, "in-memory", true)
	add(!config.InMemory, "data", config.DataDir)
	add(len(config.Join) > 0, "join", strings.Join(config.Join, ","))
	add(config.Expect != 0, "expect", config.Expect)
	add(config.Partitions != 0, "partitions", config.Partitions)
	add(config.Backups != 0, "backups", max(config.Backups, 0))
	add(config.Memory != 0, "memory", config.Memory)
	add(config.QueryMemory != 0, "query-memory", config.QueryMemory)
	add(config.QueryTimeout != 0, "query-timeout", config.QueryTimeout)
	add(config.FailureTimeout != 0, "failure-timeout", config.FailureTimeout)
	return args
}
