// Renders templates as Cluster API does. Reads one JSON case a line, and writes one JSON answer a line.
package main

import (
	"bytes"
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"text/template"
	"unicode/utf8"

	"github.com/Masterminds/sprig"
)

type testCase struct {
	Template  string
	Variables map[string]interface{}
}

func functions() template.FuncMap {
	all := sprig.HermeticTxtFuncMap()
	if all["sha512sum"] == nil { // new in Sprig 3.3
		all["sha512sum"] = func(text string) string { return fmt.Sprintf("%x", sha512.Sum512([]byte(text))) }
	}
	return all
}

func render(c testCase, all template.FuncMap) map[string]string {
	parsed, err := template.New("tpl").Funcs(all).Parse(c.Template)
	if err != nil {
		return map[string]string{"error": "parse"}
	}
	var output bytes.Buffer
	// Cluster API reads the output as YAML, which fails unless it is UTF-8.
	if parsed.Execute(&output, c.Variables) != nil || !utf8.Valid(output.Bytes()) {
		return map[string]string{"error": "execute"}
	}
	return map[string]string{"output": output.String()}
}

func main() {
	in, out, all := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout), functions()
	for {
		var c testCase
		if err := in.Decode(&c); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		if err := out.Encode(render(c, all)); err != nil {
			log.Fatal(err)
		}
	}
}
