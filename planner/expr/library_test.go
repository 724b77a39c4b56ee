package expr_test

import (
	"math"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// answer pairs a call with the text of its value, or with the code of its error.
type answer struct {
	call call
	want any
}

func describeAnswers(topic string, answers []answer) {
	env := &expr.Env{Now: time.Date(2031, 7, 9, 20, 5, 6, 789e6, time.FixedZone("", 2*60*60))}
	It(topic, func() {
		for _, a := range answers {
			var value schema.Value
			e, err := build(a.call)
			if err == nil {
				value, err = expr.Evaluate(e, env)
			}
			if code, fails := a.want.(schema.Code); fails {
				Expect(err).To(MatchError(code), "%v", a.call)
				continue
			}
			Expect(err).NotTo(HaveOccurred(), "%v", a.call)
			Expect(value.String()).To(Equal(a.want), "%v", a.call)
			Expect(value.Kind()).To(BeElementOf(schema.Null, e.Type().Kind), "%v", a.call)
		}
	})
}

var _ = Describe("The library", func() {
	describeAnswers("does exact arithmetic", []answer{
		{call{expr.OpDivide, 7, 2}, "3"},
		{call{expr.OpDivide, -7, 2}, "-3"},
		{call{"MOD", -7, 2}, "-1"},
		{call{expr.OpModulo, dec("7.5"), 2}, "1.5"},
		{call{expr.OpAdd, dec("0.10"), dec("0.2")}, "0.30"},
		{call{expr.OpMultiply, dec("1.50"), dec("-2.5")}, "-3.750"},
		{call{expr.OpDivide, dec("2.00"), 3}, "0.666666666667"},
		{call{expr.OpDivide, dec("-5.00"), 2}, "-2.5"},
		{call{expr.OpDivide, dec("1e-20"), 4}, "0.0000000000000000000025"},
		{call{expr.OpDivide, dec("1e30"), 3}, "333333333333333333333333333333.333333333333"},
		{call{expr.OpAdd, dec("9223372036854775807"), 1}, "9223372036854775808"},
		{call{expr.OpMultiply, dec("99999999999.99"), dec("99999999999.99")}, "9999999999998000000000.0001"},
		{call{expr.OpAdd, "1.5", 1}, "2.5"},
		{call{expr.OpAdd, nil, 1}, "NULL"},
		{call{expr.OpDivide, nil, 0}, "NULL"},
	})

	describeAnswers("never wraps around or divides by zero", []answer{
		{call{expr.OpAdd, math.MaxInt64, 1}, schema.CodeOutOfRange},
		{call{expr.OpSubtract, math.MinInt64, 1}, schema.CodeOutOfRange},
		{call{expr.OpMultiply, math.MinInt64, -1}, schema.CodeOutOfRange},
		{call{expr.OpMultiply, 1 << 32, 1 << 31}, schema.CodeOutOfRange},
		{call{expr.OpMultiply, -1 << 32, 1 << 31}, "-9223372036854775808"},
		{call{expr.OpDivide, math.MinInt64, -1}, schema.CodeOutOfRange},
		{call{"ABS", math.MinInt64}, schema.CodeOutOfRange},
		{call{expr.OpMultiply, 1e308, 10}, schema.CodeOutOfRange},
		{call{expr.OpMultiply, dec("1e600"), dec("1e600")}, schema.CodeOutOfRange},
		{call{expr.OpDivide, 1, 0}, schema.CodeDivisionByZero},
		{call{expr.OpDivide, 1.0, 0}, schema.CodeDivisionByZero},
		{call{expr.OpModulo, 1, dec("0.00")}, schema.CodeDivisionByZero},
	})

	describeAnswers("has three-valued logic that evaluates only what it needs", []answer{
		{call{expr.OpAnd, nil, false}, "false"},
		{call{expr.OpAnd, nil, true}, "NULL"},
		{call{expr.OpOr, nil, true}, "true"},
		{call{expr.OpIn, 1, 2, nil}, "NULL"},
		{call{expr.OpIn, 1, dec("1.0"), nil}, "true"},
		{call{expr.OpInList, nil, []any{}}, "false"},
		{call{expr.OpInList, date("2020-01-02"), []any{"2020-01-02"}}, "true"},
		{call{expr.OpNotDistinct, nil, nil}, "true"},
		{call{expr.OpLess, date("2020-01-02"), "2020-01-02 00:00:01"}, "true"},
		{call{expr.OpEqual, typed{schema.Real, "0.1"}, dec("0.1")}, "true"},
		{call{expr.OpEqual, date("2020-01-02"), 1}, schema.CodeTypeMismatch},
		{call{expr.OpAnd, 1, true}, schema.CodeTypeMismatch},
		{call{expr.OpCase, false, call{expr.OpDivide, 1, 0}, dec("2.5")}, "2.5"},
		{call{"NVL", 1, call{expr.OpDivide, 1, 0}}, "1"},
		{call{"NVL2", nil, 1, 2}, "2"},
		{call{"NULLIF", 1, dec("1.0")}, "NULL"},
		{call{"DECODE", nil, 1, "one", nil, "none", "other"}, "none"},
		{call{"DECODE", 2, 1, "one"}, "NULL"},
		{call{"GREATEST", 1, nil, dec("2.5")}, "2.5"},
		{call{"LEAST", nil, "b", "a"}, "a"},
		{call{expr.OpSingleRow, 2, "x"}, schema.CodeCardinality},
	})

	describeAnswers("has the numeric functions", []answer{
		{call{"ROUND", dec("2.345"), 2}, "2.35"},
		{call{"ROUND", dec("-2.5")}, "-3"},
		{call{"ROUND", 1250, -2}, "1300"},
		{call{"ROUND", 2.675, 2}, "2.68"},
		{call{"ROUND", -0.2}, "0"},
		{call{"TRUNC", dec("-2.399"), 2}, "-2.39"},
		{call{"CEILING", dec("-2.5")}, "-2"},
		{call{"FLOOR", dec("-2.5")}, "-3"},
		{call{"SIGN", dec("-0.1")}, "-1"},
		{call{"ABS", dec("-1.50")}, "1.50"},
		{call{"POWER", 2, 10}, "1024"},
		{call{"LOG10", 1000}, "3"},
		{call{"DEGREES", call{"PI"}}, "180"},
		{call{"SQRT", -1}, schema.CodeBadArgument},
		{call{"BITXOR", 6, 3}, "5"},
		{call{"BITGET", 4, 2}, "true"},
		{call{expr.OpEqual, call{"RAND", 7}, call{"RANDOM", 7}}, "true"},
		{call{expr.OpEqual, call{"UUID"}, call{"RANDOM_UUID"}}, "false"},
	})

	describeAnswers("has the text functions, which count code points", []answer{
		{call{expr.OpConcat, "a", nil}, "NULL"},
		{call{expr.OpConcat, "a", 1}, "a1"},
		{call{"CONCAT", "a", nil, "b"}, "ab"},
		{call{"CONCAT_WS", "-", "", nil, "b"}, "-b"},
		{call{"LENGTH", "Luís"}, "4"},
		{call{"OCTET_LENGTH", "Luís"}, "8"},
		{call{"UPPER", "Luís"}, "LUÍS"},
		{call{"SUBSTRING", "Gonçalves", 4, 2}, "ça"},
		{call{"SUBSTR", "Gonçalves", -6}, "çalves"},
		{call{"SUBSTR", "abc", 5}, ""},
		{call{"SUBSTR", "abc", 2, -1}, ""},
		{call{"LEFT", "çab", 2}, "ça"},
		{call{"RIGHT", "abç", 9}, "abç"},
		{call{"LPAD", "7", 4, "xé"}, "xéx7"},
		{call{"RPAD", "abc", 2}, "ab"},
		{call{"TRIM", "xxaxx", "x"}, "a"},
		{call{"REPLACE", "banana", "an"}, "ba"},
		{call{"TRANSLATE", "abc", "ab", "é"}, "éc"},
		{call{"INSERT", "abcd", 2, 2, "X"}, "aXd"},
		{call{"INSTR", "çaça", "a", 3}, "4"},
		{call{"LOCATE", "a", "çaça", -2}, "2"},
		{call{"POSITION", "x", "abc"}, "0"},
		{call{"ASCII", "é"}, "233"},
		{call{"CHR", 233}, "é"},
		{call{"HEXTORAW", call{"RAWTOHEX", "Aé"}}, "Aé"},
		{call{"JSON_OBJECT", "a", call{"JSON_ARRAY", 1, nil}}, `{"a":[1,null]}`},
		{call{"REPEAT", "ab", math.MaxInt64}, schema.CodeLimit},
		{call{"LPAD", "a", math.MaxInt64}, schema.CodeLimit},
	})

	describeAnswers("matches patterns", []answer{
		{call{expr.OpLike, "çab", "_a%"}, "true"},
		{call{expr.OpLike, "a", "a%a"}, "false"},
		{call{expr.OpLike, "a%", `a\%`}, "true"},
		{call{expr.OpLike, `a\b`, `a\_`, ""}, "true"},
		{call{expr.OpLike, "ab", "a!_", "!"}, "false"},
		{call{expr.OpLike, "a", "a!", "!"}, schema.CodeBadArgument},
		{call{expr.OpLike, strings.Repeat("a", 500), strings.Repeat("%a", 100) + "%b%"}, "false"},
		{call{"REGEXP_LIKE", "Hello", "ELL", "i"}, "true"},
		{call{"REGEXP_LIKE", "ab/7", "(long)?(ab|cd)+(/7)x*"}, "true"},
		{call{"REGEXP_LIKE", "/7", ".+/7"}, "false"},
		{call{"REGEXP_REPLACE", "a1 b2", `(\w)(\d)`, `$2x\$$1`}, "1x$a 2x$b"},
		{call{"REGEXP_REPLACE", "5 usd", `(?P<n>\d) usd`, `$US ${n}$`}, "$US 5$"},
		{call{"REGEXP_SUBSTR", "a1 b22", `\d+`, 1, 2}, "22"},
		{call{"REGEXP_SUBSTR", "a", `\d`}, "NULL"},
		{call{"REGEXP_LIKE", "a", "("}, schema.CodeBadArgument},
	})

	describeAnswers("counts in the calendar", []answer{
		{call{"NOW"}, "2031-07-09 18:05:06.789"},
		{call{"CURRENT_TIME", 0}, "18:05:06"},
		{call{"YEAR", date("0001-01-01")}, "1"},
		{call{"QUARTER", "2024-12-31"}, "4"},
		{call{"DAY_OF_WEEK", date("2024-03-10")}, "1"},
		{call{"WEEK", date("2024-12-31")}, "1"},
		{call{"EXTRACT", "iso_week", date("2021-01-03")}, "53"},
		{call{"EXTRACT", "MS", stamp("1969-12-31 23:59:59.123456")}, "123"},
		{call{"EXTRACT", "EPOCH", stamp("1969-12-31 23:59:59.5")}, "-0.5"},
		{call{"YEAR", timeOfDay("10:00")}, schema.CodeTypeMismatch},
		{call{"EXTRACT", "FORTNIGHT", date("2021-01-03")}, schema.CodeUnsupported},
		{call{"DATEADD", "MONTH", 1, date("2024-01-31")}, "2024-02-29"},
		{call{"DATEADD", "HOUR", -1, date("2024-03-01")}, "2024-02-29 23:00:00"},
		{call{"DATEADD", "NS", "1", stamp("9999-12-31 00:00:00")}, "9999-12-31 00:00:00.000000001"},
		{call{"DATEADD", "HOUR", 3, timeOfDay("22:30")}, "01:30:00"},
		{call{"DATEADD", "YEAR", math.MaxInt64, date("2024-01-31")}, schema.CodeOutOfRange},
		{call{expr.OpSubtract, date("1998-12-01"), 90}, "1998-09-02"},
		{call{expr.OpSubtract, date("2024-03-01"), date("2024-02-01")}, "29"},
		{call{"DATEDIFF", "YEAR", date("2023-12-31"), date("2024-01-01")}, "1"},
		{call{"DATEDIFF", "WEEK", date("2024-03-09"), date("2024-03-10")}, "1"},
		{call{"TIMESTAMPDIFF", "HOUR", "2024-01-01 10:59:00", "2023-12-31 11:00:00"}, "-23"},
		{call{"DATEDIFF", "NS", date("0001-01-01"), date("9999-01-01")}, schema.CodeOutOfRange},
		{call{"DATE_TRUNC", "QUARTER", stamp("2024-08-15 10:00:00")}, "2024-07-01 00:00:00"},
		{call{"TRUNC", stamp("2024-08-15 10:00:00")}, "2024-08-15 00:00:00"},
		{call{"DAYNAME", date("2024-03-10")}, "Sunday"},
	})

	describeAnswers("formats and parses by pattern", []answer{
		{call{"FORMATDATETIME", "2031-07-09 18:05", "dd MMM yyyy HH:mm"}, "09 Jul 2031 18:05"},
		{call{"FORMATDATETIME", "2031-07-09 00:05", "EEEE h 'o''clock' a, D"}, "Wednesday 12 o'clock AM, 190"},
		{call{"FORMATDATETIME", "2031-07-09 18:05", "HH:mmXXX", "en", "Asia/Kolkata"}, "23:35+05:30"},
		{call{"FORMATDATETIME", "2031-07-09", "MMMM", "de"}, schema.CodeUnsupported},
		{call{"PARSEDATETIME", "1962/2/18", "yyyy/MM/dd"}, "1962-02-18 00:00:00"},
		{call{"PARSEDATETIME", "310709 6:05:01.020 pm", "yyMMdd h:mm:ss.SSS a"}, "2031-07-09 18:05:01.02"},
		{call{"PARSEDATETIME", "Sat, 3 Feb 2001 03:05 GMT+2", "EEE, d MMM yyyy HH:mm z"}, "2001-02-03 01:05:00"},
		{call{"PARSEDATETIME", "2023-02-29", "yyyy-MM-dd"}, schema.CodeBadValue},
		{call{"PARSEDATETIME", "2023-02-28 x", "yyyy-MM-dd"}, schema.CodeBadValue},
		{call{"TO_CHAR", stamp("2031-07-09 18:05:06.789"), `DD-MON-YYYY "at" HH24:MI:SS.FF2`}, "09-JUL-2031 at 18:05:06.78"},
		{call{"TO_CHAR", date("2031-07-09"), "FMMonth DD"}, "July 9"},
		{call{"TO_CHAR", dec("-1234.567"), "99,999.99"}, " -1,234.57"},
		{call{"TO_CHAR", 7, "FM000"}, "007"},
		{call{"TO_CHAR", 1234, "99"}, "###"},
		{call{"TO_CHAR", 7, "RN"}, schema.CodeUnsupported},
	})

	It("has every function in the manual", func() {
		manual := string(must(os.ReadFile("../../docs/functions.md")))
		for _, name := range expr.FunctionNames() {
			Expect(manual).To(ContainSubstring("`"+name), name)
		}
	})

	It("names the nearest function, and the number of arguments wanted", func() {
		Expect(build(call{"SUBSTRNG", "a"})).Error().To(MatchError(ContainSubstring("did you mean SUBSTRING?")))
		Expect(build(call{"SUBSTRING", "a"})).Error().To(MatchError(ContainSubstring("takes 2 to 3 arguments, not 1")))
	})

	It("splits days as package time does, through a whole cycle of leap years and at both ends", func() {
		batch := schema.NewBatch([]schema.Type{schema.TypeOf(schema.Date)})
		first, last := schema.Date.Range()
		for day := range int64(146097 / 2) {
			batch.AppendRow(schema.Row{schema.NumberValue(schema.Date, first+day)})
			batch.AppendRow(schema.Row{schema.NumberValue(schema.Date, last-day)})
		}
		field := func(name string) []int64 {
			return must(must(expr.Compile(must(build(call{name, column(0, schema.TypeOf(schema.Date))})))).Eval(batch)).Ints
		}
		years, months, days, weekdays := field("YEAR"), field("MONTH"), field("DAY"), field("DAY_OF_WEEK")
		for i := range batch.Len {
			t := batch.Columns[0].Value(i).Time()
			got := [...]int64{years[i], months[i], days[i], weekdays[i] - 1}
			if want := [...]int64{int64(t.Year()), int64(t.Month()), int64(t.Day()), int64(t.Weekday())}; got != want {
				Expect(got).To(Equal(want))
			}
		}
	})
})
