// Package process runs the servers and drivers of a benchmark as child processes, and talks to them in lines of text.
package process

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// Process is a running child. It dies with the context that started it.
type Process struct {
	command *exec.Cmd
	input   io.Writer
	output  *bufio.Reader
	logPath string
}

// start runs a program in dir, where it also keeps what the program writes to standard error.
func start(ctx context.Context, dir, program string, args ...string) (*Process, error) {
	log, err := os.CreateTemp(dir, "stderr-")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &Process{command: exec.CommandContext(ctx, program, args...), logPath: log.Name()}
	p.command.Dir, p.command.Stderr = dir, log
	if p.input, err = p.command.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := p.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.output = bufio.NewReader(output)
	return p, p.command.Start()
}

// Send writes a line to the program.
func (p *Process) Send(line string) error {
	if _, err := io.WriteString(p.input, line+"\n"); err != nil {
		return p.ended()
	}
	return nil
}

// Receive waits for the program's next line.
func (p *Process) Receive() (string, error) {
	line, err := p.output.ReadString('\n')
	if err != nil {
		return "", p.ended()
	}
	return strings.TrimSuffix(line, "\n"), nil
}

// ReceiveUntil returns the lines before the first that contains marker.
func (p *Process) ReceiveUntil(marker string) (lines []string, err error) {
	for {
		line, err := p.Receive()
		if err != nil || strings.Contains(line, marker) {
			return lines, err
		}
		lines = append(lines, line)
	}
}

func (p *Process) ended() error {
	const shownBytes = 2000
	log, _ := os.ReadFile(p.logPath) // Without its log, the error still says what happened.
	return fmt.Errorf("%s ended: %s", p.command.Args[0], log[max(len(log)-shownBytes, 0):])
}

// Resident is the program's resident memory in bytes.
func (p *Process) Resident(ctx context.Context) (int64, error) {
	output, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(p.command.Process.Pid)).Output()
	if err != nil {
		return 0, fmt.Errorf("ps: %w", err)
	}
	kibibytes, err := strconv.ParseInt(strings.TrimSpace(string(output)), 10, 64)
	return kibibytes << 10, err
}

// Group is some processes that end together.
type Group []*Process

// Start runs a program in dir as one of the group.
func (g *Group) Start(ctx context.Context, dir, program string, args ...string) (*Process, error) {
	p, err := start(ctx, dir, program, args...)
	if err == nil {
		*g = append(*g, p)
	}
	return p, err
}

// Kill ends the processes at once, since nothing that they hold is worth keeping.
func (g *Group) Kill() {
	for _, p := range *g {
		_ = p.command.Process.Kill() // It may have ended already.
		_ = p.command.Wait()         // It reports the kill.
	}
	*g = nil
}

// FreePorts finds some different loopback ports that nothing listens on.
func FreePorts(count int) (ports []string, err error) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}
