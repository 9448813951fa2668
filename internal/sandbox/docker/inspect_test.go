package docker

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestAnImageIsAskedForAgainIfTheEngineStumbles(t *testing.T) {
	var faults atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/_ping" && faults.Add(-1) >= 0 {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = w.Write([]byte(`{"Id": "found", "message": "image not known"}`))
	}))
	defer server.Close()
	a := newAPI([]string{"DOCKER_HOST=tcp://" + server.Listener.Addr().String()})
	defer a.transport.CloseIdleConnections()

	faults.Store(2)
	if i, err := a.inspect(t.Context(), "name"); err != nil || i.ID != "found" {
		t.Errorf("got %+v, %v", i, err)
	}
	faults.Store(1000)
	if _, err := a.inspect(t.Context(), "name"); !refused(err, http.StatusInternalServerError) {
		t.Errorf("a lasting fault gave %v", err)
	}
}
