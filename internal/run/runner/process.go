package runner

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/etcdsim/etcdsim/internal/engine"
	"github.com/etcdsim/etcdsim/internal/engine/machine"
	"github.com/etcdsim/etcdsim/internal/engine/realengine/confine"
	"github.com/etcdsim/etcdsim/internal/engine/sim"
	"github.com/etcdsim/etcdsim/internal/run/wire"
	"github.com/etcdsim/etcdsim/reports"
)

// runWorld adds the world's events and time to result as they come.
func (r *Runner) runWorld(ctx context.Context, req wire.Request, call *Call, dir string, result *reports.Result) (*wire.Reply, error) {
	frames, framesIn, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer frames.Close()
	var stdout, stderr head
	var wait func() error
	cmd, err := r.command(ctx, req, call, dir)
	if err == nil {
		cmd.Stderr, cmd.ExtraFiles = &stderr, []*os.File{framesIn}
		if call != nil {
			cmd.Stdout = &stdout
		}
		wait, err = r.start(cmd)
	}
	framesIn.Close()
	if err != nil {
		return nil, err
	}

	var clock atomic.Int64
	watching, stop := context.WithCancel(ctx)
	verdict := make(chan error, 1)
	go func() { verdict <- watch(watching, cmd.Process, dir, &clock, r.patience()) }()
	reply, readErr := readFrames(frames, result, &clock)
	if readErr != nil {
		_ = cmd.Process.Kill() // it may be gone already
	}
	if r.cfg.Engine == engine.Sim {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // its guests, if it could not end them itself
	}
	waitErr := wait()
	stop()
	stopped := <-verdict

	var overLimit limitError
	switch {
	case reply != nil:
		if logged := testOutput(stdout.String()); logged != "" {
			reply.Outcome.Message = strings.TrimSpace(logged + reply.Outcome.Message)
		}
		return reply, nil
	case ctx.Err() != nil:
		return nil, errors.New("interrupted")
	case errors.As(errors.Join(stopped, readErr), &overLimit):
		return &wire.Reply{Outcome: reports.Outcome{Status: reports.Error, BadInput: true, Message: overLimit.Error()}}, nil
	case stopped != nil:
		return nil, fmt.Errorf("%w%s", stopped, spinningCode(stderr.String()))
	case readErr != nil:
		return nil, readErr
	case call != nil && stderr.String() == "" && cmd.ProcessState.Exited():
		return nil, fmt.Errorf("in the world, the test ended before it came to its scenario; it must take the same path there:\n%s", stdout.String())
	}
	return nil, explainDeath(cmd.ProcessState, waitErr, stderr.String())
}

func (r *Runner) command(ctx context.Context, req wire.Request, call *Call, dir string) (*exec.Cmd, error) {
	binary, err := r.worldBinary(ctx)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, binary)
	cmd.Args[0], cmd.Dir, cmd.WaitDelay = "etcdsim-world", dir, 5*time.Second
	if r.cfg.Engine == engine.Real {
		cmd.Env, cmd.SysProcAttr = []string{"TZ="}, &syscall.SysProcAttr{}
		if err := confine.Confine(cmd); err != nil {
			return nil, err
		}
		cmd.SysProcAttr.Setpgid = true
	} else {
		cmd.Env, cmd.SysProcAttr = sim.Environment(), childAttributes()
	}
	if r.cfg.TestDir != "" {
		if err := r.asTest(cmd, &req, call); err != nil {
			return nil, err
		}
	}
	request, err := json.Marshal(req)
	cmd.Stdin = bytes.NewReader(request)
	return cmd, err
}

// start returns the function to call in place of cmd.Wait. Linux kills the world when
// the thread that started it ends, so no other goroutine may have that thread meanwhile.
func (r *Runner) start(cmd *exec.Cmd) (wait func() error, err error) {
	started, ended := make(chan error), make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if started <- err; err == nil {
			ended <- cmd.Wait()
		}
	}()
	if err = <-started; err != nil && r.cfg.Engine == engine.Real {
		return nil, confine.ExplainStart(err)
	} else if err != nil {
		if errors.As(machine.Blame(err), new(*machine.Fault)) {
			return nil, fmt.Errorf("starting the world: %w", err)
		}
		return nil, fmt.Errorf("starting the world: %w; if the cache is damaged, run \"etcdsim cache clear\"", err)
	}
	return func() error { return <-ended }, nil
}

// readFrames returns nil and no error if the stream ends without a reply.
func readFrames(frames io.Reader, result *reports.Result, clock *atomic.Int64) (*wire.Reply, error) {
	size := 0
	for in := bufio.NewReaderSize(frames, 32<<10); ; {
		frame, err := wire.Read(in)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		clock.Store(int64(frame.At))
		result.SimulatedSeconds = frame.At.Seconds()
		if frame.Reply != nil {
			return frame.Reply, nil
		}
		if frame.Event == nil {
			continue
		}
		result.Events = append(result.Events, *frame.Event)
		if size += len(frame.Event.Text) + eventOverhead; size > maxEventBytes {
			return nil, limitError(fmt.Sprintf("the run has left more than the limit of %d MiB of logs and events; shorten it, or lower --log-level", maxEventBytes>>20))
		}
	}
}

func explainDeath(state *os.ProcessState, err error, stderr string) error {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() && status.Signal() == syscall.SIGKILL {
		return errors.New("the world was killed: " + machine.AdviceOnKill(state.UserTime()+state.SystemTime()))
	}
	if advice := machine.AdviceIn(stderr); advice != "" {
		return errors.New("the world met a limit: " + advice)
	}
	lines := strings.SplitAfterN(stderr, "\n", 40)
	return fmt.Errorf("the world ended without a result (%v), which is a fault of etcdsim:\n%s", err, strings.Join(lines[:min(len(lines), 39)], "")) //nolint:errorlint // err may be nil
}

// A head keeps the start of what is written to it.
type head struct{ text []byte }

func (h *head) Write(b []byte) (int, error) {
	h.text = append(h.text, b[:min(len(b), 64<<10-len(h.text))]...)
	return len(b), nil
}

func (h *head) String() string { return string(h.text) }
