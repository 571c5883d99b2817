package control

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"tailnet-lb/test/tailnet/internal/jsonhttp"
)

const maxRequest = 1 << 20

// call is one request to the Tailscale API. Its status is 0 until it is answered.
type call struct {
	Time   time.Time `json:"time"`
	Method string    `json:"method"`
	Path   string    `json:"path"`
	Body   string    `json:"body,omitempty"`
	Status int       `json:"status"`
}

// fault answers matching calls in the API's place.
type fault struct {
	Method     string
	Path       *regexp.Regexp
	Status     int
	Message    string
	RetryAfter *int
	Times      int // 0 means until cleared
}

type statusRecorder struct {
	http.ResponseWriter
	record func(status int)
}

func (w statusRecorder) WriteHeader(status int) {
	w.record(status)
	w.ResponseWriter.WriteHeader(status)
}

// observed logs every call and applies the latency and the faults.
func (s *server) observed(api http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Read here, so that a slow sender never holds the lock.
		body, _ := io.ReadAll(io.LimitReader(r.Body, maxRequest))
		r.Body = io.NopCloser(bytes.NewReader(body))
		entry := &call{Time: time.Now(), Method: r.Method, Path: strings.TrimPrefix(r.URL.Path, "/api/v2"), Body: string(body)}
		s.mu.Lock()
		s.calls = append(s.calls, entry)
		injected, latency := s.takeFault(entry), s.settings.LatencyMs
		s.mu.Unlock()

		time.Sleep(time.Duration(latency) * time.Millisecond)
		w = statusRecorder{w, func(status int) {
			s.mu.Lock()
			defer s.mu.Unlock()
			entry.Status = status
		}}
		if injected != nil {
			injected.ServeHTTP(w, r)
		} else {
			api.ServeHTTP(w, r)
		}
	})
}

func (f *fault) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if f.RetryAfter != nil {
		w.Header().Set("Retry-After", strconv.Itoa(*f.RetryAfter))
	}
	jsonhttp.Handler(func(*http.Request) (any, error) {
		return nil, jsonhttp.Errorf(f.Status, "%s", cmp.Or(f.Message, http.StatusText(f.Status)))
	}).ServeHTTP(w, r)
}

func (s *server) takeFault(c *call) *fault {
	for index, f := range s.faults {
		if f.Method != "" && f.Method != c.Method || f.Path != nil && !f.Path.MatchString(c.Path) {
			continue
		}
		if f.Times--; f.Times == 0 {
			s.faults = slices.Delete(s.faults, index, index+1)
		}
		return f
	}
	return nil
}

func (s *server) addFault(_ *http.Request, f fault) (any, error) {
	if f.Status < 400 || f.Status > 599 {
		return nil, badRequest("a fault needs a status from 400 to 599")
	}
	s.faults = append(s.faults, &f)
	return nil, nil
}
