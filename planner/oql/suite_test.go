package oql_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestOQL(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "OQL")
}
