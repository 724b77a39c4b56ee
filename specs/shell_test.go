package specs_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/creack/pty"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// terminal is troupe sql with someone at its keyboard.
type terminal struct {
	keyboard io.Writer
	screen   *gbytes.Buffer
	exited   chan error
}

func openTerminal(address, home string) terminal {
	GinkgoHelper()
	command := exec.Command(harness.Binary(), "sql", "--addr", address)
	command.Env = append(os.Environ(), "HOME="+home, "TERM=xterm")
	device, err := pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: 200})
	Expect(err).NotTo(HaveOccurred())
	t := terminal{device, gbytes.BufferReader(device), make(chan error, 1)}
	go func() { t.exited <- command.Wait() }()
	DeferCleanup(func() { _, _ = command.Process.Kill(), device.Close() })
	t.press("", "sql> ")
	return t
}

// press types keys, and waits for each text to appear in turn.
func (t terminal) press(keys string, shown ...string) {
	GinkgoHelper()
	Expect(io.WriteString(t.keyboard, keys)).To(Equal(len(keys)))
	for _, text := range shown {
		Eventually(t.screen).Should(gbytes.Say("%s", regexp.QuoteMeta(text)))
	}
}

var _ = Describe("The shell", Ordered, ContinueOnFailure, Label("norace"), func() {
	const controlC, controlD, previous = "\x03", "\x04", "\x10"
	var (
		address, home string
		grid          *client.Grid
		t             terminal
	)
	BeforeAll(func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{})
		address, grid = cluster.Node(0).Address(), cluster.Client()
		mustExec(ctx, grid, `CREATE TABLE Kettle (id INT PRIMARY KEY, colour VARCHAR)`, `INSERT INTO Kettle VALUES (1, '青い'), (2, 'red')`)
	})
	BeforeEach(func() {
		home = GinkgoT().TempDir()
		t = openTerminal(address, home)
	})

	It("takes a statement over several lines, completes its names, and aligns wide characters", func() {
		t.press("SELECT colo\t", "SELECT colour")
		t.press(", id\r", "...> ")
		t.press("FROM ket\t", "FROM Kettle")
		t.press(" ORDER BY id;\r", "青い   |  1", "red    |  2", "(2 rows)", "Answered in ", "sql> ")
	})

	It("points at an error and goes on, and shows an open transaction", func() {
		t.press("SELECT color FROM Kettle;\r", "did you mean colour?", "\n         ^", "sql> ")
		t.press("BEGIN;\r", "sql*> ")
		t.press("ROLLBACK;\r", "Rows changed", "sql> ")
	})

	It("cancels a running statement at Ctrl-C, and stays", func(ctx SpecContext) {
		running := func() ([]string, error) { return answerOf(ctx, grid, `SELECT COUNT(*) - 1 FROM SYS.SQL_QUERIES`) }
		t.press("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n;\r")
		Eventually(running).Should(ConsistOf("(1)"))
		t.press(controlC, "Cancelled.", "sql> ")
		Eventually(running).Should(ConsistOf("(0)"))
		t.press("SELECT 6 * 7;\r", "42")
	})

	It("describes tables, and switches the format and the language", func() {
		t.press("\\d kettle\r", "colour", "(2 rows)", "sql> ")
		t.press("\\format json\r", "\n", "sql> ")
		t.press("\\oql\r", "oql> ")
		t.press("SELECT k.colour FROM /Kettle k WHERE k.id = 2;\r", `{"colour":"red"}`)
	})

	It("keeps its history for the next time, without passwords", func() {
		t.press("SELECT 6 * -- six\r", "...> ")
		t.press("7;\r", "42", "sql> ")
		t.press("CREATE USER ann WITH PASSWORD 'hunter2';\r", "Error", "sql> ")
		t.press(controlD)
		Eventually(t.exited).Should(Receive(Succeed()))
		Expect(os.ReadFile(filepath.Join(home, ".troupe_history"))).NotTo(ContainSubstring("hunter2"))
		openTerminal(address, home).press(previous+"\r", "42")
	})
})
