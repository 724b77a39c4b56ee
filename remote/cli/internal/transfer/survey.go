package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"
)

// survey is the first pass. It gives the importer its fields, and each field its spelling.
func (im *importer) survey(ctx context.Context) error {
	if !im.isJSON() {
		if err := im.readHeader(); err != nil {
			return err
		}
	}
	var first, last record
	err := im.each(ctx, "reading", func(rows []record) error {
		if err := im.addFields(); err != nil {
			return err
		}
		if len(rows) > 0 {
			if last = rows[len(rows)-1]; first.line == 0 {
				first = rows[0]
			}
		}
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for place, f := range im.fields {
			group.Go(func() error { f.survey(rows, place); return nil })
		}
		return group.Wait()
	})
	if err == nil && len(im.fields) == 0 && first.fault != nil {
		err = fmt.Errorf("line %d: %w", first.line, first.fault)
	}
	if err != nil {
		return err
	}
	those := func(are func(*field) bool) []*field {
		return slices.DeleteFunc(slices.Clone(im.fields), func(f *field) bool { return !are(f) })
	}
	// 1.234 has a decimal point, except among the semicolons that go with decimal commas.
	usualPoint := func(doubt string) bool { return im.layout.separator != ';' && !strings.Contains(doubt, ",") }
	return errors.Join(
		im.checkEdges(first, last),
		decimalChoice.settle(those(func(f *field) bool { return f.isNumeric(im.isJSON()) }), im.Decimal, usualPoint),
		dateChoice.settle(those((*field).isTemporal), im.DateOrder, func(string) bool { return false }))
}

// addFields gives each name its field. A JSON file may bring new names on any line.
func (im *importer) addFields() error {
	for _, name := range im.names[len(im.fields):] {
		im.fields = append(im.fields, &field{name: name})
		if im.table != nil {
			if err := im.aim(im.fields[len(im.fields)-1]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (im *importer) aim(f *field) error {
	target := im.column(f.name)
	if target == nil {
		return fmt.Errorf("table %s has no column %q; add it or take it out of the file, or if that has no header, use --columns", im.Table, f.name)
	}
	if slices.ContainsFunc(im.fields, func(other *field) bool { return other.target == target }) {
		return fmt.Errorf("two of the file's columns mean column %s", target.Name)
	}
	f.target = target
	return nil
}

func (im *importer) readHeader() error {
	separators := strings.ReplaceAll(cmp.Or(im.Delimiter, map[string]string{"tsv": "\t"}[im.input.format]), `\t`, "\t")
	if len(separators) > 1 || strings.ContainsAny(separators, "\"\r\n") {
		return fmt.Errorf("the delimiter must be one ASCII character, not %q", im.Delimiter)
	}
	var isColumn func(string) bool
	if im.table != nil {
		isColumn = func(name string) bool { return im.column(name) != nil }
	}
	text, err := im.input.text(io.Discard)
	if err != nil {
		return err
	}
	var header record
	if im.layout, header, err = findLayout(text, cmp.Or(separators, ",\t;|"), isColumn); err != nil {
		return err
	}
	im.names, err = headerNames(header)
	if im.Columns != nil && !slices.EqualFunc(im.names, im.Columns, strings.EqualFold) {
		return im.doWithoutHeader(header.line)
	}
	im.layout.skip = header.line
	if err == nil && im.table == nil && !strings.ContainsFunc(strings.Join(im.names, ""), unicode.IsLetter) {
		return fmt.Errorf("line %d does not look like a header; name the columns with --columns, or the separator with --delimiter", header.line)
	}
	if header.line > 1 {
		fmt.Fprintf(im.Notes, "the header is on line %d\n", header.line)
	}
	return err
}

// doWithoutHeader takes the given columns, unless the row that would have been the header names them otherwise.
func (im *importer) doWithoutHeader(line int) error {
	isValue := func(name string) bool {
		return (im.table == nil || im.column(name) == nil) && !slices.ContainsFunc(im.Columns, func(given string) bool { return strings.EqualFold(name, given) })
	}
	if len(im.names) > 1 && !slices.ContainsFunc(im.names, isValue) {
		return fmt.Errorf("line %d is a header that differs from the columns given; leave those out", line)
	}
	im.names, im.layout.columns, im.layout.padded = im.Columns, len(im.Columns), false
	return nil
}
