package web

import (
	_ "embed"
	"net/http"
)

//go:embed openapi.json
var openAPI []byte

func describeAPI(w http.ResponseWriter, r *http.Request) { sendTagged(w, r, openAPI) }
