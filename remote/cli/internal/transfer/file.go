package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Standard is the path of standard input or output.
const Standard = "-"

var formatsByExtension = map[string]string{".tsv": "tsv", ".tab": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}

// formatOf is the format that was asked for, or else the one that a file's name shows.
func formatOf(path, asked string) (format string, zipped bool, err error) {
	name, zipped := strings.CutSuffix(strings.ToLower(path), ".gz")
	if format = cmp.Or(asked, formatsByExtension[filepath.Ext(name)], "csv"); format != "csv" && format != "tsv" && format != "jsonl" {
		err = fmt.Errorf("--format is csv, tsv or jsonl, not %q", asked)
	}
	return format, zipped, err
}

// input is a file that can be read more than once.
type input struct {
	*os.File
	size     int64
	format   string
	zipped   bool
	encoding string
}

func openInput(job *Import) (_ *input, err error) {
	in := &input{encoding: job.Encoding}
	if in.format, in.zipped, err = formatOf(job.Path, job.Format); err != nil {
		return nil, err
	}
	stream := job.Stdin
	if job.Path != Standard {
		if in.File, err = os.Open(job.Path); err != nil {
			return nil, err
		}
		if info, err := in.Stat(); err == nil && info.Mode().IsRegular() {
			in.size = info.Size()
			return in, nil
		}
		defer in.Close()
		stream = in.File
	}
	// A pipe cannot be read twice, so it is kept in a file with no name.
	if in.File, err = os.CreateTemp("", "troupe-import"); err != nil {
		return nil, err
	}
	_ = os.Remove(in.Name())
	if in.size, err = io.Copy(in.File, stream); err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return in, nil
}

// text reads the file from its start as UTF-8. The bytes read so far are also written to progress.
func (in *input) text(progress io.Writer) (text io.Reader, err error) {
	text = io.TeeReader(io.NewSectionReader(in, 0, in.size), progress)
	if in.zipped {
		if text, err = gzip.NewReader(text); err != nil {
			return nil, err
		}
	}
	var decoder transform.Transformer = transform.Nop
	if in.encoding != "" {
		named, err := htmlindex.Get(in.encoding)
		if err != nil {
			return nil, fmt.Errorf("the encoding %q is unknown", in.encoding)
		}
		if named != unicode.UTF8 { // Its decoder would replace the bad bytes that the reader must report.
			decoder = named.NewDecoder()
		}
	}
	return transform.NewReader(text, unicode.BOMOverride(decoder)), nil
}
