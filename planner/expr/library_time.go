package expr

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/schema"
)

// The functions whose first argument is a unit of time.
const (
	OpExtract   Op = "EXTRACT"
	opDateAdd   Op = "DATEADD"
	opDateDiff  Op = "DATEDIFF"
	opDateTrunc Op = "DATE_TRUNC"
)

// No function here depends on the machine's zone: the current time is UTC's.
var timeFunctions = definitions{
	"CURRENT_DATE":      clockFunction(schema.Date, "CURDATE", "SYSDATE", "TODAY"),
	"CURRENT_TIME":      clockFunction(schema.Time, "CURTIME", "LOCALTIME"),
	"CURRENT_TIMESTAMP": clockFunction(schema.Timestamp, "NOW", "LOCALTIMESTAMP"),

	OpExtract: {signature: takes(unit, moment).typedBy(typeExtract), total: true, compute: extract, kernel: extractVector},
	opDateAdd: {
		signature: takes(unit, integer, moment).typedBy(typeDateAdd), compute: dateAdd, kernel: dateAddVector,
		aliases: []string{"TIMESTAMPADD"},
	},
	opDateDiff: {
		signature: takes(unit, moment, moment).typedBy(typeDateDiff), compute: dateDiff, kernel: dateDiffVector,
		aliases: []string{"TIMESTAMPDIFF"},
	},
	opDateTrunc: {signature: takes(unit, moment).typedBy(typeDateTrunc), compute: dateTrunc, kernel: dateTruncVector},
	"DAYNAME":   nameFunction(func(t time.Time) string { return t.Weekday().String() }),
	"MONTHNAME": nameFunction(func(t time.Time) string { return t.Month().String() }),

	"FORMATDATETIME": {signature: takes(moment, text).optionally(text, text).gives(schema.Varchar), compute: formatDateTime},
	"PARSEDATETIME":  {signature: takes(text, text).optionally(text, text).gives(schema.Timestamp), compute: parseDateTime},
	"TO_CHAR":        {signature: takes(anything).optionally(text).gives(schema.Varchar), compute: toChar},
}

// clockFunction takes the number of digits to keep of the second's fraction.
func clockFunction(kind schema.Kind, aliases ...string) *definition {
	const nanoDigits = 9
	return &definition{
		signature: takes().optionally(integer).gives(kind), stability: perStatement, total: true, aliases: aliases,
		compute: func(in *invocation) (schema.Value, error) {
			digits := min(max(in.integerOr(0, nanoDigits), 0), nanoDigits)
			return schema.TimeValue(kind, in.env.Now.UTC().Truncate(time.Duration(schema.PowersOfTen[nanoDigits-digits])))
		},
	}
}

func nameFunction(name func(time.Time) string) *definition {
	asTimestamp := func(arg Expr) (Expr, error) { return coerce(OpCast, arg, schema.Timestamp) }
	return &definition{
		signature: takes(asTimestamp).gives(schema.Varchar), total: true,
		compute: func(in *invocation) (schema.Value, error) { return schema.StringValue(name(in.args[0].Time())), nil },
	}
}

// checkUnit refuses to look for days in a TIME, or to count in a unit that has no length.
func checkUnit(args []Expr, counts bool) error {
	u := unitOf(args)
	if counts && u.months == 0 && u.days == 0 && u.part == 0 {
		return invalidArgument("%s can only be extracted", args[0])
	}
	for _, arg := range args {
		if arg.Type().Kind == schema.Time && u.part == 0 {
			return schema.Errorf(schema.CodeTypeMismatch, "a TIME has no %s", args[0])
		}
	}
	return nil
}

func typeExtract(args []Expr) (schema.Type, error) {
	if unitOf(args) == epochUnit {
		return schema.TypeOf(schema.Decimal), nil
	}
	return schema.TypeOf(schema.BigInt), checkUnit(args, false)
}

func extract(in *invocation) (schema.Value, error) {
	if u := unitOf(in.Args); u != epochUnit {
		return schema.IntValue(u.extract(splitMoment(in.args[1]))), nil
	}
	t := in.args[1].Time()
	return schema.DecimalValue(decimal.New(t.Unix(), 0).Add(decimal.New(int64(t.Nanosecond()), -9))).Trimmed(), nil
}

// typeDateAdd makes a TIMESTAMP of a DATE to which part of a day is added.
func typeDateAdd(args []Expr) (schema.Type, error) {
	if args[2].Type().Kind == schema.Date && unitOf(args).part != 0 {
		return schema.TypeOf(schema.Timestamp), nil
	}
	return args[2].Type(), checkUnit(args, true)
}

func dateAdd(in *invocation) (schema.Value, error) {
	day, nanos := splitMoment(in.args[2])
	return in.momentAt(unitOf(in.Args).add(day, nanos, in.integer(1)))
}

func (in *invocation) momentAt(day, nanos int64) (schema.Value, error) {
	if v, fits := joinMoment(in.Typ.Kind, day, nanos); fits {
		return v, nil
	}
	return schema.Value{}, in.outOfRange()
}

func typeDateDiff(args []Expr) (schema.Type, error) {
	if _, err := CommonType(args[1].Type(), args[2].Type()); err != nil {
		return schema.Type{}, err
	}
	return schema.TypeOf(schema.BigInt), checkUnit(args, true)
}

func dateDiff(in *invocation) (schema.Value, error) {
	if count, fits := unitOf(in.Args).boundaries(in.args[1], in.args[2]); fits {
		return schema.IntValue(count), nil
	}
	return schema.Value{}, in.outOfRange()
}

func typeDateTrunc(args []Expr) (schema.Type, error) { return args[1].Type(), checkUnit(args, true) }

func dateTrunc(in *invocation) (schema.Value, error) {
	return in.momentAt(unitOf(in.Args).truncate(splitMoment(in.args[1])))
}
