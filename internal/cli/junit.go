package cli

import (
	"encoding/xml"
	"fmt"
	"strings"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func writeJUnit(path string, results []testResult) error {
	suite := junitSuite{Name: "morphogen", Tests: len(results)}
	for _, result := range results {
		c := junitCase{Name: result.Receipt, Class: result.Manifest}
		if result.Status == testFailed {
			headline, _, _ := strings.Cut(result.Problem, "\n")
			c.Failure = &junitFailure{headline, result.Problem}
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(suite, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(path, fmt.Appendf(nil, "%s%s\n", xml.Header, text))
}
