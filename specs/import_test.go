package specs_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("troupe import and export", Ordered, ContinueOnFailure, Label("norace"), func() {
	var address string
	var grid *client.Grid
	run := func(args ...string) harness.Result { return harness.Run(append(args, "--addr", address)...) }
	mustRun := func(args ...string) harness.Result {
		GinkgoHelper()
		result := run(args...)
		Expect(result.ExitCode).To(BeZero(), result.Stderr)
		return result
	}
	saved := func(name, content string) string {
		path := filepath.Join(GinkgoT().TempDir(), name)
		Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
		return path
	}
	const bills = `CREATE TABLE bill (id INT PRIMARY KEY, day DATE, total DECIMAL(10,2), who VARCHAR)`
	cleanBills := []string{"(1, '2009-03-04', 1234.50, 'Luís, Jr')", "(2, '2009-12-25', -0.99, NULL)"}

	BeforeAll(func() {
		cluster := harness.Start(harness.Options{Nodes: 3})
		address, grid = cluster.Node(0).Address(), cluster.Client()
	})

	BeforeEach(func() { mustRun("sql", "-e", "DROP TABLE IF EXISTS bill; DROP TABLE IF EXISTS fresh;"+bills) })

	It("creates Chinook's eleven tables with the right types and values", func(ctx SpecContext) {
		paths, _ := filepath.Glob(filepath.Join(harness.Data("chinook", "csv"), "*.csv"))
		Expect(paths).To(HaveLen(11))
		for _, path := range paths {
			table := strings.TrimSuffix(filepath.Base(path), ".csv")
			Expect(mustRun("import", table, path).Stderr).To(ContainSubstring("CREATE TABLE"))
			original, err := os.ReadFile(path)
			Expect(err).NotTo(HaveOccurred())
			Expect(sortedLines(mustRun("export", table, "-").Stdout)).To(Equal(sortedLines(string(original))), table)
		}
		Expect(answerOf(ctx, grid, `SELECT SUM(Total), YEAR(MAX(InvoiceDate)) FROM Invoice`)).To(ConsistOf("(2328.60, 2013)"))
	})

	It("reads csv-spectrum", func() {
		paths, _ := filepath.Glob(filepath.Join(harness.Data("csv", "csvs"), "*.csv"))
		Expect(paths).To(HaveLen(11))
		for _, path := range paths {
			name := strings.TrimSuffix(filepath.Base(path), ".csv")
			answer, err := os.ReadFile(harness.Data("csv", "json", name+".json"))
			var want, got []map[string]string
			Expect(json.Unmarshal(answer, &want), err).To(Succeed())
			var columns []string
			for column := range want[0] {
				columns = append(columns, client.QuoteName(column)+" VARCHAR")
			}
			mustRun("sql", "-e", fmt.Sprintf(`CREATE TABLE spectrum."%s" (%s)`, name, strings.Join(columns, ", ")))
			mustRun("import", "spectrum."+name, path)
			lines := sortedLines(mustRun("export", "spectrum."+name, "-", "--format", "jsonl").Stdout)
			Expect(json.Unmarshal([]byte("["+strings.Join(lines, ",")+"]"), &got)).To(Succeed())
			Expect(got).To(ConsistOf(want), name)
		}
	})

	DescribeTable("gives the clean file's rows, in an old table and a new one, for a file with", func(ctx SpecContext, name, content string) {
		for _, table := range []string{"bill", "fresh"} {
			mustRun("import", table, saved(name, content))
			Expect(answerOf(ctx, grid, `SELECT id, day, CAST(total AS DECIMAL(10,2)), who FROM `+table+` ORDER BY id`)).To(Equal(cleanBills))
		}
	},
		Entry("a byte-order mark, CRLF, another case and order", "f.csv", "\ufeffWHO,Total,ID,Day\r\n\"Luís, Jr\",1234.5,1,2009-03-04\r\n,-0.99,2,2009-12-25"),
		Entry("semicolons, decimal commas and dotted dates", "f.csv", "id;day;total;who\n1;04.03.2009;1.234,50;Luís, Jr\n2;25.12.2009;-0,99;\n"),
		Entry("a title and empty rows", "f.csv", "Bills of 2009,,,\n,,,\nid,day,total,who\n\n1,3/4/2009,\"1,234.50\",\"Luís, Jr\"\n,,,\n2,12/25/2009,-.99,\n\n"),
		Entry("tabs and month names", "f.txt", "id\tday\ttotal\twho\n1\t4-Mar-2009\t1234.5\tLuís, Jr\n2\tDecember 25, 2009\t-0.99\t\n"),
		Entry("Excel's separator line", "f.csv", "sep=|\nid|day|total|who\n1|2009/3/4|1234.5|Luís, Jr\n2|2009/12/25|-0.99|\n"),
		Entry("spaces after its commas", "f.csv", "id, day, total, who\n1, 2009-03-04, 1234.5, \"Luís, Jr\"\n2, 2009-12-25, -0.99, \n"),
		Entry("JSON lines", "f.jsonl", `{"id":1,"day":"2009-03-04","total":1234.5,"who":"Luís, Jr"}`+"\n\n"+`{"ID":2,"day":"2009-12-25","total":-0.99}`),
	)

	DescribeTable("leaves the table as it was, and names", func(ctx SpecContext, content, message string) {
		result := run("import", "bill", saved("f.csv", content))
		Expect(result.ExitCode).To(Equal(1))
		Expect(result.Stderr).To(ContainSubstring(message))
		Expect(answerOf(ctx, grid, `SELECT * FROM bill`)).To(BeEmpty())
	},
		Entry("an ambiguous date", "id,day\n1,03/04/2009\n", `line 2, column day: "03/04/2009" is ambiguous; say --date-order`),
		Entry("an ambiguous number", "id;total\n1;1.230\n", `line 2, column total: "1.230" is ambiguous; say --decimal`),
		Entry("a bad value", "id,who,total\n1,\"a\nb\",1\n2,c,lots\n", `line 4, column total: 'lots' is not a valid number`),
		Entry("a value that would be rounded", "id,total\n1,0.125\n", `line 2, column total: 0.125 does not fit`),
		Entry("a repeated key", "id\n1\n2\n1\n3\n", `line 4: duplicate key`),
		Entry("a short row", "id,who\n1,a\n2\n3,c\n", `line 3: it has 1 fields`),
		Entry("an open quote", "id,who\n1,a\n2,\"b\n", `line 3: a quote is never closed`),
		Entry("an unknown column", "id,whom\n1,a\n", `no column "whom"`),
		Entry("another encoding", "id,who\n1,Lu\xeds\n", `line 2: it is not UTF-8`),
		Entry("UTF-16 with no byte-order mark", "i\x00d\x00\n\x001\x00", `line 1: it is not UTF-8`),
	)

	DescribeTable("does not let a flag hide", func(content, flag, message string) {
		Expect(run("import", "bill", saved("f.csv", content), flag).Stderr).To(ContainSubstring(message))
	},
		Entry("two separators that fit alike", "Ann;2,5\nBob;3,5\n", "--columns=who,id", `the separator may be ',' or ';'`),
		Entry("a header in another order", "id,who\n1,2\n", "--columns=who,id", "line 1 is a header that differs"),
		Entry("bytes that are not UTF-8", "id,who\n1,Lu\xeds\n", "--encoding=utf-8", "line 2: it is not UTF-8"),
	)

	DescribeTable("reads the values of a new column", func(ctx SpecContext, written string, want ...string) {
		mustRun("import", "fresh", saved("f.tsv", "v\n"+strings.ReplaceAll(written, "|", "\n")))
		Expect(answerOf(ctx, grid, `SELECT v FROM fresh`)).To(ConsistOf(want))
	},
		Entry("codes that look like exponents", "12E3|45", "('12E3')", "('45')"),
		Entry("exponents", "1.2E3|5e-1|1e+02", "(1200)", "(0.5)", "(100)"),
		Entry("thousands and minus signs", "1'234'567.5|(1,000.25)|2-|−.5|7.", "(1234567.50)", "(-1000.25)", "(-2.00)", "(-0.50)", "(7.00)"),
		Entry("groups that are no thousands", "1,23,456|1", "('1,23,456')", "('1')"),
		Entry("a clock of twelve hours", "3/14/2009 1:05 PM|3/4/2009 0:30", "('2009-03-14 13:05:00')", "('2009-03-04 00:30:00')"),
		Entry("zones", "2009-03-04T01:00:00+02:00", "('2009-03-03 23:00:00+00:00')"),
	)

	It("finds the line of a long value that a unique index already has", func() {
		mustRun("sql", "-e", `CREATE TABLE fresh (id INT PRIMARY KEY, who VARCHAR UNIQUE)`)
		content := strings.ReplaceAll("id,who\n1,*a\n2,*b\n3,*a\n4,*c\n", "*", strings.Repeat("x", 100))
		Expect(run("import", "fresh", saved("f.csv", content)).Stderr).To(MatchRegexp("line 4: duplicate key .* in unique index"))
	})

	It("finds a table in the schema that a statement would", func(ctx SpecContext) {
		mustRun("sql", "-e", `CREATE TABLE shop.bill (id INT PRIMARY KEY)`)
		DeferCleanup(func() { mustRun("sql", "-e", `DROP TABLE shop.bill`) })
		mustRun("sql", "-e", `SET SCHEMA shop; COPY FROM `+client.QuoteText(saved("f.csv", "id\n1\n"))+` INTO bill FORMAT CSV`)
		Expect(harness.Run("import", "bill", saved("f.csv", "id\n2\n"), "--addr", "troupe://"+address+"/shop").ExitCode).To(BeZero())
		Expect(answerOf(ctx, grid, `SELECT id FROM shop.bill`)).To(ConsistOf("(1)", "(2)"))
	})

	It("shifts no time for a column that has no zone", func(ctx SpecContext) {
		mustRun("sql", "-e", `CREATE TABLE fresh (at TIMESTAMP)`)
		Expect(run("import", "fresh", saved("f.csv", "at\n2009-03-04 01:00+10:00\n")).Stderr).To(ContainSubstring("line 2, column at: '2009-03-04 01:00+10:00' has a time zone"))
		mustRun("import", "fresh", saved("f.csv", "at\n2009-03-04T01:00Z\n2009-03-04 01:00+00:00\n"))
		Expect(answerOf(ctx, grid, `SELECT DISTINCT at FROM fresh`)).To(ConsistOf("('2009-03-04 01:00:00')"))
	})

	It("keeps separators in the text of a lone column", func(ctx SpecContext) {
		mustRun("sql", "-e", `CREATE TABLE fresh (t VARCHAR)`)
		mustRun("import", "fresh", saved("f.csv", "t\nx;\n;\na;b\n\"\x01\"\n"))
		want, err := answerOf(ctx, grid, `SELECT t FROM fresh`)
		Expect(want, err).To(And(HaveLen(4), ContainElements("('x;')", "(';')", "('a;b')")))
		path := saved("f.csv", mustRun("export", "fresh", "-").Stdout)
		mustRun("sql", "-e", `DROP TABLE fresh`)
		mustRun("import", "fresh", path)
		Expect(answerOf(ctx, grid, `SELECT t FROM fresh`)).To(ConsistOf(want))
	})

	It("makes generated ids go on from the file's", func(ctx SpecContext) {
		mustRun("sql", "-e", `CREATE TABLE fresh (id INT AUTO_INCREMENT PRIMARY KEY, who VARCHAR, n INT)`)
		mustRun("import", "fresh", saved("f.csv", "id,who,n\n1,a,\n2,b,5\n,c,\n"))
		mustRun("import", "fresh", saved("f.csv", "sep=;\n2;x\n7;d\n2;B\n"), "--replace", "--columns=id,who")
		mustRun("sql", "-e", `INSERT INTO fresh (who) VALUES ('e')`)
		Expect(answerOf(ctx, grid, `SELECT id, who FROM fresh`)).To(ConsistOf("(1, 'a')", "(2, 'B')", "(3, 'c')", "(7, 'd')", "(8, 'e')"))
		Expect(answerOf(ctx, grid, `SELECT n FROM fresh WHERE id = 2`)).To(ConsistOf("(5)"))
	})

	It("makes no table of a file with a row of totals or of units", func() {
		Expect(run("import", "fresh", saved("f.csv", "who,n,day\na,1,\nb,2,\nTotal,3,\n")).Stderr).To(ContainSubstring("line 4 looks like a row of totals"))
		Expect(run("import", "fresh", saved("f.csv", "who,n\n,kg\na,1\nb,2\nc,3\n")).Stderr).To(ContainSubstring(`line 2, column n: "kg" is its only`))
	})

	It("drops a table that it made for a failed import, and skips bad rows on request", func(ctx SpecContext) {
		Expect(run("import", "fresh", saved("f.csv", "id\n1\n1\n"), "--key", "id").ExitCode).To(Equal(1))
		Expect(grid.OpenTable(ctx, "fresh")).Error().To(MatchError(client.ErrUnknownTable))
		Expect(mustRun("import", "bill", saved("f.csv", "id\n1\nx\n3\n"), "--skip-bad-rows").Stderr).To(ContainSubstring("skipped line 3"))
		Expect(answerOf(ctx, grid, `SELECT id FROM bill`)).To(ConsistOf("(1)", "(3)"))
	})

	DescribeTable("reads back exactly what it wrote as", func(ctx SpecContext, name string) {
		mustRun("sql", "-e", `CREATE TABLE fresh (t VARCHAR, d DECIMAL, f DOUBLE, b VARBINARY, z TIMESTAMPTZ, c TIME, j JSON, u UUID, ok BOOLEAN);
			INSERT INTO fresh (t) VALUES (NULL), (''), (' '), ('\N'), ('NULL'), ('a;b'), ('"' || CHR(13) || CHR(10) || CHR(9));
			INSERT INTO fresh VALUES ('x', 1.234, 1e-300, X'00ff', '2024-03-10 02:30:00.123456789Z', '23:59:59.5', '{"a":[1,"x"]}', RANDOM_UUID(), TRUE),
				('y', -123456789012345678901234567890.1, CAST('NaN' AS DOUBLE), X'', NULL, NULL, '"text"', NULL, FALSE)`)
		want, err := answerOf(ctx, grid, `SELECT * FROM fresh`)
		Expect(err).NotTo(HaveOccurred())
		path := saved(name, "")
		mustRun("export", "fresh", path)
		mustRun("sql", "-e", "TRUNCATE TABLE fresh")
		mustRun("import", "fresh", path)
		Expect(answerOf(ctx, grid, `SELECT * FROM fresh`)).To(ConsistOf(want))
	}, Entry("CSV", "f.csv"), Entry("zipped TSV", "f.tsv.gz"), Entry("JSON lines", "f.jsonl"))

	DescribeTable("keeps the dates and bytes inside documents in", func(ctx SpecContext, name string) {
		type parcel struct {
			Bytes   [][]byte
			Weights []float64
			Extra   map[string]any
			Alone   any
		}
		sent := time.Date(2001, 2, 3, 4, 5, 6, 7, time.UTC)
		want := parcel{
			Bytes: [][]byte{{0, 255}, {}}, Weights: []float64{math.Inf(-1), math.MaxFloat64, math.SmallestNonzeroFloat64, 0.1}, Alone: sent,
			Extra: map[string]any{"sent": sent, "mimic": map[string]any{"$DATE": "2009-03-04"}, "deeper": map[string]any{"$JSON": []any{sent}}},
		}
		parcels, path := openCache[int, parcel](ctx, grid, "parcels"), saved(name, "")
		Expect(parcels.Put(ctx, 1, want)).To(Succeed())
		mustRun("export", "parcels", path)
		Expect(parcels.Clear(ctx)).To(Succeed())
		mustRun("import", "parcels", path)
		Expect(parcels.GetAll(ctx, []int{1})).To(Equal(map[int]parcel{1: want}))
	}, Entry("CSV", "f.csv"), Entry("JSON lines", "f.jsonl"))

	It("keeps a formula as text for a spreadsheet", func() {
		mustRun("sql", "-e", `INSERT INTO bill VALUES (-1, NULL, NULL, '=1+1')`)
		Expect(mustRun("export", "bill", "-", "--spreadsheet").Stdout).To(Equal("\ufeffid,day,total,who\n-1,,,'=1+1\n"))
	})

	It("runs Ignite's COPY, and lets the nodes generate keys", func(ctx SpecContext) {
		path := client.QuoteText(saved("f.csv", "Lu\xeds;7\nAnn;8\n"))
		mustRun("sql", "-e", `CREATE TABLE fresh (id BIGINT AUTO_INCREMENT PRIMARY KEY, who VARCHAR, n INT);
			COPY FROM `+path+` INTO fresh (who, n) FORMAT CSV CHARSET 'windows-1252' DELIMITER ';'`)
		Expect(answerOf(ctx, grid, `SELECT who, n FROM fresh ORDER BY id`)).To(Equal([]string{"('Luís', 7)", "('Ann', 8)"}))
	})
})

func sortedLines(text string) []string {
	return slices.Sorted(strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n"))
}
