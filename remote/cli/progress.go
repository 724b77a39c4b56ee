package cli

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// newBar is a progress bar that shows only on a terminal, and leaves nothing behind. A total of -1 is unknown.
func newBar(out io.Writer, doing string, total int64, options ...progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total, append(options,
		progressbar.OptionSetWriter(out), progressbar.OptionSetVisibility(isTerminal(out)), progressbar.OptionSetDescription(doing),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())...)
}

func newRowsBar(out io.Writer, doing string, total int64) *progressbar.ProgressBar {
	return newBar(out, doing, total, progressbar.OptionShowIts(), progressbar.OptionSetItsString("rows"))
}

// bytesBars makes a bar for each pass over a file.
func bytesBars(out io.Writer) func(doing string, size int64) io.WriteCloser {
	return func(doing string, size int64) io.WriteCloser {
		return newBar(out, doing, max(size, 1), progressbar.OptionShowBytes(true))
	}
}
