package specs_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("troupe sql", Ordered, ContinueOnFailure, Label("norace"), func() {
	var cluster *harness.Cluster
	BeforeAll(func() { cluster = harness.Start(harness.Options{Nodes: 3}) })

	run := func(input string, args ...string) harness.Result {
		return harness.RunWithInput(input, append([]string{"sql", "--addr", cluster.Node(1).Address()}, args...)...)
	}
	prints := func(output string) OmegaMatcher { return Equal(harness.Result{Stdout: output}) }
	save := func(content string) string {
		path := filepath.Join(GinkgoT().TempDir(), "script.sql")
		Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
		return path
	}

	It("runs all of its input in one session, and prints only results", func() {
		Expect(run(`CREATE TABLE note (id INT PRIMARY KEY, body VARCHAR);
			INSERT INTO note VALUES (1, 'a;b'), (2, ''), (3, NULL);
			BEGIN; DELETE FROM note; SELECT id FROM note; ROLLBACK; -- the end;
			SELECT * FROM note ORDER BY id`, "--format", "csv")).To(prints("id\nid,body\n1,a;b\n2,\"\"\n3,\n"))
	})

	It("prints a table unless asked for another format", func() {
		Expect(run("", "-e", "SELECT 1.50 AS price")).To(prints("price\n-----\n 1.50\n(1 row)\n\n"))
		Expect(run("", "-e", "SELECT 1.50 AS price", "--format", "json")).To(prints(`{"price":1.50}` + "\n"))
	})

	It("stops at the first error, and shows where it is in the file", func() {
		path := save("SELECT 1 AS one;\r\n/* é */ SELECT 2; SELECT nane FROM (SELECT 3 AS name);\r\nSELECT 4")
		Expect(run("", "-f", path, "--format", "csv")).To(Equal(harness.Result{
			ExitCode: 1,
			Stdout:   "one\n1\n2\n2\n",
			Stderr: "troupe: " + path + `: line 2, column 26: there is no column nane; did you mean name? (unknown_column, SQLSTATE 42S22)
  SELECT nane FROM (SELECT 3 AS name)
         ^
`,
		}))
	})

	It("reads a script as Windows saves it", func() {
		const script = "SELECT 'é' AS e;\r\n"
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(script)
		Expect(err).NotTo(HaveOccurred())
		for _, content := range []string{"\uFEFF" + script, wide} {
			Expect(run("", "-f", save(content), "--format", "csv")).To(prints("e\né\n"))
		}
	})

	It("loads Ignite's world.sql unchanged", func() {
		Expect(run("", "-f", harness.Data("ignite-world", "world.sql"))).To(prints(""))
		Expect(run(`SELECT (SELECT COUNT(*) FROM City) a, (SELECT COUNT(*) FROM Country) b, (SELECT COUNT(*) FROM CountryLanguage) c;
			SELECT c.Name FROM Country n JOIN City c ON c.ID = n.Capital WHERE n.Code = 'NZL'`, "--format", "csv"),
		).To(prints("a,b,c\n4079,239,984\nName\nWellington\n"))
	})

	It("loads Chinook's Ignite script unchanged", func() {
		Expect(run("", "-f", harness.Data("chinook", "ignite2_media_store.sql"))).To(prints(""))
		Expect(run(`SELECT COUNT(*) a, SUM(Total) b, (SELECT COUNT(*) FROM PlaylistTrack) c, (SELECT COUNT(*) FROM Track) d FROM Invoice;
			SELECT InvoiceDate FROM Invoice WHERE InvoiceId = 14`, "--format", "csv"),
		).To(prints("a,b,c,d\n412,2328.60,8715,3503\nInvoiceDate\n2009-03-04\n"))
	})
})
