package harness

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Browser is one tab of a headless Chromium.
type Browser struct{ page *rod.Page }

// StartBrowser starts the chromium on PATH, until the spec or its container ends.
func StartBrowser() *Browser {
	GinkgoHelper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		Lacking("chromium is not on PATH")
	}
	process := launcher.New().Bin(path).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update").
		Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")
	address, err := process.Launch()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(process.Cleanup)
	DeferCleanup(process.Kill)
	return &Browser{rod.New().ControlURL(address).MustConnect().MustPage().MustSetViewport(1280, 880, 1.5, false)}
}

func (b *Browser) patiently() *rod.Page { return b.page.Timeout(Patience) }

// TrustAnyCertificate lets the browser reach a secured cluster.
func (b *Browser) TrustAnyCertificate() { b.page.Browser().MustIgnoreCertErrors(true) }

// Open loads a page afresh.
func (b *Browser) Open(url string) {
	b.patiently().MustNavigate("about:blank").MustNavigate(url).MustWaitLoad()
}

// Texts is the text of each element that matches a selector now.
func (b *Browser) Texts(selector string) (texts []string) {
	for _, text := range b.patiently().MustEval(`s => [...document.querySelectorAll(s)].map(e => e.textContent)`, selector).Arr() {
		texts = append(texts, text.Str())
	}
	return texts
}

// Click clicks an element that is on the page, in one step, so that a redrawing cannot come between.
func (b *Browser) Click(selector string) {
	b.patiently().MustEval(`s => document.querySelector(s).click()`, selector)
}

// Fill sets the value of a field.
func (b *Browser) Fill(selector, value string) {
	b.patiently().MustEval(`(s, value) => { document.querySelector(s).value = value }`, selector, value)
}

// Photograph saves the page in the folder $SCREENSHOTS, if that is set.
func (b *Browser) Photograph(name string) {
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		b.patiently().MustScreenshotFullPage(filepath.Join(dir, name+".png"))
	}
}
