// Package jsonhttp serves functions as JSON endpoints, with errors shaped like the Tailscale API's.
package jsonhttp

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
)

const maxBody = 8 << 20

// Object is a JSON object that needs no type of its own.
type Object = map[string]any

type statusError struct {
	error
	status int
}

// Errorf returns an error that a Handler reports with the given HTTP status.
func Errorf(status int, format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), status}
}

// Handler returns the value to send as JSON. Nil gives an empty body.
type Handler func(*http.Request) (any, error)

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	value, err := h(r)
	status := http.StatusOK
	if err != nil {
		failure := statusError{status: http.StatusInternalServerError}
		errors.As(err, &failure)
		status, value = failure.status, Object{"message": err.Error()}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if value != nil {
		json.NewEncoder(w).Encode(value)
	}
}

// Decode reads the request's JSON body into target.
func Decode(r *http.Request, target any) error {
	if err := json.NewDecoder(io.LimitReader(r.Body, maxBody)).Decode(target); err != nil {
		return Errorf(http.StatusBadRequest, "invalid JSON body: %v", err)
	}
	return nil
}

// WithBody adapts a function that takes the decoded request body.
func WithBody[Body any](handle func(*http.Request, Body) (any, error)) Handler {
	return func(r *http.Request) (any, error) {
		var body Body
		if err := Decode(r, &body); err != nil {
			return nil, err
		}
		return handle(r, body)
	}
}

// List keeps an empty list from being encoded as null.
func List[T any](items []T) []T {
	return append([]T{}, items...)
}
